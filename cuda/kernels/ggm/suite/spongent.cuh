// suite_children(parents) of the GGM tree over Spongent. Words are little-endian.
#pragma once
#include "shape/expand.cuh"
#include "primitive/spongent.cuh"

// Lane 2i + b makes child b of parent i.
DEVICE Children suite_children(const Group& parents) {
    // The slices of the message and its padding, and then of the digest. Beside the state, they fit only in memory.
    u32 slices[18 * 8] = {0xaaaaaaaa};
    slices[18 * 8 - 1] = 0xffffffff;
    UNROLL for (int word = 0; word < 4; word++) {
        u32 lanes[32] = {};
        UNROLL for (int lane = 0; lane < 2 * GROUP_NODES; lane++) lanes[lane] = parents.nodes[lane / 2].words[word];
        transpose(lanes);
        UNROLL for (int bit = 0; bit < 32; bit++) slices[8 + 32 * word + bit] = lanes[bit];
    }

    u32 state[136] = {};
    ROLLED for (u32 call = 0; call < 18 + 15; call++) {
        if (call < 18) {
            UNROLL for (int bit = 0; bit < 8; bit++) state[bit] ^= slices[8 * call + bit];
        }
        spongent_permute(state);
        if (call >= 17) {
            UNROLL for (int bit = 0; bit < 8; bit++) slices[8 * (call - 17) + bit] = state[bit];
        }
    }

    Children both;
    UNROLL for (int word = 0; word < 4; word++) {
        u32 lanes[32];
        UNROLL for (int bit = 0; bit < 32; bit++) lanes[bit] = slices[32 * word + bit];
        transpose(lanes);
        UNROLL for (int i = 0; i < GROUP_NODES; i++) {
            both.left.nodes[i].words[word] = lanes[i], both.right.nodes[i].words[word] = lanes[GROUP_NODES + i];
        }
    }
    return both;
}
