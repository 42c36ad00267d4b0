// Winternitz digits, for WOTS+ and LM-OTS at any w. Digits are public.
//
// A digest is in the byte order that it has in a signature. Unless `bits` divides 32, DIGITS_STRADDLE_WORDS is set.
#include "primitive/bits.wgsl"
#include "shape/node.wgsl"

// Word `index` of `digest`, as a big-endian number. Selecting it keeps the digest in registers.
fn digest_word(digest: Node, index: u32) -> u32 {
    var word = 0u;
    #for i in 0..NODE_WORDS
        word = select(word, digest[i], i == index);
    #endfor
    return swap_bytes(word);
}

// The digit that starts at bit `at` of `digest`.
fn digest_digit(digest: Node, at: u32, bits: u32) -> u32 {
    var from_digit = digest_word(digest, at / 32) << (at % 32);
    #if DIGITS_STRADDLE_WORDS
    from_digit |= (digest_word(digest, at / 32 + 1) >> 1) >> (31 - at % 32);
    #endif
    return from_digit >> (32 - bits);
}

// The sum of the steps that the digits of `digest` leave in their chains.
fn winternitz_checksum(digest: Node, bits: u32) -> u32 {
    let last = (1u << bits) - 1;
    var checksum = 0u;
    #if DIGITS_STRADDLE_WORDS
    for (var at = 0u; at < 32 * NODE_WORDS; at += bits) {
        checksum += last - digest_digit(digest, at, bits);
    }
    #else
    // Counting the zeros at one place of every digit sums a whole word's digits at once.
    for (var bit = 0u; bit < bits; bit++) {
        let in_every_digit = (0xffffffffu / last) << bit;
        #for i in 0..NODE_WORDS
            checksum += countOneBits(~digest[i] & in_every_digit) << bit;
        #endfor
    }
    #endif
    return checksum;
}

// The digit of `digest`, or of its checksum, that `chain` signs in a key of so many `chains`.
fn winternitz_digit(digest: Node, chain: u32, chains: u32, bits: u32) -> u32 {
    if chain * bits < 32 * NODE_WORDS {
        return digest_digit(digest, chain * bits, bits);
    }
    return (winternitz_checksum(digest, bits) >> (bits * (chains - 1 - chain))) & ((1u << bits) - 1);
}
