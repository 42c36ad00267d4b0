// The field of p = 2^64 − 2^32 + 1 elements, in which 2^64 is 2^32 − 1 and 2^96 is −1.
//
// An element is any u64. Every function takes any, and only canonical() promises one below p.
// Linear layers work on Limbs, which add without carries and are reduced late.
#pragma once
#include "platform.cuh"

constexpr u64 GOLDILOCKS_P = 0xffffffff00000001ull;
constexpr u32 EPSILON = 0xffffffff;

DEVICE u64 canonical(u64 x) { return x >= GOLDILOCKS_P ? x - GOLDILOCKS_P : x; }

#if PTX

// x + y, for y below p. After a carry the sum is below y, so making up for it cannot carry again.
DEVICE u64 add_canonical(u64 x, u64 y) {
    u32 low, high;
    asm("{ .reg .u32 carry;\n"
        "add.cc.u32 %0, %2, %4; addc.cc.u32 %1, %3, %5; addc.u32 carry, 0, 0;\n"
        "sub.cc.u32 %0, %0, carry; subc.u32 %1, %1, 0; add.u32 %1, %1, carry; }"
        : "=&r"(low), "=&r"(high)
        : "r"(u32(x)), "r"(u32(x >> 32)), "r"(u32(y)), "r"(u32(y >> 32)));
    return u64(high) << 32 | low;
}

// The first two are the halves of p − EPSILON. The compiler must not see them, or it adds each in a step of its own.
__constant__ u64 HIDDEN_TERMS[3] = {2, 0xfffffffe, EPSILON};

// The product's four words are worth x1:x0 + x2 · EPSILON − x3. One more EPSILON keeps the last two terms positive, and the
// partial products take it off again for nothing. That leaves the multiplier, which is the busier pipe, only those four.
DEVICE u64 multiply(u64 a, u64 b) {
    u32 x0, x1, x2, x3;
    asm("{ .reg .u32 first, low, high, carry; mov.b64 {%0, first}, %8; mov.b64 {low, high}, %9;\n"
        "mad.lo.cc.u32 %0, %4, %6, %0; madc.hi.u32 first, %4, %6, first;\n"
        "mad.lo.cc.u32 low, %5, %6, low; madc.hi.u32 high, %5, %6, high;\n"
        "mad.lo.cc.u32 low, %4, %7, low; madc.hi.cc.u32 high, %4, %7, high; addc.u32 carry, 0, 0;\n"
        "add.cc.u32 %1, first, low; madc.lo.cc.u32 %2, %5, %7, high; madc.hi.u32 %3, %5, %7, carry; }"
        : "=&r"(x0), "=&r"(x1), "=&r"(x2), "=&r"(x3)
        : "r"(u32(a)), "r"(u32(a >> 32)), "r"(u32(b)), "r"(u32(b >> 32)), "l"(HIDDEN_TERMS[0]), "l"(HIDDEN_TERMS[1]));
    u64 upper;
    asm("mov.b64 %0, {%1, %2};" : "=l"(upper) : "r"(u32(HIDDEN_TERMS[2])), "r"(x2));
    return add_canonical(u64(x1) << 32 | x0, upper - x2 - x3);
}

// The compiler gives every sum of two words to the multiplier. It cannot do that with one of three.
__constant__ u32 HIDDEN_ZERO = 0;
DEVICE u32 add_on_logic(u32 a, u32 b) {
    u32 sum;
    asm("{ .reg .u32 two; add.u32 two, %1, %2; add.u32 %0, two, %3; }" : "=r"(sum) : "r"(a), "r"(b), "r"(HIDDEN_ZERO));
    return sum;
}

#else

DEVICE u64 add_canonical(u64 x, u64 y) { return x + y < x ? x + y + EPSILON : x + y; }

DEVICE u64 multiply(u64 a, u64 b) {
    const u64 first = u64(u32(a)) * u32(b);
    const u64 second = (a >> 32) * u32(b) + (first >> 32);
    const u64 third = u32(a) * (b >> 32) + u32(second);
    const u64 lower = third << 32 | u32(first), upper = (a >> 32) * (b >> 32) + (second >> 32) + (third >> 32);
    const u64 less_top = lower - (upper >> 32);
    return add_canonical(less_top > lower ? less_top - EPSILON : less_top, u64(u32(upper)) * EPSILON);
}

DEVICE u32 add_on_logic(u32 a, u32 b) { return a + b; }

#endif

// x + top · 2^64.
DEVICE u64 reduce(u64 x, u32 top) { return add_canonical(x, u64(top) * EPSILON); }

