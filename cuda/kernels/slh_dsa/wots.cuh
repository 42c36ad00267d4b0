// WOTS+ (FIPS 205 section 5), one chain at a time.
#pragma once
#include "shape/chain.cuh"
#include "slh_dsa/layout.cuh"

constexpr u32 W = 16;
constexpr u32 CHAIN_END = W - 1;

// Algorithm 7, lines 1 to 7: the digit of `message` or of its checksum that `chain` signs. Digits are public.
DEVICE u32 wots_digit(const Node* message, u32 chain) {
    constexpr u32 MESSAGE_DIGITS = 8 * NODE_WORDS;
    if (chain < MESSAGE_DIGITS) return message->words[chain / 8] >> 4 * (chain % 8 ^ 1) & 15;

    u32 checksum = CHAIN_END * MESSAGE_DIGITS;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) {
        const u32 word = message->words[i], pairs = (word & 0x0f0f0f0f) + (word >> 4 & 0x0f0f0f0f);
        checksum -= pairs * 0x01010101 >> 24;  // the product's top byte is the sum of all four
    }
    return checksum >> 4 * (CHAINS - 1 - chain) & 15;
}

// A chain from its secret as far as position `to`; `visit` as for walk_chain.
template <class... Visit>
DEVICE Node wots_from_secret(const Suite& suite, const Node& secret_seed, const KeyAddress& key, u32 chain, u32 to, Visit... visit) {
    const Node secret = suite.prf(key.wots_prf(chain), secret_seed);
    return walk_chain(Suite::Chain(suite, key.wots_hash(chain)), secret, 0, to, visit...);
}
