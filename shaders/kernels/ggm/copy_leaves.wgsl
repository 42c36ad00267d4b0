// `count` device-resident leaves, from leaf `first` on.
#include "shape/node.wgsl"

struct Arguments {
    first: u32,
    count: u32,
}

@group(1) @binding(0) var<storage> resident: array<Node>;
@group(1) @binding(1) var<storage, read_write> copies: array<Node>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

@compute @workgroup_size(THREADS)
fn copy_leaves(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        copies[number] = resident[arguments.first + number];
    }
    count_finished_block(thread);
}
