// Algorithm 7, a thread to a chain: for trees that were built before their messages were known.
#include "slh_dsa/wots.wgsl"

@group(1) @binding(1) var<storage> messages: array<Node>;
@group(1) @binding(2) var<storage, read_write> results: array<Node>;
@group(1) @binding(3) var<uniform> arguments: LayerArguments;

@compute @workgroup_size(THREADS)
fn wots_sign(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let place = tree_place(number / CHAINS, arguments);
        let chain = number % CHAINS;
        let digit = wots_digit(messages[message_at(place)], chain);
        let key = key_of(place.item, place.layer);
        let walk = wots_from_secret(suite_of(place.item), secret_seed_of(place.item), key, chain, digit, 0);
        let signature = select(wots_at(place.layer), ROOT_SIGNATURE_AT, CACHING == 1);
        results[result_of(place.item) + signature + chain] = reorder(walk.end);
    }
    count_finished_block(thread);
}
