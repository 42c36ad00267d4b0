// Bit operations, and 64-bit words with or without the device's help. ^, & and ~ work on either kind.
#include "platform.wgsl"

// The low word of high:low >> bits, for bits from 1 to 31.
fn funnel_right(high: u32, low: u32, bits: u32) -> u32 {
    return (high << (32 - bits)) | (low >> bits);
}

fn rotate_right(x: u32, bits: u32) -> u32 {
    return (x << (32 - bits)) | (x >> bits);
}

fn swap_bytes(x: u32) -> u32 {
    return (x << 24) | ((x & 0xff00) << 8) | ((x >> 8) & 0xff00) | (x >> 24);
}

#if INT64
alias U64 = u64;

fn join_words(high: u32, low: u32) -> U64 { return (u64(high) << 32) | u64(low); }
fn high_word(x: U64) -> u32 { return u32(x >> 32); }
fn low_word(x: U64) -> u32 { return u32(x); }
fn add_64(a: U64, b: U64) -> U64 { return a + b; }
fn shift_right_64(x: U64, bits: u32) -> U64 { return x >> bits; }
fn rotate_right_64(x: U64, bits: u32) -> U64 { return (x >> bits) | (x << ((64 - bits) % 64)); }
#else
// Low word first.
alias U64 = vec2u;

fn join_words(high: u32, low: u32) -> U64 { return U64(low, high); }
fn high_word(x: U64) -> u32 { return x.y; }
fn low_word(x: U64) -> u32 { return x.x; }

fn add_64(a: U64, b: U64) -> U64 {
    let low = a.x + b.x;
    return U64(low, a.y + b.y + u32(low < a.x));
}

// Each word of high:low >> bits, for bits below 32.
fn funnel_pair(high: vec2u, low: vec2u, bits: u32) -> U64 {
    return select((high << vec2(32 - bits)) | (low >> vec2(bits)), low, bits == 0);
}

fn shift_right_64(x: U64, bits: u32) -> U64 {
    let words = select(x, U64(x.y, 0), bits >= 32);
    return funnel_pair(U64(words.y, 0), words, bits % 32);
}

fn rotate_right_64(x: U64, bits: u32) -> U64 {
    let words = select(x, x.yx, bits >= 32);
    return funnel_pair(words.yx, words, bits % 32);
}
#endif

// Entry `index` of a 64-bit table. A `const` array that is indexed at run time would be copied for each access.
fn wide_constant(table: u32, index: u32) -> U64 {
    let entry = constants.wide[table + index];
    return join_words(entry.y, entry.x);
}
