// The first half of algorithm 6, a thread to a chain: for batches too small to fill the device with leaves.
#include "slh_dsa/wots.cuh"

KERNEL wots_chains(CompletionCounter counter, const u32* items, Node* ends, u32 chain_count, u32 first_layer, u32 layers) {
    if (const u32 number = thread_index(); number < chain_count) {
        const u32 leaf = number / CHAINS;
        const TreePlace place(leaf / XMSS_LEAVES, first_layer, layers);
        const Item item(items, place.item);
        const KeyAddress key = leaf_key(item.key(place.layer), leaf);
        store(ends + number, wots_from_secret(item.suite(), item.secret_seed(), key, number % CHAINS, CHAIN_END));
    }
    counter.count_block();
}
