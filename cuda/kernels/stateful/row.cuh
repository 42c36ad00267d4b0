// A row of the input, which layout.rs describes, and nodes in memory.
#pragma once
#include "primitive/bits.cuh"
#include "shape/node.cuh"

// Between a node in memory and a node in registers, either way.
DEVICE Node reorder(Node node) {
    UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = swap_bytes(node.words[i]);
    return node;
}

struct Row {
    const u32* words;

    DEVICE u32 word(u32 at) const { return swap_bytes(words[at]); }
    DEVICE const Node* nodes(u32 at) const { return reinterpret_cast<const Node*>(words + at); }
    DEVICE Node node(u32 at) const { return reorder(*nodes(at)); }
};
