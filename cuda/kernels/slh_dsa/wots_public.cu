// The second half of algorithm 6, a thread to a leaf: from the chain ends that wots_chains left.
#include "slh_dsa/layout.cuh"

KERNEL wots_public(CompletionCounter counter, const u32* items, const Node* ends, Node* leaves, u32 leaf_count, u32 first_layer, u32 layers) {
    if (const u32 number = thread_index(); number < leaf_count) {
        const TreePlace place(number / XMSS_LEAVES, first_layer, layers);
        const Item item(items, place.item);
        const KeyAddress key = leaf_key(item.key(place.layer), number);
        const auto chain_end = [&](u32 chain) { return load(ends + number * CHAINS + chain); };
        store(leaves + number, item.suite().t<CHAINS>(key.wots_pk(), chain_end));
    }
    counter.count_block();
}
