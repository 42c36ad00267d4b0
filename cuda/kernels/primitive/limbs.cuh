// Goldilocks elements in a form that adds without carries, for linear layers. They are reduced late.
#pragma once
#include "primitive/goldilocks.cuh"

// low + middle · 2^22 + high · 2^44, each signed. Call a limb of at most 1.13 · 2^22 one unit: split() and carried()
// give one, and every function takes up to 450.
struct Limbs {
    u32 low, middle, high;

    DEVICE Limbs operator+(const Limbs& x) const { return {low + x.low, middle + x.middle, high + x.high}; }
    DEVICE Limbs operator-(const Limbs& x) const { return {low - x.low, middle - x.middle, high - x.high}; }
    DEVICE Limbs operator*(u32 factor) const { return {low * factor, middle * factor, high * factor}; }
};

constexpr u32 LIMB_MASK = (1 << 22) - 1;

DEVICE u32 signed_shift(u32 limb, u32 bits) { return int(limb) >> bits; }

__device__ constexpr Limbs split(u64 x) { return {u32(x) & LIMB_MASK, u32(x >> 22) & LIMB_MASK, u32(x >> 44)}; }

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
