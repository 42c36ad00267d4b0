// Leaves and nodes of OpenZeppelin's tree, over Keccak-256. In registers a node is its bytes, in little-endian words.
#pragma once
#include "primitive/keccak.cuh"
#include "shape/node.cuh"

constexpr bool SUITE_IS_LONG = INLINE;
// Keccak-256 pads with this byte, where SHA3-256 has 6.
constexpr u32 KECCAK_SUFFIX = 0x01;

DEVICE Node from_memory(const Node& value) { return value; }
DEVICE Node to_memory(const Node& value) { return value; }

DEVICE Node digest_of(const u64 (&state)[25]) {
    Node digest;
    UNROLL for (int i = 0; i < 8; i++) digest.words[i] = state[i / 2] >> (i % 2 * 32);
    return digest;
}

// Keccak-256 of `first` and, if `is_pair`, of `second` after it.
#if INLINE
DEVICE
#else
__device__ NOT_INLINED
#endif
Node keccak256(Node first, Node second, bool is_pair) {
    u64 state[25] = {};
    UNROLL for (int i = 0; i < 4; i++) {
        state[i] = join_words(first.words[2 * i + 1], first.words[2 * i]);
        state[i + 4] = is_pair ? join_words(second.words[2 * i + 1], second.words[2 * i]) : i == 0 ? KECCAK_SUFFIX : 0;
    }
    state[8] = is_pair ? KECCAK_SUFFIX : 0;
    state[16] = 1ull << 63;
    keccak_permute(state);
    return digest_of(state);
}

#if HASHES_LEAVES
// Of 64 bytes. `merkle/leaf_digests` hashes any other.
DEVICE Node suite_leaf(const u32* leaf, u32) {
    const Node* halves = reinterpret_cast<const Node*>(leaf);
    const Node once = keccak256(halves[0], halves[1], true);
    return keccak256(once, once, false);
}
#endif

DEVICE Node suite_node(const Node& left, const Node& right) {
    bool is_sorted = true;
    UNROLL for (int i = 7; i >= 0; i--) {
        if (left.words[i] != right.words[i]) is_sorted = swap_bytes(left.words[i]) < swap_bytes(right.words[i]);
    }
    return keccak256(select(is_sorted, left, right), select(is_sorted, right, left), true);
}
