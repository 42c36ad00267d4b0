// WOTS+ (FIPS 205 section 5), one chain at a time.
#include "shape/chain.wgsl"
#include "slh_dsa/layout.wgsl"

const W = 16u;
const CHAIN_END = W - 1;
const MESSAGE_DIGITS = 8 * NODE_WORDS;

// Algorithm 7, lines 1 to 7: the digit of `message`, as it is in memory, or of its checksum that `chain` signs.
// Digits are public.
fn wots_digit(message: Node, chain: u32) -> u32 {
    var word = 0u;
    var checksum = CHAIN_END * MESSAGE_DIGITS;
    #for i in 0..NODE_WORDS
        word = select(word, message[i], i == chain / 8);
        let pairs = (message[i] & 0x0f0f0f0f) + ((message[i] >> 4) & 0x0f0f0f0f);
        checksum -= (pairs * 0x01010101) >> 24;  // the product's top byte is the sum of all four
    #endfor
    return select(checksum >> (4 * (CHAINS - 1 - chain)), word >> (4 * ((chain % 8) ^ 1)), chain < MESSAGE_DIGITS) & 15;
}

// A chain from its secret as far as position `last`; `keep` as for walk_chain.
fn wots_from_secret(suite: Suite, secret_seed: Node, key: KeyAddress, chain: u32, last: u32, keep: u32) -> Walk {
    let secret = suite_prf(suite, wots_prf(key, chain), secret_seed);
    return walk_chain(chain_at(suite, wots_hash(key, chain)), secret, 0, last, keep);
}
