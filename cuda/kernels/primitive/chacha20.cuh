// The ChaCha20 block function (RFC 8439 section 2.3), with the counter and the nonce zero.
#pragma once
#include "primitive/bits.cuh"

DEVICE void chacha20_block(const u32 (&key)[8], u32 (&x)[16]) {
    const u32 start[16] = {CHACHA20_CONSTANTS, key[0], key[1], key[2], key[3], key[4], key[5], key[6], key[7]};
    UNROLL for (int i = 0; i < 16; i++) x[i] = start[i];
    UNROLL for (int round = 0; round < 20; round++) {
        UNROLL for (int column = 0; column < 4; column++) {
            const auto in_row = [&](int row) -> u32& { return x[4 * row + (column + row * (round % 2)) % 4]; };
            u32 &a = in_row(0), &b = in_row(1), &c = in_row(2), &d = in_row(3);
            a += b, d = rotate_right(d ^ a, 32 - 16);
            c += d, b = rotate_right(b ^ c, 32 - 12);
            a += b, d = rotate_right(d ^ a, 32 - 8);
            c += d, b = rotate_right(b ^ c, 32 - 7);
        }
    }
    UNROLL for (int i = 0; i < 16; i++) x[i] += start[i];
}
