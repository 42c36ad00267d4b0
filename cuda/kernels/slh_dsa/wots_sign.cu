// Algorithm 7, a thread to a chain: for trees that were built before their messages were known.
#include "slh_dsa/wots.cuh"

KERNEL wots_sign(CompletionCounter counter, const u32* items, const Node* messages, u32* results, u32 chain_count, u32 first_layer, u32 layers) {
    if (const u32 number = thread_index(); number < chain_count) {
        const TreePlace place(number / CHAINS, first_layer, layers);
        const Item item(items, place.item);
        const u32 chain = number % CHAINS, digit = wots_digit(place.message(messages), chain);
        const Node value = wots_from_secret(item.suite(), item.secret_seed(), item.key(place.layer), chain, digit);
        Node* signature = CACHING ? CachedTree(results, place.item).root_signature() : result_of(results, place.item).wots(place.layer);
        store(signature + chain, value);
    }
    counter.count_block();
}
