// Algorithm 6, a thread to a leaf. With SIGNING, the leaf that signs also writes out the chain values that it
// passes on the way, which is algorithm 7.
#include "slh_dsa/wots.cuh"

KERNEL wots_leaves(CompletionCounter counter, const u32* items, const Node* messages, Node* leaves, u32* results,
                   u32 leaf_count, u32 first_layer, u32 layers) {
    if (const u32 number = thread_index(); number < leaf_count) {
        const TreePlace place(number / XMSS_LEAVES, first_layer, layers);
        const Item item(items, place.item);
        const Suite suite = item.suite();
        const Node secret_seed = item.secret_seed();
        const KeyAddress signer = item.key(place.layer), key = leaf_key(signer, number);
        const bool signs = SIGNING && key.key_pair == signer.key_pair;

        const auto chain_end = [&](u32 chain) {
            keep_in_step((blockIdx.x + 1) * THREADS <= leaf_count);
            constexpr u32 NO_POSITION = W;
            const u32 digit = signs ? wots_digit(place.message(messages), chain) : NO_POSITION;
            return wots_from_secret(suite, secret_seed, key, chain, CHAIN_END, [&](u32 position, const Node& value) {
                if (SIGNING && position == digit) store(result_of(results, place.item).wots(place.layer) + chain, value);
            });
        };
        store(leaves + number, suite.t<CHAINS>(key.wots_pk(), chain_end));
    }
    counter.count_block();
}
