// The second half of algorithm 6, a thread to a leaf: from the chain ends that wots_chains left.
#include "slh_dsa/layout.wgsl"
#include "slh_dsa/suite/blocks.wgsl"

@group(1) @binding(1) var<storage> ends: array<Node>;
@group(1) @binding(2) var<storage, read_write> leaves: array<Node>;
@group(1) @binding(3) var<uniform> arguments: LayerArguments;

alias Source = u32;

fn source_node(leaf: Source, chain: u32) -> Node { return reorder(ends[leaf * CHAINS + chain]); }

@compute @workgroup_size(THREADS)
fn wots_public(thread: Thread, grid: Grid) {
    let leaf = thread_index(thread, grid);
    if leaf < arguments.count {
        let place = tree_place(leaf / XMSS_LEAVES, arguments);
        let key = leaf_key(key_of(place.item, place.layer), leaf);
        leaves[leaf] = reorder(suite_t(suite_of(place.item), wots_pk(key), CHAINS, leaf));
    }
    count_finished_block(thread);
}
