// Leaves and nodes of Bitcoin, RFC 6962 and SSZ. In registers a node is SHA-256's state.
#include "primitive/bits.wgsl"
#include "primitive/sha256.wgsl"
#include "shape/node.wgsl"

#define SUITE_IS_LONG BITCOIN + RFC6962

// Between that and the bytes that users see, either way. Bitcoin's are reversed, which undoes the swap.
fn from_memory(value: Node) -> Node {
    var other: Node;
    #for i in 0..8
        other[i] = select(swap_bytes(value[i]), value[7 - i], BITCOIN == 1);
    #endfor
    return other;
}

fn to_memory(value: Node) -> Node { return from_memory(value); }

#if HASHES_LEAVES
// RFC 6962's, of 32 bytes. `merkle/leaf_digests` hashes any other.
fn suite_leaf(first: u32, words: u32) -> Node {
    let leaf = from_memory(read_node(first));
    var block: array<u32, 16>;
    #for i in 0..8
        block[i] |= leaf[i] >> 8;
        block[i + 1] = leaf[i] << 24;
    #endfor
    block[8] |= 0x800000;
    block[15] = 8 * 33;
    return sha256_compress(SHA256_INITIAL_STATE, block);
}
#endif

fn suite_node(left: Node, right: Node) -> Node {
    var children: array<u32, 16>;
    var padding: array<u32, 16>;
    #for i in 0..8
        children[i] = left[i];
        children[i + 8] = right[i];
    #endfor
    #if RFC6962
    // The byte that marks a node moves all the others along.
    var before = 1u;
    #for i in 0..16
        let word = children[i];
        children[i] = funnel_right(before, word, 8);
        before = word;
    #endfor
    padding[0] = funnel_right(before, 0x80000000, 8);
    #else
    padding[0] = 0x80000000;
    #endif
    padding[15] = 8 * (64 + RFC6962);
    let digest = sha256_compress(sha256_compress(SHA256_INITIAL_STATE, children), padding);
    #if BITCOIN
    #for i in 0..8
        padding[i] = digest[i];
    #endfor
    padding[8] = 0x80000000;
    padding[15] = 8 * 32;
    return sha256_compress(SHA256_INITIAL_STATE, padding);
    #else
    return digest;
    #endif
}
