// The chains of algorithm 8, in one layer. A block has SLOTS signatures, and shares out their chains.
//
// A warp takes as long as its longest chain, and half of its steps would be idle. So SORT first orders the
// block's chains by digit, and each warp gets chains of nearly one length.
#include "slh_dsa/wots.wgsl"

struct Arguments {
    item_count: u32,
    layer: u32,
}

@group(1) @binding(1) var<storage> messages: array<Node>;
@group(1) @binding(2) var<storage, read_write> ends: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

fn digit_of(first_item: u32, task: u32) -> u32 {
    return wots_digit(messages[message_at(TreePlace(first_item + task / CHAINS, arguments.layer))], task % CHAINS);
}

#if SORT
var<workgroup> counts: array<atomic<u32>, W>;  // the chains with each digit
var<workgroup> placed: array<atomic<u32>, W>;  // how many of those are in `order` so far
var<workgroup> order: array<u32, SLOTS * CHAINS>;

// Every thread of the block calls this. Afterwards `order` lists 0 to tasks - 1 by ascending digit.
fn sort_by_digit(thread: Thread, first_item: u32, tasks: u32) {
    if thread.in_block < W {
        atomicStore(&counts[thread.in_block], 0u);
        atomicStore(&placed[thread.in_block], 0u);
    }
    workgroupBarrier();
    for (var task = thread.in_block; task < tasks; task += THREADS) {
        atomicAdd(&counts[digit_of(first_item, task)], 1u);
    }
    workgroupBarrier();
    for (var task = thread.in_block; task < tasks; task += THREADS) {
        let digit = digit_of(first_item, task);
        var position = atomicAdd(&placed[digit], 1u);
        #for lower in 0..CHAIN_END
            position += select(0, atomicLoad(&counts[lower]), lower < digit);
        #endfor
        order[position] = task;
    }
    workgroupBarrier();
}
#endif

@compute @workgroup_size(THREADS)
fn wots_finish(thread: Thread, grid: Grid) {
    let first_item = grid.block.x * SLOTS;
    let tasks = min(arguments.item_count - first_item, SLOTS) * CHAINS;
    #if SORT
    sort_by_digit(thread, first_item, tasks);
    #endif

    for (var number = thread.in_block; number < tasks; number += THREADS) {
        #if SORT
        let task = order[number];
        #else
        let task = number;
        #endif
        let item = first_item + task / CHAINS;
        let chain = chain_at(suite_of(item), wots_hash(key_of(item, arguments.layer), task % CHAINS));
        let value = signature_node(item, wots_at(arguments.layer) + task % CHAINS);
        ends[first_item * CHAINS + task] = reorder(walk_chain(chain, value, digit_of(first_item, task), CHAIN_END, 0).end);
    }
    count_finished_block(thread);
}
