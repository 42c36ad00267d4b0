// BLAKE3's compression function, truncated to a chaining value. One thread, registers only.
#pragma once
#include "primitive/bits.cuh"

constexpr u32 CHUNK_START = 1, CHUNK_END = 2, PARENT = 4, ROOT = 8;

struct alignas(16) ChainingValue {
    u32 words[8] = {BLAKE3_IV};
};

// The rotations and exclusive ors alone fill the logic pipe, so every addition goes to the multiplier's.
DEVICE void blake3_compress(ChainingValue& value, const u32 (&block)[16], u32 counter_low, u32 counter_high, u32 length, u32 flags) {
    constexpr u32 SCHEDULE[] = {BLAKE3_SCHEDULE};
    u32 v[16] = {0, 0, 0, 0, 0, 0, 0, 0, BLAKE3_IV};
    UNROLL for (int i = 0; i < 8; i++) v[i] = value.words[i];
    v[12] = counter_low, v[13] = counter_high, v[14] = length, v[15] = flags;
    // Each round has the four columns, and then the four diagonals.
    UNROLL for (int quarter = 0; quarter < 7 * 8; quarter++) {
        const auto in_row = [&](int row) -> u32& { return v[4 * row + (quarter + row * (quarter / 4 % 2)) % 4]; };
        u32 &a = in_row(0), &b = in_row(1), &c = in_row(2), &d = in_row(3);
        UNROLL for (int half = 0; half < 2; half++) {
            const int number = 2 * quarter + half;
            a = add_on_multiplier(b, add_on_multiplier(block[SCHEDULE[number]], a, 0), 2);
            d = rotate_right(d ^ a, half ? 8 : 16);
            c = add_on_multiplier(d, c, 4);
            b = rotate_right(b ^ c, half ? 7 : 12);
        }
    }
    UNROLL for (int i = 0; i < 8; i++) value.words[i] = v[i] ^ v[8 + i];
}
