// suite_children(parents) of the GGM tree over SHA3-256. Words are little-endian.
#pragma once
#include "shape/expand.cuh"
#include "primitive/keccak.cuh"

DEVICE Children suite_children(const Group& parent) {
    const u32* seed = parent.nodes[0].words;
    Children both = {};
    ROLLED for (u32 side = 0; side < 2; side++) {
        u32 message[10] = {};
        UNROLL for (int i = 0; i < 9; i++) message[i] = funnel_right(i == 8 ? 0x06 : seed[i], i == 0 ? side << 24 : seed[i - 1], 24);
        u64 state[25] = {};
        UNROLL for (int i = 0; i < 5; i++) state[i] = join_words(message[2 * i + 1], message[2 * i]);
        state[16] = 1ull << 63;
        keccak_permute(state);
        both.left = both.right;
        UNROLL for (int i = 0; i < 8; i++) both.right.nodes[0].words[i] = state[i / 2] >> (i % 2 * 32);
    }
    return both;
}
