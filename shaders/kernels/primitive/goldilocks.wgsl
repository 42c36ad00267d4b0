// The field of p = 2^64 − 2^32 + 1 elements, in which 2^64 is 2^32 − 1 and 2^96 is −1.
//
// An element is any two words, the low one first. Every function takes any, and only canonical() promises one below
// p. Linear layers work on Limbs, which add without carries and are reduced late.
#include "platform.wgsl"

#define WIDE_ELEMENTS 1
alias Element = vec2u;

fn table_element(table: u32, index: u32) -> Element {
    return constants.wide[table + index].xy;
}

fn is_canonical(x: Element) -> bool { return x.y != 0xffffffff || x.x == 0; }
fn canonical(x: Element) -> Element { return select(Element(x.x - 1, 0), x, is_canonical(x)); }

// Users see a canonical element as it is in registers.
fn imported(x: Element) -> Element { return x; }
fn exported(x: Element) -> Element { return x; }

// a · b + c + d, which just fits in two words.
fn multiply_add(a: u32, b: u32, c: u32, d: u32) -> vec2u {
    #if INT64
    let sum = u64(a) * u64(b) + u64(c) + u64(d);
    return vec2u(u32(sum), u32(sum >> 32));
    #else
    let first = (a & 0xffff) * (b & 0xffff) + (c & 0xffff) + (d & 0xffff);
    let second = (a >> 16) * (b & 0xffff) + (first >> 16) + (c >> 16);
    let third = (a & 0xffff) * (b >> 16) + (second & 0xffff) + (d >> 16);
    return vec2u((third << 16) | (first & 0xffff), (a >> 16) * (b >> 16) + (second >> 16) + (third >> 16));
    #endif
}

// The four words of a number, the lowest first.
fn reduce(x0: u32, x1: u32, x2: u32, x3: u32) -> Element {
    #if INT64
    // WGSL has no carry flag, but a driver uses the card's for sums of 64 bits.
    let low = u64(x0) - u64(x2) - u64(x3);
    let high = u64(x1) + u64(x2) + u64(i64(low) >> 32);
    // −1, 0 or 1 times 2^64. Making up for it cannot wrap again.
    let wraps = i64(high) >> 32;
    let whole = ((high << 32) | u64(u32(low))) + u64((wraps << 32) - wraps);
    return Element(u32(whole), u32(whole >> 32));
    #else
    let borrows = u32(x0 < x2) + u32(x0 - x2 < x3);
    let low = x0 - x2 - x3;
    let high = x1 + x2;
    // −1, 0 or 1 times 2^64. Making up for it cannot wrap again.
    let wraps = u32(high < x2) - u32(high < borrows);
    return Element(low - wraps, high - borrows + wraps - u32(low < wraps) + (wraps >> 31));
    #endif
}

fn multiply(a: Element, b: Element) -> Element {
    let first = multiply_add(a.x, b.x, 0, 0);
    let second = multiply_add(a.y, b.x, first.y, 0);
    let third = multiply_add(a.x, b.y, second.x, 0);
    let upper = multiply_add(a.y, b.y, second.y, third.y);
    return reduce(first.x, third.x, upper.x, upper.y);
}

// a + b + top · 2^64.
fn add_with_top(a: Element, b: Element, top: u32) -> Element {
    let sum = a + b;
    let high = sum.y + u32(sum.x < a.x);
    return reduce(sum.x, high, top + u32(sum.y < a.y || high < sum.y), 0);
}

fn add(a: Element, b: Element) -> Element {
    return add_with_top(a, b, 0);
}

fn power7(x: Element) -> Element {
    let square = multiply(x, x);
    return multiply(multiply(square, square), multiply(square, x));
}

// Three elements side by side, so that their multiplications overlap and their loops are few.
alias Elements = array<Element, 3>;

fn times(a: Elements, b: Elements) -> Elements {
    return Elements(multiply(a[0], b[0]), multiply(a[1], b[1]), multiply(a[2], b[2]));
}

fn each_power7(x: Elements) -> Elements {
    return Elements(power7(x[0]), power7(x[1]), power7(x[2]));
}

// Undoes power7. goldilocks.rs explains the chain. Here its steps are one loop, since drivers copy every call: each
// squares some times and multiplies by an earlier result.
fn root7(x: Elements) -> Elements {
    let square = times(x, x);
    var value = times(square, square);
    let seventh = times(times(square, value), x);
    var factor = value;
    var ones_2 = value;
    for (var step = 0u; step < 7; step++) {
        // 3, 6, 12, 6, 31, 1 and 2.
        let squarings = (select(0x060c0603u, 0x02011fu, step >= 4) >> (step % 4 * 8)) & 0xff;
        for (var i = 0u; i < squarings; i++) {
            value = times(value, value);
        }
        value = times(value, factor);
        switch step {
            case 0u: { ones_2 = value; factor = value; }
            case 1u, 3u: { factor = value; }
            case 2u: { factor = ones_2; }
            case 5u: { factor = seventh; }
            default: {}
        }
    }
    return value;
}

// x + y · 2^22 + z · 2^44. Call 1.13 · 2^22 one unit, or in z a quarter of that. split() and carried() give one, and every
// function takes up to 450.
alias Limbs = vec3i;

const LIMB_MASK = (1 << 22) - 1;

fn split(x: Element) -> Limbs {
    return Limbs(vec3u(x.x, (x.x >> 22) | (x.y << 10), x.y >> 12)) & Limbs(LIMB_MASK);
}

fn carried(x: Limbs) -> Limbs {
    let carries = x >> vec3u(22, 22, 20);
    return (x & Limbs(LIMB_MASK, LIMB_MASK, LIMB_MASK >> 2)) + Limbs(-carries.z, carries.x + (carries.z << 10), carries.y);
}

// x / 2^bits, for up to 3 bits: a multiple of p makes it divisible. It takes at most one unit more than x / 2^bits.
fn halved(x: Limbs, bits: u32) -> Limbs {
    let multiple = -x.x & ((1i << bits) - 1);
    let from_above = (x.yz << vec2u(22 - bits)) & vec2i(LIMB_MASK);
    return ((x + Limbs(multiple, 0, 0)) >> vec3u(bits))
        + Limbs(from_above.x, from_above.y - (multiple << (10 - bits)), multiple << (20 - bits));
}

// x + addend, as an element. Adding 2^12 · p too keeps the sum positive.
fn joined(x: Limbs, addend: Element) -> Element {
    const MULTIPLE = 1 << 12;
    #if INT64
    // Straight from u32 to i64, lavapipe gives another number.
    let lower = i64(x.y) * (1 << 22) + (i64(x.x + MULTIPLE) + i64(u64(addend.x)));
    let upper = i64(x.z) * (1 << 12) + ((lower >> 32) + (i64(u64(addend.y)) + i64(MULTIPLE) * 0xffffffff));
    return reduce(u32(lower), u32(upper), u32(upper >> 32), 0);
    #else
    let low = x.x + MULTIPLE;
    let middle = x.y - (MULTIPLE << 10) + (low >> 22);
    let high = x.z + (middle >> 22);
    let words = vec2i((low & LIMB_MASK) | (middle << 22), ((middle & LIMB_MASK) >> 10) | (high << 12));
    return add_with_top(Element(words), addend, u32((high >> 20) + MULTIPLE));
    #endif
}
