// Algorithm 7 for every layer, a thread to a chain: for when the trees were built before their messages were known.
#include "slh_dsa/wots.cuh"

KERNEL wots_sign(Receipt receipt, const u32* items, const Node* messages, u32* results, u32 chain_count) {
    if (const u32 number = thread_index(); number < chain_count) {
        const TreePlace place(number / CHAINS, 0, LAYERS);
        const Item item(items, place.item);
        const u32 chain = number % CHAINS, digit = wots_digit(place.message(messages), chain);
        const Node value = wots_from_secret(item.suite(), item.secret_seed(), item.key(place.layer), chain, digit);
        store(result_of(results, place.item).wots(place.layer) + chain, value);
    }
    receipt.sign();
}
