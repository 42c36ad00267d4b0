// Addresses (FIPS 205 section 4.2), which make each hash call differ from every other.
#include "primitive/bits.wgsl"

const WOTS_HASH = 0u;
const WOTS_PK = 1u;
const TREE = 2u;
const FORS_TREE = 3u;
const FORS_ROOTS = 4u;
const WOTS_PRF = 5u;
const FORS_PRF = 6u;

// One hash call. `chain_or_height` is below 2^16, and so is `key_pair` unless the set is TALL.
struct Address {
    layer: u32,
    tree: U64,
    purpose: u32,
    key_pair: u32,
    chain_or_height: u32,
    step_or_index: u32,
}

// One WOTS+ key of an XMSS tree or, in the bottom layer, the FORS key that it signs.
struct KeyAddress {
    layer: u32,
    tree: U64,
    key_pair: u32,
}

fn with_key_pair(key: KeyAddress, other: u32) -> KeyAddress { return KeyAddress(key.layer, key.tree, other); }

fn address_in(key: KeyAddress, purpose: u32, chain_or_height: u32, step_or_index: u32) -> Address {
    return Address(key.layer, key.tree, purpose, key.key_pair, chain_or_height, step_or_index);
}

fn wots_prf(key: KeyAddress, chain: u32) -> Address { return address_in(key, WOTS_PRF, chain, 0); }
fn wots_hash(key: KeyAddress, chain: u32) -> Address { return address_in(key, WOTS_HASH, chain, 0); }
fn wots_pk(key: KeyAddress) -> Address { return address_in(key, WOTS_PK, 0, 0); }
fn xmss_node(key: KeyAddress, height: u32, index: u32) -> Address { return address_in(with_key_pair(key, 0), TREE, height, index); }
fn fors_prf(key: KeyAddress, index: u32) -> Address { return address_in(key, FORS_PRF, 0, index); }
fn fors_tree(key: KeyAddress, height: u32, index: u32) -> Address { return address_in(key, FORS_TREE, height, index); }
fn fors_roots(key: KeyAddress) -> Address { return address_in(key, FORS_ROOTS, 0, 0); }
