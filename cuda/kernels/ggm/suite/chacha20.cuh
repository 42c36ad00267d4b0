// suite_children(parents) of the GGM tree over ChaCha20. Words are little-endian.
#pragma once
#include "shape/expand.cuh"
#include "primitive/chacha20.cuh"

DEVICE Children suite_children(const Group& parent) {
    u32 block[16];
    chacha20_block(parent.nodes[0].words, block);
    Children both;
    UNROLL for (int i = 0; i < 8; i++) both.left.nodes[0].words[i] = block[i], both.right.nodes[0].words[i] = block[8 + i];
    return both;
}
