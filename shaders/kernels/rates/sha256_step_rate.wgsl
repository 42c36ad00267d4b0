// `calls` steps of one WOTS+ chain a thread: words 0 to 4 and the padding are fixed. The output keeps them alive.
#include "primitive/bits.wgsl"
#include "primitive/sha256.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn sha256_step_rate(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    var midstate: Sha256State;
    var value: Sha256State;
    #for i in 0..8
        midstate[i] = number * calls * (0x1e3779b9 + i);
        value[i] = number + i;
    #endfor
    let begun = sha256_begin(midstate, Sha256Head(3 * number, 5 * number, 7 * number, 9 * number, 11 * number));
    for (var call = 0u; call < calls; call++) {
        var block = Sha256Block();
        var previous = call;
        #for i in 0..NODE_WORDS
            block[5 + i] = funnel_right(previous, value[i], 16);
            previous = value[i];
        #endfor
        block[5 + NODE_WORDS] = (previous << 16) | 0x8000;
        block[15] = 8 * (64 + 22 + 4 * NODE_WORDS);
        value = sha256_finish(begun, block);
    }
    output[number] = value[0];
    count_finished_block(thread);
}
