// The rest of algorithm 11, a thread to a signature: from the chain ends that wots_finish left to the tree's root.
#include "shape/climb.wgsl"
#include "slh_dsa/root.wgsl"
#include "slh_dsa/suite/blocks.wgsl"

struct Arguments {
    item_count: u32,
    layer: u32,
}

@group(1) @binding(1) var<storage> ends: array<Node>;
@group(1) @binding(2) var<storage, read_write> messages: array<Node>;
@group(1) @binding(3) var<storage, read_write> results: array<Node>;
@group(1) @binding(4) var<uniform> arguments: Arguments;

alias Source = u32;

fn source_node(item: Source, chain: u32) -> Node { return reorder(ends[item * CHAINS + chain]); }

struct Path {
    suite: Suite,
    key: KeyAddress,
    item: u32,
}

fn path_sibling(path: Path, level: u32) -> Node { return signature_node(path.item, xmss_path_at(path.key.layer) + level); }

fn path_node(path: Path, level: u32, index: u32, left: Node, right: Node) -> Node {
    return suite_h(path.suite, xmss_node(path.key, level, index), left, right);
}

@compute @workgroup_size(THREADS)
fn xmss_climb(thread: Thread, grid: Grid) {
    let item = thread_index(thread, grid);
    if item < arguments.item_count {
        let path = Path(suite_of(item), key_of(item, arguments.layer), item);
        let leaf = suite_t(path.suite, wots_pk(path.key), CHAINS, item);
        store_root(TreePlace(item, arguments.layer), climb(path, leaf, path.key.key_pair, XMSS_HEIGHT));
    }
    count_finished_block(thread);
}
