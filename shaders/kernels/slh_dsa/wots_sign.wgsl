// Algorithm 7 for every layer, a thread to a chain: for when the trees were built before their messages were known.
#include "slh_dsa/wots.wgsl"

@group(1) @binding(1) var<storage> messages: array<Node>;
@group(1) @binding(2) var<storage, read_write> results: array<Node>;
@group(1) @binding(3) var<uniform> chain_count: u32;

@compute @workgroup_size(THREADS)
fn wots_sign(thread: Thread) {
    let number = thread_index(thread);
    if number < chain_count {
        let place = tree_place(number / CHAINS, LayerArguments(chain_count, 0, LAYERS));
        let chain = number % CHAINS;
        let digit = wots_digit(messages[message_at(place)], chain);
        let key = key_of(place.item, place.layer);
        let walk = wots_from_secret(suite_of(place.item), secret_seed_of(place.item), key, chain, digit, 0);
        results[result_of(place.item) + wots_at(place.layer) + chain] = reorder(walk.end);
    }
    sign_receipt(thread);
}
