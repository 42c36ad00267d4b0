// One level of many heaps of `height`, `depth` levels below their roots, a thread to a node.
//
// If the level `has_rows`, each node's place holds the digest of a row, which is then hashed with it.
#include "merkle/suite.wgsl"

struct Arguments {
    count: u32,
    depth: u32,
    height: u32,
    has_rows: u32,
}

// The suite's `rows` are not read here, which leaves their binding free.
@group(1) @binding(0) var<storage, read_write> heaps: array<Node>;
@group(1) @binding(1) var<storage, read_write> roots: array<Node>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

@compute @workgroup_size(THREADS)
fn join_level(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let depth = arguments.depth;
        let heap = (number >> depth) << (arguments.height + 1);
        let slot = (1u << depth) | (number & ((1u << depth) - 1));
        let left = heaps[heap + 2 * slot];
        var is_poisoned = is_poison(left);
        var value = from_memory(left);
        for (var step = 0u; step <= arguments.has_rows; step++) {
            let right = heaps[heap + select(slot, 2 * slot + 1, step == 0)];
            is_poisoned |= is_poison(right);
            value = suite_node(value, from_memory(right));
        }
        value = select_node(is_poisoned, poison(), to_memory(value));
        heaps[heap + slot] = value;
        if depth == 0 {
            roots[number] = value;
        }
    }
    count_finished_block(thread);
}
