// The permutation of SPONGENT-128/128/8, bit-sliced: word i holds bit i of 32 states.
#pragma once
#include "primitive/bits.cuh"

// The S-box is seven gates, and moving bit i to 34i mod 135 only renames registers.
DEVICE void spongent_permute(u32 (&state)[136]) {
    constexpr u32 A = 0xf0, B = 0xcc, C = 0xaa;  // a gate's inputs. Left to itself, the compiler takes over nine gates
    u32 counter = 0x7a;
    UNROLL_BY(2) for (int round = 0; round < 70; round++) {
        UNROLL for (int bit = 0; bit < 7; bit++) {
            const u32 mask = 0 - (counter >> bit & 1);
            state[bit] ^= mask, state[135 - bit] ^= mask;
        }
        counter = counter << 1 | ((counter >> 6 ^ counter >> 5) & 1);
        u32 next[136];
        UNROLL for (int nibble = 0; nibble < 34; nibble++) {
            const u32* x = state + 4 * nibble;
            const u32 outer = lop3<(A | B) ^ C>(x[1], x[2], x[0]), inner = x[1] ^ x[2];
            const u32 y0 = xor3(outer, x[2], x[3]);
            const u32 y1 = lop3<(A | (0xff ^ B)) ^ C>(x[3], outer, inner);
            const u32 y2 = lop3<0xff ^ ((A & B) | (~A & C))>(x[3], outer, inner);
            next[nibble] = y0, next[34 + nibble] = y1, next[68 + nibble] = y2;
            next[102 + nibble] = x[3] ^ majority(y0, y1, y2);
        }
        UNROLL for (int i = 0; i < 136; i++) state[i] = next[i];
    }
}

// Between 32 words and their 32 slices, either way: bit j of word i becomes bit i of word j.
DEVICE void transpose(u32 (&words)[32]) {
    UNROLL for (int stage = 0; stage < 5; stage++) {
        const u32 width = 1 << stage, mask = 0xffffffff / ((1 << width) + 1);
        UNROLL for (int i = 0; i < 32; i++) {
            if (i & width) continue;
            const u32 low = words[i], high = words[i + width];
            words[i] = choose(mask, low, high << width), words[i + width] = choose(mask, low >> width, high);
        }
    }
}
