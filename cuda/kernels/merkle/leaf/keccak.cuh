// OpenZeppelin's digest of a leaf of any length.
#pragma once
#include "merkle/suite.cuh"

constexpr u32 RATE_WORDS = 34;

// Keccak-256, twice, of the bytes of `item` from `start` to `end`.
DEVICE Node hash_leaf(const u32* item, u32 start, u32 end) {
    const auto load = [&](u32 at) { return at < (end + 3) / 4 ? item[at] : 0; };
    const u32 length = end - start, shift = 8 * (start % 4), blocks = length / (4 * RATE_WORDS) + 1;
    const auto padded = [&](u32 at) {
        const u32 word = load(start / 4 + at) >> shift | load(start / 4 + at + 1) << 1 << (31 - shift);
        const u32 last = (word & ~(~0u << 8 * (length % 4))) | KECCAK_SUFFIX << 8 * (length % 4);
        return at < length / 4 ? word : at == length / 4 ? last : 0;
    };
    u64 state[25] = {};
    ROLLED for (u32 number = 0; number < blocks; number++) {
        UNROLL for (u32 i = 0; i < RATE_WORDS / 2; i++) {
            const u32 at = RATE_WORDS * number + 2 * i;
            state[i] ^= join_words(padded(at + 1), padded(at));
        }
        if (number + 1 == blocks) state[16] ^= 1ull << 63;
        keccak_permute(state);
    }
    const Node once = digest_of(state);
    return keccak256(once, once, false);
}
