// From the heaps of subtrees of `height`: each wanted leaf's digest, and its siblings.
#include "shape/node.wgsl"

struct Arguments {
    count: u32,
    height: u32,
}

@group(1) @binding(0) var<storage> leaves: array<u32>;
@group(1) @binding(1) var<storage> heaps: array<Node>;
@group(1) @binding(2) var<storage, read_write> paths: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

@compute @workgroup_size(THREADS)
fn gather_paths(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let height = arguments.height;
        let heap = (leaves[number] >> height) << (height + 1);
        let slot = (1u << height) | (leaves[number] & ((1u << height) - 1));
        let path = number * (1 + height);
        paths[path] = heaps[heap + slot];
        for (var level = 0u; level < height; level++) {
            paths[path + 1 + level] = heaps[heap + ((slot >> level) ^ 1)];
        }
    }
    count_finished_block(thread);
}
