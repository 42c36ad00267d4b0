// The field of MODULUS elements, a prime of 31 bits with many factors of 2 in p − 1.
//
// An element x is kept in Montgomery form, as 2^32 x, and below p.
#include "platform.wgsl"

#define WIDE_ELEMENTS 0
alias Element = u32;

// From at least −p.
fn raised(x: u32) -> u32 { return min(x, x + MODULUS); }

fn add(a: u32, b: u32) -> u32 { return min(a + b, a + b - MODULUS); }
fn subtract(a: u32, b: u32) -> u32 { return raised(a - b); }

// The high word of a product. `b` is below 2^31.
fn multiply_high(a: u32, b: u32) -> u32 {
    #if INT64
    return u32((u64(a) * u64(b)) >> 32);
    #else
    let first = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
    let second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
    return (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
    #endif
}

// Montgomery's product.
fn multiply(a: u32, b: u32) -> u32 {
    const INVERSE = ~MODULUS + 3;
    return raised(multiply_high(a, b) - multiply_high(a * b * INVERSE, MODULUS));
}

// x / 2^bits + (2^bits − 1)(p − 1) / 2^bits, which is below p as it stands.
fn halved_with_excess(x: u32, bits: u32) -> u32 {
    return (x >> bits) + (~x & ((1u << bits) - 1)) * ((MODULUS - 1) >> bits);
}

fn is_canonical(x: u32) -> bool { return x < MODULUS; }
fn canonical(x: u32) -> u32 { return x; }

// Between the form in registers and the one that users see.
fn imported(x: u32) -> u32 { return multiply(x, MONTGOMERY_SQUARE); }
fn exported(x: u32) -> u32 { return multiply(x, 1); }
