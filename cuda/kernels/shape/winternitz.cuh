// Winternitz digits, for WOTS+ and LM-OTS at any w. Digits are public.
//
// A digest is in the byte order that it has in a signature. Unless `bits` divides 32, DIGITS_STRADDLE_WORDS is set.
#pragma once
#include "primitive/bits.cuh"
#include "shape/node.cuh"

// The digit that starts at bit `at` of `digest`.
DEVICE u32 digest_digit(const Node* digest, u32 at, u32 bits) {
    const u32 last = (1 << bits) - 1, word = swap_bytes(digest->words[at / 32]);
    if (DIGITS_STRADDLE_WORDS && at % 32 + bits > 32) {
        return funnel_right(word, swap_bytes(digest->words[at / 32 + 1]), 64 - bits - at % 32) & last;
    }
    return word >> (32 - bits - at % 32) & last;
}

// The sum of the steps that the digits of `digest` leave in their chains.
DEVICE u32 winternitz_checksum(const Node* digest, u32 bits) {
    const u32 last = (1 << bits) - 1;
    u32 checksum = 0;
    if constexpr (DIGITS_STRADDLE_WORDS) {
        ROLLED for (u32 at = 0; at < 32 * NODE_WORDS; at += bits) checksum += last - digest_digit(digest, at, bits);
    } else {
        // Counting the zeros at one place of every digit sums a whole word's digits at once.
        ROLLED for (u32 bit = 0; bit < bits; bit++) {
            const u32 in_every_digit = ~0u / last << bit;
            UNROLL for (int i = 0; i < NODE_WORDS; i++) checksum += __popc(~digest->words[i] & in_every_digit) << bit;
        }
    }
    return checksum;
}

// The digit of `digest`, or of its checksum, that `chain` signs in a key of so many `chains`.
DEVICE u32 winternitz_digit(const Node* digest, u32 chain, u32 chains, u32 bits) {
    if (chain * bits < 32 * NODE_WORDS) return digest_digit(digest, chain * bits, bits);
    return winternitz_checksum(digest, bits) >> bits * (chains - 1 - chain) & (1 << bits) - 1;
}
