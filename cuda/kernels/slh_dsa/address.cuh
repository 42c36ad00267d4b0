// Addresses (FIPS 205 section 4.2), which make each hash call differ from every other.
#pragma once
#include "platform.cuh"

enum Purpose : u32 { WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS, WOTS_PRF, FORS_PRF };

// One hash call. `chain_or_height` is below 2^16, and so is `key_pair` unless the set is TALL.
struct Address {
    u32 layer;
    u64 tree;
    Purpose purpose;
    u32 key_pair, chain_or_height, step_or_index;
};

// One WOTS+ key of an XMSS tree or, in the bottom layer, the FORS key that it signs.
struct KeyAddress {
    u32 layer;
    u64 tree;
    u32 key_pair;

    DEVICE KeyAddress with_key_pair(u32 other) const { return {layer, tree, other}; }

    DEVICE Address wots_prf(u32 chain) const { return {layer, tree, WOTS_PRF, key_pair, chain, 0}; }
    DEVICE Address wots_hash(u32 chain) const { return {layer, tree, WOTS_HASH, key_pair, chain, 0}; }
    DEVICE Address wots_pk() const { return {layer, tree, WOTS_PK, key_pair, 0, 0}; }
    DEVICE Address node(u32 height, u32 index) const { return {layer, tree, TREE, 0, height, index}; }
    DEVICE Address fors_prf(u32 index) const { return {layer, tree, FORS_PRF, key_pair, 0, index}; }
    DEVICE Address fors_tree(u32 height, u32 index) const { return {layer, tree, FORS_TREE, key_pair, height, index}; }
    DEVICE Address fors_roots() const { return {layer, tree, FORS_ROOTS, key_pair, 0, 0}; }
};
