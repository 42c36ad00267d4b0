// The field of MODULUS elements, a prime of 31 bits with many factors of 2 in p − 1.
//
// An element x is kept in Montgomery form, as 2^32 x, and below p. The compiler makes one instruction of a sum and its
// minimum, and shares the other additions between two pipes.
#pragma once
#include "platform.cuh"

using Element = u32;
using i64 = long long;
constexpr u32 FIELD_P = MODULUS;

DEVICE u32 smaller(u32 a, u32 b) { return a < b ? a : b; }

// From at least −p.
DEVICE u32 raised(u32 x) { return smaller(x + FIELD_P, x); }

// From below 2p.
DEVICE u32 lowered(u32 x) { return smaller(x - FIELD_P, x); }

DEVICE u32 add(u32 a, u32 b) { return lowered(a + b); }
DEVICE u32 subtract(u32 a, u32 b) { return raised(a - b); }

// From a sum of at most 16 elements. p is so near 2^31 that the top bits are nearly the quotient.
DEVICE u32 reduced(u64 x) { return lowered(u32(x) - u32(x >> 31) * FIELD_P); }

// Montgomery's product. With operands from −p to p, it lies strictly between those too. 2 − p is 1 / p modulo 2^32.
#if PTX
// Only in this form is the last sum one instruction, which makes three in all.
DEVICE int multiply(int a, int b) {
    int result;
    asm("{ .reg .s64 product; .reg .s32 low, high, quotient;"
        "mul.wide.s32 product, %1, %2; mov.b64 {low, high}, product; mul.lo.s32 quotient, low, %3;"
        "mad.lo.cc.s32 low, quotient, %4, low; madc.hi.s32 %0, quotient, %4, high; }"
        : "=r"(result)
        : "r"(a), "r"(b), "n"(FIELD_P - 2), "n"(FIELD_P));
    return result;
}
#else
DEVICE int multiply(int a, int b) {
    const i64 product = i64(a) * b;
    return int(product >> 32) - __mulhi(u32(product) * (2 - FIELD_P), int(FIELD_P));
}
#endif

// x / 2^bits + (2^bits − 1)(p − 1) / 2^bits, which is below p as it stands.
DEVICE u32 halved_with_excess(u32 x, u32 bits) { return (x >> bits) + (~x & ((1 << bits) - 1)) * ((FIELD_P - 1) >> bits); }

DEVICE u32 canonical(u32 x) { return x; }

// Between the form in registers and the one that users see.
DEVICE u32 imported(u32 x) { return raised(multiply(x, MONTGOMERY_SQUARE)); }
DEVICE u32 exported(u32 x) { return raised(multiply(x, 1)); }
