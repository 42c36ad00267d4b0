// A thread to each chain of many one-time keys. `walk` says how far: see Walk in plans.rs.
#include "shape/chain.wgsl"
#include "shape/winternitz.wgsl"
#include "stateful/suite.wgsl"

struct Arguments {
    count: u32,
    chains: u32,
    digit_bits: u32,
    item_words: u32,
    layer_at: u32,
    walk: u32,
}

// Above the lowest layer of XMSS^MT, the digests.
@group(1) @binding(1) var<storage> roots: array<Node>;
@group(1) @binding(2) var<storage, read_write> ends: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

// A step of XMSS is too much code for the instruction cache. So every thread passes all `end` positions with the others.
fn walk_in_step(chain: Chain, start: Node, first: u32, last: u32, end: u32) -> Node {
    var value = start;
    for (var position = 0u; position < end; position++) {
        keep_in_step();
        if position >= first && position < last {
            value = chain_step(chain, position, value);
        }
    }
    return value;
}

@compute @workgroup_size(THREADS)
fn walk_chains(thread: Thread, grid: Grid) {
    // Spare threads walk the last chain too, since they must come to the barriers.
    let number = min(thread_index(thread, grid), arguments.count - 1);
    let key = number / arguments.chains;
    let chain = number % arguments.chains;
    let levels = select(0, SUBTREE_HEIGHT, arguments.walk == WHOLE);
    let row = (key >> levels) * arguments.item_words + arguments.layer_at;
    let suite = suite_of(row);
    let leaf = row_word(row, LEAF_AT) + key % (1u << levels);

    let end = SECRET_STEPS + (1u << arguments.digit_bits) - 1;
    var first = 0u;
    var last = end;
    if arguments.walk != WHOLE {
        var signed = reorder(row_node(row, DIGEST_AT));
        if arguments.layer_at > 0 {
            signed = roots[key];
        }
        last = SECRET_STEPS + winternitz_digit(signed, chain, arguments.chains, arguments.digit_bits);
    }
    var value: Node;
    if arguments.walk == FROM_DIGIT {
        value = row_node(row, PART_AT + chain * NODE_WORDS);
        first = last;
        last = end;
    } else {
        value = chain_start(suite, leaf, chain);
    }
    #if LMS
    value = walk_chain(Chain(suite, leaf, chain), value, first, last, 0).end;
    #else
    value = walk_in_step(Chain(suite, leaf, chain), value, first, last, end);
    #endif
    if number == thread_index(thread, grid) {
        ends[number] = reorder(value);
    }
    count_finished_block(thread);
}
