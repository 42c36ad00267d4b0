// Sets DIFFERS unless the second pass gave the first's results, from word `shift` on and round again.
#include "platform.wgsl"

struct Arguments {
    first_words: u32,
    second_words: u32,
    shift: u32,
}

@group(1) @binding(0) var<storage> first: array<u32>;
@group(1) @binding(1) var<storage> second: array<u32>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

@compute @workgroup_size(THREADS)
fn compare_results(thread: Thread, grid: Grid) {
    var difference = 0u;
    for (var turn = 0u; turn < WORDS_A_THREAD; turn++) {
        let at = (grid.block.x * WORDS_A_THREAD + turn) * THREADS + thread.in_block;
        let source = at + arguments.shift;
        if at < arguments.second_words {
            difference |= second[at] ^ first[select(source - arguments.first_words, source, source < arguments.first_words)];
        }
    }
    if difference != 0 {
        atomicOr(&counters[launch_number], DIFFERS);
    }
    count_finished_block(thread);
}
