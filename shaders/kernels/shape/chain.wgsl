// Hash chains. One thread walks one chain.
//
// The suite supplies `Chain` and chain_step(chain, position, value).
#include "shape/node.wgsl"

struct Walk {
    end: Node,
    captured: Node,
}

// Takes `start`, which is at position `first`, to position `last`, and keeps the value at position `keep`.
fn walk_chain(chain: Chain, start: Node, first: u32, last: u32, keep: u32) -> Walk {
    var value = start;
    var captured = start;
    for (var position = first; position < last; position++) {
        value = chain_step(chain, position, value);
        captured = select_node(position + 1 == keep, value, captured);
    }
    return Walk(value, captured);
}
