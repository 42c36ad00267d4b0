// Keccak-f[1600] (FIPS 202 section 3). One thread, registers only. Lane (x, y) is at x + 5y.
#pragma once
#include "primitive/bits.cuh"

TABLE u64 KECCAK_IOTA[24] = {KECCAK_ROUND_CONSTANTS};

// FOLDABLE keeps to plain operators, through which the compiler sees lanes that are known to be zero.
template <bool FOLDABLE> DEVICE void keccak_round(u64 (&a)[25], int round) {
    constexpr int RHO[25] = {KECCAK_ROTATIONS};
    const auto sum = [](u64 x, u64 y, u64 z) { return FOLDABLE ? x ^ y ^ z : xor3(x, y, z); };

    u64 columns[5], b[25];
    UNROLL for (int x = 0; x < 5; x++) columns[x] = sum(sum(a[x], a[x + 5], a[x + 10]), a[x + 15], a[x + 20]);
    UNROLL for (int i = 0; i < 25; i++) {
        const int x = i % 5, y = i / 5;
        const u64 theta = sum(a[i], columns[(x + 4) % 5], rotate_right(columns[(x + 1) % 5], 63));
        b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_right(theta, (64 - RHO[i]) % 64);
    }
    UNROLL for (int i = 0; i < 25; i++) {
        const int row = i / 5 * 5;
        a[i] = b[i] ^ (~b[row + (i + 1) % 5] & b[row + (i + 2) % 5]);
    }
    a[0] ^= KECCAK_IOTA[round];
}

// The first and last rounds stand outside the loop: a short message leaves most lanes of the one zero, and a
// short digest leaves most lanes of the other unused.
DEVICE void keccak_permute(u64 (&state)[25]) {
    keccak_round<true>(state, 0);
    UNROLL_BY(KECCAK_UNROLL) for (int round = 1; round < 23; round++) keccak_round<false>(state, round);
    keccak_round<false>(state, 23);
}
