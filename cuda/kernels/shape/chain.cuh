// Hash chains. One thread walks one chain.
#pragma once
#include "shape/node.cuh"

// Takes `value`, which is at position `from`, to position `to`. `visit` sees each position and its value, both
// ends included.
template <class Chain, class Visit> DEVICE Node walk_chain(const Chain& chain, Node value, u32 from, u32 to, Visit visit) {
    ROLLED for (u32 position = from;; position++) {
        visit(position, value);
        if (position == to) return value;
        value = chain.step(position, value);
    }
}

template <class Chain> DEVICE Node walk_chain(const Chain& chain, const Node& value, u32 from, u32 to) {
    return walk_chain(chain, value, from, to, [](u32, const Node&) {});
}
