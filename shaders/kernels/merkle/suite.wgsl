// The tree's suite, whose descriptor names its file. That file defines:
//
//   suite_leaf(first, words)  the digest of the leaf that starts there in `rows`, if HASHES_LEAVES
//   suite_node(left, right)   a parent
//   from_memory(node)         a node as it is in registers, and to_memory(node) as users see it
//   SUITE_IS_LONG             whether its code outgrows the instruction cache
#include SUITE

// The kernel's input. Whatever it holds is whole pairs of words.
@group(1) @binding(0) var<storage> rows: array<vec2u>;

fn word_at(at: u32) -> u32 {
    let pair = rows[at / 2];
    return select(pair.x, pair.y, at % 2 == 1);
}

fn read_node(first: u32) -> Node {
    var value: Node;
    #for i in 0..NODE_WORDS
        value[i] = rows[first + i / 2][i % 2];
    #endfor
    return value;
}
