// The tree's suite, whose descriptor names its file. That file defines:
//
//   suite_leaf(first, words)  the digest of the leaf that starts there in `rows`, if HASHES_LEAVES
//   suite_node(left, right)   a parent
//   reorder(node)             between a node in registers and in memory, either way
//   SUITE_IS_LONG             whether its code outgrows the instruction cache
#include SUITE

// The kernel's input. Whatever it holds is whole pairs of words.
@group(1) @binding(0) var<storage> rows: array<vec2u>;

fn read_node(first: u32) -> Node {
    var value: Node;
    #for i in 0..NODE_WORDS
        value[i] = rows[first + i / 2][i % 2];
    #endfor
    return value;
}
