// The SHA-256 compression function (FIPS 180-4 section 6.2.2). One thread, registers only.
#pragma once
#include "primitive/bits.cuh"

TABLE u32 SHA256_K[64] = {SHA256_ROUND_CONSTANTS};

// Bit i of the result: schedule word i depends on one of the block's words `first` to `last`.
__device__ constexpr u64 sha256_varying_words(int first, int last) {
    u64 mask = (1ull << (last + 1)) - (1ull << first);
    for (int i = 16; i < 64; i++) mask |= ((mask >> (i - 2) | mask >> (i - 7) | mask >> (i - 15) | mask >> (i - 16)) & 1) << i;
    return mask;
}

// Compresses blocks that differ only in words FIRST to LAST. The constructor does all the work that those words
// do not touch, so that it can stand outside a loop or fold into constants.
template <int FIRST, int LAST> class Sha256 {
    static constexpr u64 VARYING = sha256_varying_words(FIRST, LAST);

    u32 start[8];
    u32 midway[8];  // after the rounds before FIRST
    u32 fixed[64];  // the part of each schedule word that does not vary

    // Fixed work uses plain additions, which the compiler can fold.
    template <bool VARIES> static DEVICE u32 add(u32 a, u32 b, int round) {
        return VARIES ? add_on_multiplier(a, b, round) : a + b;
    }

    template <bool VARIES> static DEVICE void round(u32 (&v)[8], u32 word, int i) {
        const u32 a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6], h = v[7];
        // The card can rotate and add in one instruction, so one rotation of each sigma comes last.
        const u32 sigma0 = rotate_right(a ^ rotate_right(a, 11) ^ rotate_right(a, 20), 2);
        const u32 sigma1 = rotate_right(e ^ rotate_right(e, 5) ^ rotate_right(e, 19), 6);
        // The multiplier's addition takes one constant, the 1. So a word that may be another is added plainly.
        const u32 input = SHA256_K[i] + word, chosen = choose(e, f, g);
        const u32 t1 = (VARYING >> i & 1 ? add<VARIES>(h, input, i) + chosen : add<VARIES>(chosen, h + input, i)) + sigma1;
        v[0] = add<VARIES>(majority(a, b, c), t1, i) + sigma0;
        v[1] = a, v[2] = b, v[3] = c, v[4] = d + t1, v[5] = e, v[6] = f, v[7] = g;
    }

    template <bool VARIES, int BITS> static DEVICE u32 rotate_past_10(u32 x) {
        return VARIES ? rotate_on_multipliers<BITS, 10>(x, x >> 10) : rotate_right(x, BITS);
    }

    // Adds to `sum` the terms of schedule word i that vary, or those that do not.
    template <bool VARIES> static DEVICE u32 schedule(const u32 (&w)[64], int i, u32 sum) {
        const auto wanted = [i](int back) { return (VARYING >> (i - back) & 1) == VARIES; };
        const u32 x = w[i - 15], y = w[i - 2];
        if (wanted(16)) sum += w[i - 16];
        if (wanted(7)) sum += w[i - 7];
        if (wanted(15)) sum = add<VARIES>(rotate_right(x, 7) ^ rotate_right(x, 18) ^ x >> 3, sum, i);
        if (wanted(2)) sum += rotate_past_10<VARIES, 17>(y) ^ rotate_past_10<VARIES, 19>(y) ^ y >> 10;
        return sum;
    }

public:
    DEVICE Sha256(const u32 (&state)[8], const u32* block) : fixed{} {
        UNROLL for (int i = 0; i < 8; i++) start[i] = midway[i] = state[i];
        UNROLL for (int i = 0; i < 64; i++) fixed[i] = i < 16 ? block[i] : schedule<false>(fixed, i, 0);
        UNROLL for (int i = 0; i < FIRST; i++) round<false>(midway, block[i], i);
    }

    // Reads only words FIRST to LAST of `block`.
    DEVICE void compress(const u32* block, u32 (&result)[8]) const {
        u32 w[64] = {}, v[8];
        UNROLL for (int i = 0; i < 8; i++) v[i] = midway[i];
        UNROLL for (int i = FIRST; i < 64; i++) {
            w[i] = i <= LAST ? block[i] : i < 16 ? fixed[i] : schedule<true>(w, i, fixed[i]);
            round<true>(v, w[i], i);
        }
        UNROLL for (int i = 0; i < 8; i++) result[i] = v[i] + start[i];
    }
};

struct Sha256State {
    u32 words[8];
};
struct Sha256Block {
    u32 words[16];
};

// A compression is 26 kB of code, and a loop with several outgrows the instruction cache. Calling one copy
// is then faster, though it can skip no work.
__device__ NOT_INLINED Sha256State sha256_compress_called(Sha256State state, Sha256Block block) {
    Sha256<0, 15>(state.words, block.words).compress(block.words, state.words);
    return state;
}

// One compression, in place. Words outside FIRST to LAST are constants, or change seldom.
template <int FIRST = 0, int LAST = 15> DEVICE void sha256_compress(u32 (&state)[8], const u32* block) {
    if constexpr (INLINE) {
        Sha256<FIRST, LAST>(state, block).compress(block, state);
    } else {
        Sha256State before;
        Sha256Block copy;
        UNROLL for (int i = 0; i < 16; i++) before.words[i % 8] = state[i % 8], copy.words[i] = block[i];
        const Sha256State after = sha256_compress_called(before, copy);
        UNROLL for (int i = 0; i < 8; i++) state[i] = after.words[i];
    }
}
