// Bit operations, each in PTX and in plain C++. All other assembly in the kernels is in goldilocks.cuh and monty31.cuh.
#pragma once
#include "platform.cuh"

#if PTX

// The low word of high:low >> bits, for bits below 32.
DEVICE u32 funnel_right(u32 high, u32 low, int bits) { return __funnelshift_r(low, high, bits); }

DEVICE u32 swap_bytes(u32 x) { return __byte_perm(x, 0, 0x0123); }

template <u32 TRUTH_TABLE> DEVICE u32 lop3(u32 a, u32 b, u32 c) {
    u32 result;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(TRUTH_TABLE));
    return result;
}
DEVICE u32 xor3(u32 a, u32 b, u32 c) { return lop3<0x96>(a, b, c); }
DEVICE u32 choose(u32 mask, u32 a, u32 b) { return lop3<0xca>(mask, a, b); }
DEVICE u32 majority(u32 a, u32 b, u32 c) { return lop3<0xe8>(a, b, c); }

// Rotates and boolean functions keep the logic pipe full, so some additions go to the multiplier's instead, as
// a * 1 + b with a 1 that the compiler cannot see. Given a single 1, it factors the product out again; so callers
// number their additions, and each few get a 1 of their own.
#define EIGHT_ONES 1, 1, 1, 1, 1, 1, 1, 1
__constant__ u32 HIDDEN_ONES[32] = {EIGHT_ONES, EIGHT_ONES, EIGHT_ONES, EIGHT_ONES};
DEVICE u32 add_on_multiplier(u32 a, u32 b, int number) {
    u32 sum;
    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(HIDDEN_ONES[number / 2 % 32]), "r"(b));
    return sum;
}

// x rotated right by BITS, given x >> KNOWN, with no work for the logic pipe. Read as a float, a number below 2^23 is
// subnormal, so a product that is rounded towards zero shifts it further. The card takes no longer over subnormals.
template <int BITS> __constant__ u32 HIDDEN_POWER = 1u << BITS;
template <int BITS, int KNOWN> DEVICE u32 rotate_on_multipliers(u32 x, u32 shifted) {
    static_assert(32 - KNOWN <= 23 && KNOWN < BITS);
    u32 rotated;
    asm("{ .reg .b32 low; mul.rz.f32 low, %2, %3; mad.lo.u32 %0, %1, %4, low; }"
        : "=r"(rotated)
        : "r"(x), "f"(__uint_as_float(shifted)), "f"(1.0f / (1 << (BITS - KNOWN))), "r"(HIDDEN_POWER<32 - BITS>));
    return rotated;
}

#else

DEVICE u32 funnel_right(u32 high, u32 low, int bits) { return bits ? high << (32 - bits) | low >> bits : low; }
DEVICE u32 swap_bytes(u32 x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
template <u32 TRUTH_TABLE> DEVICE u32 lop3(u32 a, u32 b, u32 c) {
    u32 result = 0;
    UNROLL for (int row = 0; row < 8; row++) {
        if (TRUTH_TABLE >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    }
    return result;
}
DEVICE u32 xor3(u32 a, u32 b, u32 c) { return a ^ b ^ c; }
DEVICE u32 choose(u32 mask, u32 a, u32 b) { return (mask & a) ^ (~mask & b); }
DEVICE u32 majority(u32 a, u32 b, u32 c) { return (a & b) ^ (a & c) ^ (b & c); }
DEVICE u32 add_on_multiplier(u32 a, u32 b, int) { return a + b; }
template <int BITS, int> DEVICE u32 rotate_on_multipliers(u32 x, u32) { return funnel_right(x, x, BITS); }

#endif

DEVICE u32 high_word(u64 x) { return u32(x >> 32); }
DEVICE u64 join_words(u32 high, u32 low) { return u64(high) << 32 | low; }

DEVICE u32 rotate_right(u32 x, int bits) { return funnel_right(x, x, bits); }

DEVICE u64 rotate_right(u64 x, int bits) {
    const u32 high = bits & 32 ? u32(x) : high_word(x), low = bits & 32 ? high_word(x) : u32(x);
    return join_words(funnel_right(low, high, bits & 31), funnel_right(high, low, bits & 31));
}

DEVICE u64 xor3(u64 a, u64 b, u64 c) {
    return join_words(xor3(high_word(a), high_word(b), high_word(c)), xor3(u32(a), u32(b), u32(c)));
}
