// WOTS+ (FIPS 205 section 5), one chain at a time.
#include "shape/chain.wgsl"
#include "shape/winternitz.wgsl"
#include "slh_dsa/layout.wgsl"

const W = CHAIN_END + 1;

// Algorithm 7, lines 1 to 7. `message` is as it is in memory.
fn wots_digit(message: Node, chain: u32) -> u32 {
    return winternitz_digit(message, chain, CHAINS, LG_W);
}

// A chain from its secret as far as position `last`; `keep` as for walk_chain.
fn wots_from_secret(suite: Suite, secret_seed: Node, key: KeyAddress, chain: u32, last: u32, keep: u32) -> Walk {
    let secret = suite_prf(suite, wots_prf(key, chain), secret_seed);
    return walk_chain(chain_at(suite, wots_hash(key, chain)), secret, 0, last, keep);
}
