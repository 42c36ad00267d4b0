// RFC 6962's digest of a leaf of any length.
#pragma once
#include "merkle/suite.cuh"

// SHA-256 of a zero byte, and then of the bytes of `item` from `start` to `end`.
DEVICE Node hash_leaf(const u32* item, u32 start, u32 end) {
    const auto load = [&](u32 at) { return at < (end + 3) / 4 ? swap_bytes(item[at]) : 0; };
    // The message's first word ends with the leaf's third byte.
    const u32 first = (start + 2) / 4, shift = 8 * (3 - (start + 2) % 4), length = 1 + end - start;
    const u32 blocks = (length + 8) / 64 + 1;
    Node digest = {SHA256_INITIAL_STATE};
    u32 before = load(first - 1);
    ROLLED for (u32 number = 0; number < blocks; number++) {
        u32 block[16];
        UNROLL for (u32 i = 0; i < 16; i++) {
            const u32 at = 16 * number + i, next = load(first + at);
            const u32 word = (before << 1 << (31 - shift) | next >> shift) & (at == 0 ? 0x00ffffff : ~0u);
            const u32 last = (word & ~(~0u >> 8 * (length % 4))) | 0x80000000 >> 8 * (length % 4);
            block[i] = at < length / 4 ? word : at == length / 4 ? last : 0;
            before = next;
        }
        if (number + 1 == blocks) block[15] = 8 * length;
        sha256_compress(digest.words, block);
    }
    return digest;
}
