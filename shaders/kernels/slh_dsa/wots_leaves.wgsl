// Algorithm 6, a thread to a leaf. With SIGNING, the leaf that signs also writes out the chain values that it
// passes on the way, which is algorithm 7.
#include "slh_dsa/suite/blocks.wgsl"
#include "slh_dsa/wots.wgsl"

@group(1) @binding(1) var<storage> messages: array<Node>;
@group(1) @binding(2) var<storage, read_write> leaves: array<Node>;
@group(1) @binding(3) var<storage, read_write> results: array<Node>;
@group(1) @binding(4) var<uniform> arguments: LayerArguments;

struct Source {
    suite: Suite,
    secret_seed: Node,
    key: KeyAddress,
    place: TreePlace,
    signs: bool,
}

fn source_node(leaf: Source, chain: u32) -> Node {
    var digit = 0u;
    if leaf.signs {
        digit = wots_digit(messages[message_at(leaf.place)], chain);
    }
    let walk = wots_from_secret(leaf.suite, leaf.secret_seed, leaf.key, chain, CHAIN_END, digit);
    if leaf.signs {
        results[result_of(leaf.place.item) + wots_at(leaf.place.layer) + chain] = reorder(walk.captured);
    }
    return walk.end;
}

@compute @workgroup_size(THREADS)
fn wots_leaves(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let place = tree_place(number / XMSS_LEAVES, arguments);
        let signer = key_of(place.item, place.layer);
        let key = leaf_key(signer, number);
        let signs = SIGNING == 1 && key.key_pair == signer.key_pair;
        let leaf = Source(suite_of(place.item), secret_seed_of(place.item), key, place, signs);
        leaves[number] = reorder(suite_t(leaf.suite, wots_pk(key), CHAINS, leaf));
    }
    count_finished_block(thread);
}
