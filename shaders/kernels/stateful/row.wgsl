// A row of the input, which layout.rs describes, and nodes in memory.
#include "primitive/bits.wgsl"
#include "shape/node.wgsl"

@group(1) @binding(0) var<storage> items: array<u32>;

// Between a node in memory and a node in registers, either way.
fn reorder(node: Node) -> Node {
    var other: Node;
    #for i in 0..NODE_WORDS
        other[i] = swap_bytes(node[i]);
    #endfor
    return other;
}

// Where it starts in `items`.
alias Row = u32;

fn row_word(row: Row, at: u32) -> u32 { return swap_bytes(items[row + at]); }

fn row_node(row: Row, at: u32) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = row_word(row, at + i);
    #endfor
    return node;
}
