// `calls` Spongent permutations a thread, 32 at a time. The output keeps them alive.
#include "primitive/spongent.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn spongent_rate(thread: Thread, grid: Grid) {
    var state: SpongentState;
    #for i in 0..136
        state[i] = (thread_index(thread, grid) * 136 + i) * 0x9e3779b9;
    #endfor
    for (var call = 0u; call < calls; call += 32) {
        state = spongent_permute(state);
    }
    output[thread_index(thread, grid)] = state[0];
    count_finished_block(thread);
}
