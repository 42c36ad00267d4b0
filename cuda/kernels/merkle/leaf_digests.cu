// The digests of leaves of any length, a thread to each. The file LEAF defines hash_leaf(item, start, end).
#include "merkle/suite.cuh"
#include LEAF

// If `leaf_bytes` is 0, an item starts with a table of where its leaves end, whose unused entries are 0.
KERNEL leaf_digests(CompletionCounter counter, const u32* items, Node* digests,
                    u32 count, u32 item_leaves, u32 item_words, u32 leaf_bytes) {
    const u32 number = thread_index();
    if (number < count) {
        const u32 *item = items + number / item_leaves * item_words, at = number % item_leaves;
        const u32 start = leaf_bytes ? at * leaf_bytes : at == 0 ? 4 * item_leaves : item[at - 1];
        const u32 end = leaf_bytes ? start + leaf_bytes : item[at];
        if (end > 0) digests[number] = to_memory(hash_leaf(item, start, end));
    }
    counter.count_block();
}
