// The field of p = 2^64 − 2^32 + 1 elements, in which 2^64 is 2^32 − 1 and 2^96 is −1.
//
// An element is any u64. Every function takes any, and only canonical() promises one below p.
// Linear layers work on Limbs, which add without carries and are reduced late.
#pragma once
#include "platform.cuh"

using Element = u64;
constexpr u64 FIELD_P = 0xffffffff00000001ull;
constexpr u32 EPSILON = 0xffffffff;

DEVICE u64 canonical(u64 x) { return x >= FIELD_P ? x - FIELD_P : x; }

// Users see a canonical element as it is in registers.
DEVICE u64 imported(u64 x) { return x; }
DEVICE u64 exported(u64 x) { return x; }

// value + carry · 2^64, where that is below 2^64 + p. So making up for the carry cannot carry again.
struct Sum {
    u64 value;
    u32 carry;

    DEVICE u64 upper_words() const { return u64(carry) << 32 | value >> 32; }
};

#if PTX

// Numbers that the compiler must not see. It would add each in a step of its own, or on the wrong pipe.
__constant__ u32 HIDDEN_EPSILON = EPSILON, HIDDEN_4096 = 4096;
// The halves of p − EPSILON, and half of the upper one.
__constant__ u64 HIDDEN_TERMS[3] = {2, 0xfffffffe, 0x7fffffff};

DEVICE u64 from_words(u32 low, u32 high) {
    u64 both;
    asm("mov.b64 %0, {%1, %2};" : "=l"(both) : "r"(low), "r"(high));
    return both;
}

// x + y, for y below p. A wide product holds up the logic pipe too, which makes that the busier one: so here and below
// a carry is read by the multiplier, as a product with zero.
DEVICE Sum sum(u64 x, u64 y) {
    u32 low, high, carry;
    asm("add.cc.u32 %0, %3, %5; addc.cc.u32 %1, %4, %6; madc.lo.u32 %2, %1, %7, 0;"
        : "=r"(low), "=r"(high), "=r"(carry)
        : "r"(u32(x)), "r"(u32(x >> 32)), "r"(u32(y)), "r"(u32(y >> 32)), "r"(HIDDEN_ZERO));
    return {u64(high) << 32 | low, carry};
}

DEVICE u64 element(const Sum& x) {
    u32 low, high;
    asm("sub.cc.u32 %0, %2, %4; subc.u32 %1, %3, 0; add.u32 %1, %1, %4;"
        : "=r"(low), "=r"(high)
        : "r"(u32(x.value)), "r"(u32(x.value >> 32)), "r"(x.carry));
    return u64(high) << 32 | low;
}

// A product's four words are worth x1:x0 + x2 · EPSILON − x3. One more EPSILON keeps the last two terms positive, and the
// partial products take it off again for nothing.
DEVICE Sum plus_epsilon(const u32 (&x)[4]) {
    return sum(u64(x[1]) << 32 | x[0], from_words(HIDDEN_EPSILON, x[2]) - x[2] - x[3]);
}

DEVICE Sum product(u64 a, u64 b) {
    u32 x[4];
    asm("{ .reg .u32 first, low, high, carry; mov.b64 {%0, first}, %8; mov.b64 {low, high}, %9;\n"
        "mad.lo.cc.u32 %0, %4, %6, %0; madc.hi.u32 first, %4, %6, first;\n"
        "mad.lo.cc.u32 low, %5, %6, low; madc.hi.u32 high, %5, %6, high;\n"
        "mad.lo.cc.u32 low, %4, %7, low; madc.hi.cc.u32 high, %4, %7, high; madc.lo.u32 carry, low, %10, 0;\n"
        "add.cc.u32 %1, first, low; madc.lo.cc.u32 %2, %5, %7, high; madc.hi.u32 %3, %5, %7, carry; }"
        : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
        : "r"(u32(a)), "r"(u32(a >> 32)), "r"(u32(b)), "r"(u32(b >> 32)), "l"(HIDDEN_TERMS[0]), "l"(HIDDEN_TERMS[1]),
          "r"(HIDDEN_ZERO));
    return plus_epsilon(x);
}

// In three partial products, of which the middle one is doubled.
DEVICE u64 square(u64 a) {
    u32 x[4];
    asm("{ .reg .u32 first, low, high, carry; mov.b64 {%0, first}, %6; mov.b64 {low, high}, %7;\n"
        "mad.lo.cc.u32 %0, %4, %4, %0; madc.hi.u32 first, %4, %4, first;\n"
        "mad.lo.cc.u32 low, %4, %5, low; madc.hi.u32 high, %4, %5, high;\n"
        "shr.u32 carry, high, 31; shf.l.wrap.b32 high, low, high, 1; shl.b32 low, low, 1;\n"
        "add.cc.u32 %1, first, low; madc.lo.cc.u32 %2, %5, %5, high; madc.hi.u32 %3, %5, %5, carry; }"
        : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
        : "r"(u32(a)), "r"(u32(a >> 32)), "l"(HIDDEN_TERMS[0]), "l"(HIDDEN_TERMS[2]));
    return element(plus_epsilon(x));
}

