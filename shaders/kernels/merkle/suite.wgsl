// The tree's suite: suite_leaf(place in `rows`, words), suite_node(left, right), and reorder(node) between registers
// and memory.
#if WIDTH
#include "merkle/suite/field.wgsl"
#else
#include "merkle/suite/sha256.wgsl"
#endif

// The kernel's input. Whatever it holds is whole pairs of words.
@group(1) @binding(0) var<storage> rows: array<vec2u>;

fn read_node(first: u32) -> Node {
    var value: Node;
    #for i in 0..NODE_WORDS
        value[i] = rows[first + i / 2][i % 2];
    #endfor
    return value;
}
