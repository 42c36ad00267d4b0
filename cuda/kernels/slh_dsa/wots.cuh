// WOTS+ (FIPS 205 section 5), one chain at a time.
#pragma once
#include "shape/chain.cuh"
#include "shape/winternitz.cuh"
#include "slh_dsa/layout.cuh"

constexpr u32 W = CHAIN_END + 1;

// Algorithm 7, lines 1 to 7.
DEVICE u32 wots_digit(const Node* message, u32 chain) { return winternitz_digit(message, chain, CHAINS, LG_W); }

// A chain from its secret as far as position `to`; `visit` as for walk_chain.
template <class... Visit>
DEVICE Node wots_from_secret(const Suite& suite, const Node& secret_seed, const KeyAddress& key, u32 chain, u32 to, Visit... visit) {
    const Node secret = suite.prf(key.wots_prf(chain), secret_seed);
    return walk_chain(Suite::Chain(suite, key.wots_hash(chain)), secret, 0, to, visit...);
}
