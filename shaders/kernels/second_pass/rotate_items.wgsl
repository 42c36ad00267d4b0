// Readies a second pass: copies the items, from word `shift` on and round again, and zeroes its results.
#include "platform.wgsl"

struct Arguments {
    item_words: u32,
    rotated_words: u32,
    shift: u32,
    result_words: u32,
}

@group(1) @binding(0) var<storage> items: array<u32>;
@group(1) @binding(1) var<storage, read_write> rotated: array<u32>;
@group(1) @binding(2) var<storage, read_write> results: array<u32>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

@compute @workgroup_size(THREADS)
fn rotate_items(thread: Thread, grid: Grid) {
    for (var turn = 0u; turn < WORDS_A_THREAD; turn++) {
        let at = (grid.block.x * WORDS_A_THREAD + turn) * THREADS + thread.in_block;
        let source = at + arguments.shift;
        if at < arguments.rotated_words {
            rotated[at] = items[select(source - arguments.item_words, source, source < arguments.item_words)];
        }
        if at < arguments.result_words {
            results[at] = 0u;
        }
    }
    count_finished_block(thread);
}
