// The end of algorithm 17, a thread to an item: the FORS public key, to the start of the item's row of `keys`.
#include "slh_dsa/layout.cuh"

KERNEL fors_public(CompletionCounter counter, const u32* items, const Node* roots, u32* keys, u32 item_count, u32 row_words) {
    if (const u32 number = thread_index(); number < item_count) {
        const Item item(items, number);
        const auto root = [&](u32 tree) { return load(roots + number * FORS_TREES + tree); };
        store(reinterpret_cast<Node*>(keys + number * row_words), item.suite().t<FORS_TREES>(item.key(0).fors_roots(), root));
    }
    counter.count_block();
}
