// The first half of algorithm 6, a thread to a chain: for batches too small to fill the device with leaves.
#include "slh_dsa/wots.wgsl"

@group(1) @binding(1) var<storage, read_write> ends: array<Node>;
@group(1) @binding(2) var<uniform> arguments: LayerArguments;

@compute @workgroup_size(THREADS)
fn wots_chains(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let leaf = number / CHAINS;
        let place = tree_place(leaf / XMSS_LEAVES, arguments);
        let key = leaf_key(key_of(place.item, place.layer), leaf);
        let walk = wots_from_secret(suite_of(place.item), secret_seed_of(place.item), key, number % CHAINS, CHAIN_END, 0);
        ends[number] = reorder(walk.end);
    }
    count_finished_block(thread);
}
