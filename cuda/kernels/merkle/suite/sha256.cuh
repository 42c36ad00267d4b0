// Leaves and nodes of Bitcoin, RFC 6962 and SSZ. In registers a node is SHA-256's state.
#pragma once
#include "primitive/sha256.cuh"
#include "shape/node.cuh"

constexpr bool SUITE_IS_LONG = INLINE;

// Between a node in registers and the bytes that users see, either way. Bitcoin's are reversed, which undoes the swap.
DEVICE Node from_memory(const Node& value) {
    Node other;
    UNROLL for (int i = 0; i < 8; i++) other.words[i] = BITCOIN ? value.words[7 - i] : swap_bytes(value.words[i]);
    return other;
}

DEVICE Node to_memory(const Node& value) { return from_memory(value); }

// The message of `prefix`, one byte, and `count` words, with the first bit of its padding.
template <int COUNT> DEVICE void write_prefixed(u32* message, u32 prefix, const u32 (&words)[COUNT]) {
    UNROLL for (int i = 0; i <= COUNT; i++) {
        message[i] = funnel_right(i == 0 ? prefix : words[i - 1], i == COUNT ? 0x80000000 : words[i], 8);
    }
}

#if HASHES_LEAVES
// RFC 6962's, of 32 bytes. `merkle/leaf_digests` hashes any other.
DEVICE Node suite_leaf(const u32* leaf, u32) {
    Node digest = {SHA256_INITIAL_STATE};
    u32 block[16] = {};
    write_prefixed(block, 0, from_memory(*reinterpret_cast<const Node*>(leaf)).words);
    block[15] = 8 * 33;
    sha256_compress<0, 8>(digest.words, block);
    return digest;
}
#endif

DEVICE Node suite_node(const Node& left, const Node& right) {
    Node digest = {SHA256_INITIAL_STATE};
    u32 children[16], message[32] = {};
    UNROLL for (int i = 0; i < 8; i++) children[i] = left.words[i], children[i + 8] = right.words[i];
    if constexpr (RFC6962) {
        write_prefixed(message, 1, children);
        message[31] = 8 * 65;
        sha256_compress(digest.words, message);
        sha256_compress<0, 0>(digest.words, message + 16);
        return digest;
    }
    message[0] = 0x80000000, message[15] = 8 * 64;
    sha256_compress(digest.words, children);
    sha256_compress<0, -1>(digest.words, message);
    if constexpr (BITCOIN) {
        UNROLL for (int i = 0; i < 8; i++) message[i] = digest.words[i];
        message[8] = 0x80000000, message[15] = 8 * 32;
        digest = {SHA256_INITIAL_STATE};
        sha256_compress<0, 7>(digest.words, message);
    }
    return digest;
}