// The sum of a few elements.
template <int N> DEVICE u64 sum_of(const u64 (&terms)[N]) {
    u64 lows = 0, highs = 0;
    UNROLL for (int i = 0; i < N; i++) lows += u32(terms[i]), highs += terms[i] >> 32;
    highs += lows >> 32;
    return reduce(highs << 32 | u32(lows), u32(highs >> 32));
}

DEVICE u64 power7(u64 x) {
    const u64 square = multiply(x, x);
    return multiply(multiply(square, square), multiply(square, x));
}

// N elements side by side, so that their multiplications overlap.
template <int N> struct Elements {
    u64 each[N];

    DEVICE Elements operator*(const Elements& other) const {
        Elements product;
        UNROLL for (int i = 0; i < N; i++) product.each[i] = multiply(each[i], other.each[i]);
        return product;
    }

    DEVICE Elements squared(int times) const {
        Elements x = *this;
        ROLLED for (int i = 0; i < times; i++) x = x * x;
        return x;
    }
};

// Undoes power7. goldilocks.rs explains the chain.
template <int N> DEVICE Elements<N> root7(const Elements<N>& x) {
    const auto square = x * x, ones_1 = square * square, seventh = square * ones_1 * x;
    const auto ones_2 = ones_1.squared(3) * ones_1;
    const auto ones_4 = ones_2.squared(6) * ones_2;
    const auto ones_10 = (ones_4.squared(12) * ones_4).squared(6) * ones_2;
    const auto two_runs = ones_10.squared(31) * ones_10;
    return (two_runs * two_runs * ones_10).squared(2) * seventh;
}

// low + middle · 2^22 + high · 2^44, each signed. Call a limb of at most 1.13 · 2^22 one unit: split() and carried()
// give one, and every function takes up to 450.
struct Limbs {
    u32 low, middle, high;

    DEVICE Limbs operator+(const Limbs& x) const { return {low + x.low, middle + x.middle, high + x.high}; }
    DEVICE Limbs operator-(const Limbs& x) const { return {low - x.low, middle - x.middle, high - x.high}; }
    DEVICE Limbs operator*(u32 factor) const { return {low * factor, middle * factor, high * factor}; }
};

// x + y and x − y, with no work for the multiplier.
DEVICE void butterfly(const Limbs& x, const Limbs& y, Limbs& sum, Limbs& difference) {
    sum = {add_on_logic(x.low, y.low), add_on_logic(x.middle, y.middle), add_on_logic(x.high, y.high)};
    difference = {add_on_logic(x.low, -y.low), add_on_logic(x.middle, -y.middle), add_on_logic(x.high, -y.high)};
}

constexpr u32 LIMB_MASK = (1 << 22) - 1;

DEVICE u32 signed_shift(u32 limb, u32 bits) { return int(limb) >> bits; }

DEVICE Limbs split(u64 x) { return {u32(x) & LIMB_MASK, u32(x >> 22) & LIMB_MASK, u32(x >> 44)}; }

DEVICE Limbs carried(const Limbs& x) {
    const u32 top = signed_shift(x.high, 20);
    return {(x.low & LIMB_MASK) - top, (x.middle & LIMB_MASK) + signed_shift(x.low, 22) + (top << 10),
            (x.high & LIMB_MASK >> 2) + signed_shift(x.middle, 22)};
}

// x / 2^bits, for up to 3 bits: a multiple of p makes it divisible. It takes at most one unit more than x / 2^bits.
DEVICE Limbs halved(const Limbs& x, u32 bits) {
    if (bits == 0) return x;
    const u32 multiple = -x.low & ((1 << bits) - 1);
    return {signed_shift(x.low + multiple, bits) + (x.middle << (22 - bits) & LIMB_MASK),
            signed_shift(x.middle, bits) + (x.high << (22 - bits) & LIMB_MASK) - (multiple << (10 - bits)),
            signed_shift(x.high, bits) + (multiple << (20 - bits))};
}

// x + addend, as an element. Adding 2^12 · p too keeps the sum positive.
DEVICE u64 joined(const Limbs& x, u64 addend) {
    using i64 = long long;
    constexpr i64 MULTIPLE = 1 << 12;
    const i64 lower = i64(int(x.middle)) * (1 << 22) + (int(x.low) + (u32(addend) + MULTIPLE));
    const i64 upper = i64(int(x.high)) * (1 << 12) + ((lower >> 32) + (i64(addend >> 32) + MULTIPLE * EPSILON));
    return reduce(u64(upper) << 32 | u32(lower), u32(upper >> 32));
}
