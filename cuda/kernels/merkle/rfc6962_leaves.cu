// RFC 6962's digests of leaves of any length, a thread to each.
#include "merkle/suite.cuh"

// SHA-256 of a zero byte, and then of the bytes of `item` from `start` to `end`.
DEVICE Node hash_leaf(const u32* item, u32 start, u32 end) {
    const auto load = [&](u32 at) { return at < (end + 3) / 4 ? swap_bytes(item[at]) : 0; };
    // The message's first word ends with the leaf's third byte.
    const u32 first = (start + 2) / 4, shift = 8 * (3 - (start + 2) % 4), length = 1 + end - start;
    const u32 blocks = (length + 8) / 64 + 1;
    Node digest = {SHA256_INITIAL_STATE};
    u32 before = load(first - 1);
    ROLLED for (u32 number = 0; number < blocks; number++) {
        u32 block[16];
        UNROLL for (u32 i = 0; i < 16; i++) {
            const u32 at = 16 * number + i, next = load(first + at);
            const u32 word = (before << 1 << (31 - shift) | next >> shift) & (at == 0 ? 0x00ffffff : ~0u);
            const u32 last = (word & ~(~0u >> 8 * (length % 4))) | 0x80000000 >> 8 * (length % 4);
            block[i] = at < length / 4 ? word : at == length / 4 ? last : 0;
            before = next;
        }
        if (number + 1 == blocks) block[15] = 8 * length;
        sha256_compress(digest.words, block);
    }
    return digest;
}

// If `leaf_bytes` is 0, an item starts with a table of where its leaves end, whose unused entries are 0.
KERNEL rfc6962_leaves(CompletionCounter counter, const u32* items, Node* digests,
                      u32 count, u32 item_leaves, u32 item_words, u32 leaf_bytes) {
    const u32 number = thread_index();
    if (number < count) {
        const u32 *item = items + number / item_leaves * item_words, at = number % item_leaves;
        const u32 start = leaf_bytes ? at * leaf_bytes : at == 0 ? 4 * item_leaves : item[at - 1];
        const u32 end = leaf_bytes ? start + leaf_bytes : item[at];
        if (end > 0) digests[number] = reorder(hash_leaf(item, start, end));
    }
    counter.count_block();
}