DEVICE u32 times_4096(u32 x) { return x * HIDDEN_4096; }

#else

DEVICE Sum sum(u64 x, u64 y) { return {x + y, x + y < x}; }

DEVICE u64 element(const Sum& x) { return x.carry ? x.value + EPSILON : x.value; }

DEVICE Sum product(u64 a, u64 b) {
    const u64 first = u64(u32(a)) * u32(b);
    const u64 second = (a >> 32) * u32(b) + (first >> 32);
    const u64 third = u32(a) * (b >> 32) + u32(second);
    const u64 lower = third << 32 | u32(first), upper = (a >> 32) * (b >> 32) + (second >> 32) + (third >> 32);
    const u64 less_top = lower - (upper >> 32);
    return sum(less_top > lower ? less_top - EPSILON : less_top, u64(u32(upper)) * EPSILON);
}

DEVICE u64 square(u64 a) { return element(product(a, a)); }
DEVICE u32 times_4096(u32 x) { return x * 4096; }

#endif

// x + y, for y below p.
DEVICE u64 add_canonical(u64 x, u64 y) { return element(sum(x, y)); }

DEVICE u64 multiply(u64 a, u64 b) { return element(product(a, b)); }

// The total of a few, as an element.
template <int N> DEVICE u64 total(const Sum (&terms)[N]) {
    u64 lows = 0, highs = 0;
    UNROLL for (const Sum& term : terms) lows += u32(term.value), highs += term.upper_words();
    highs += lows >> 32;
    return add_canonical(highs << 32 | u32(lows), (highs >> 32) * EPSILON);
}

DEVICE Sum power7(u64 x) {
    const u64 second = square(x);
    return product(square(second), multiply(second, x));
}

// N elements side by side, so that their multiplications overlap.
template <int N> struct Elements {
    u64 each[N];

    DEVICE Elements operator*(const Elements& other) const {
        Elements x;
        UNROLL for (int i = 0; i < N; i++) x.each[i] = multiply(each[i], other.each[i]);
        return x;
    }

    DEVICE Elements squared(int times) const {
        Elements x = *this;
        ROLLED for (int time = 0; time < times; time++) {
            UNROLL for (u64& own : x.each) own = square(own);
        }
        return x;
    }
};

// Undoes power7. goldilocks.rs explains the chain.
template <int N> DEVICE Elements<N> root7(const Elements<N>& x) {
    const auto second = x.squared(1), ones_1 = second.squared(1), seventh = second * ones_1 * x;
    const auto ones_2 = ones_1.squared(3) * ones_1;
    const auto ones_4 = ones_2.squared(6) * ones_2;
    const auto ones_10 = (ones_4.squared(12) * ones_4).squared(6) * ones_2;
    const auto two_runs = ones_10.squared(31) * ones_10;
    return (two_runs.squared(1) * ones_10).squared(2) * seventh;
}

// low + middle · 2^22 + high · 2^44, each signed. Call 1.13 · 2^22 one unit, or in the high limb a quarter of that.
// split() and carried() give one, and every function takes up to 450. joined() takes four times that in the high limb.
struct Limbs {
    u32 low, middle, high;

    DEVICE Limbs operator+(const Limbs& x) const { return {low + x.low, middle + x.middle, high + x.high}; }
    DEVICE Limbs operator-(const Limbs& x) const { return {low - x.low, middle - x.middle, high - x.high}; }
    DEVICE Limbs operator*(u32 factor) const { return {low * factor, middle * factor, high * factor}; }
};

constexpr u32 LIMB_MASK = (1 << 22) - 1;

DEVICE u32 signed_shift(u32 limb, u32 bits) { return int(limb) >> bits; }

__device__ constexpr Limbs split(u64 x) { return {u32(x) & LIMB_MASK, u32(x >> 22) & LIMB_MASK, u32(x >> 44)}; }

// With two units in the high limb.
DEVICE Limbs split(const Sum& x) {
    const Limbs limbs = split(x.value);
    return {limbs.low, limbs.middle, u32(x.upper_words() >> 12)};
}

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

// An element plus a multiple of p, with every limb near 2^31: added to any others, they are all unsigned.
struct Addend {
    Limbs limbs;

    __device__ constexpr Addend(u64 x) : limbs(split(x)) {
        constexpr u32 HALF = 1u << 31;
        constexpr Limbs HALVES_MOD_P = split(HALF + (u64(HALF) << 22) + (u64(EPSILON) << 11));
        limbs.low += HALF - HALVES_MOD_P.low, limbs.middle += HALF - HALVES_MOD_P.middle, limbs.high += HALF - HALVES_MOD_P.high;
    }
};

// x + addend, as an element. What the high limb has past 2^64 is worth 2^32 − 1 times as much.
DEVICE u64 joined(const Limbs& x, const Addend& addend) {
    const Limbs all = x + addend.limbs;
    const u32 top = all.high >> 20;
    return add_canonical(u64(times_4096(all.high) + top) << 32 | (all.low - top), u64(all.middle) << 22);
}
