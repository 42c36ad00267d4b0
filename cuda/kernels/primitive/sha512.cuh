// The SHA-512 compression function (FIPS 180-4 section 6.4.2). One thread, registers only.
#pragma once
#include "primitive/bits.cuh"

TABLE u64 SHA512_K[80] = {SHA512_ROUND_CONSTANTS};

// `block` is 32 words, the high one of each pair first. Sixteen rounds make a pass of the loop, after which
// every name is back in its register; all eighty would be too much code.
DEVICE void sha512_compress(u64 (&state)[8], const u32* block) {
    u64 w[16];
    UNROLL for (int i = 0; i < 16; i++) w[i] = join_words(block[2 * i], block[2 * i + 1]);
    u64 a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];

    ROLLED for (int first = 0; first < 80; first += 16) {
        if (first > 0) {
            UNROLL for (int i = 0; i < 16; i++) {
                const u64 x = w[(i + 1) % 16], y = w[(i + 14) % 16];
                w[i] += (rotate_right(x, 1) ^ rotate_right(x, 8) ^ x >> 7) + w[(i + 9) % 16] +
                        (rotate_right(y, 19) ^ rotate_right(y, 61) ^ y >> 6);
            }
        }
        UNROLL for (int i = 0; i < 16; i++) {
            const u64 sigma0 = rotate_right(a, 28) ^ rotate_right(a, 34) ^ rotate_right(a, 39);
            const u64 sigma1 = rotate_right(e, 14) ^ rotate_right(e, 18) ^ rotate_right(e, 41);
            const u64 t1 = h + sigma1 + ((e & f) ^ (~e & g)) + SHA512_K[first + i] + w[i];
            const u64 t2 = sigma0 + ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
        }
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}
