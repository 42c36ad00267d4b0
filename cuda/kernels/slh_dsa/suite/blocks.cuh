// Cuts a message that is made a node at a time into a hash's blocks.
#pragma once
#include "shape/node.cuh"

// `first`, then zeros. Not `Node{{first}}`: as an operand of ?:, NVRTC 13.0 leaves its other words undefined.
DEVICE Node padding_node(u32 first) {
    Node node;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = i == 0 ? first : 0;
    return node;
}

// The message is `head`, then next(0), next(1) and so on for as long as `blocks` blocks need; so its padding is
// next's to give. `absorb(block, is_last)` takes each block. Both have one call site, which keeps the code small.
//
// The buffer is indexed at run time, and is cheapest in the thread's local memory: a few accesses for each hash.
// If it can, the assembler moves it into registers, and compares the index with each. So it is not told where it starts.
template <u32 BLOCK_WORDS, u32 HEAD_WORDS, class Next, class Absorb>
DEVICE void for_each_block(u32 blocks, const u32 (&head)[HEAD_WORDS], Next next, Absorb absorb) {
    alignas(16) u32 storage[64] = {};
    u32* const buffer = storage + 4 * HIDDEN_ZERO;
    static_assert(BLOCK_WORDS + NODE_WORDS <= 64);
    UNROLL for (u32 i = 0; i < HEAD_WORDS; i++) buffer[i] = head[i];
    u32 filled = HEAD_WORDS, count = 0;

    ROLLED for (u32 left = blocks; left > 0; left--, filled -= BLOCK_WORDS) {
        ROLLED for (; filled < BLOCK_WORDS; filled += NODE_WORDS) {
            const Node node = next(count++);
            UNROLL for (u32 i = 0; i < NODE_WORDS; i++) buffer[filled + i] = node.words[i];
        }
        u32 block[BLOCK_WORDS];
        UNROLL for (u32 i = 0; i < BLOCK_WORDS; i++) block[i] = buffer[i];
        UNROLL for (u32 i = 0; i < NODE_WORDS; i++) buffer[i] = buffer[BLOCK_WORDS + i];
        absorb(block, left == 1);
    }
}
