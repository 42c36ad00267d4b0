// Hash chains. One thread walks one chain.
//
// The suite supplies `Chain` and chain_step(chain, position, value).
#include "shape/node.wgsl"

struct Walk {
    end: Node,
    kept: Node,
}

// Takes `start`, which is at position `first`, to position `last`, and keeps the value at position `keep`.
fn walk_chain(chain: Chain, start: Node, first: u32, last: u32, keep: u32) -> Walk {
    var value = start;
    var kept = start;
    for (var position = first; position < last; position++) {
        value = chain_step(chain, position, value);
        kept = select_node(position + 1 == keep, value, kept);
    }
    return Walk(value, kept);
}
