// `calls` permutations a thread. The output keeps them alive.
#include "primitive/poseidon2_31.wgsl"

alias State = array<Element, WIDTH>;

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn poseidon2_31_rate(thread: Thread, grid: Grid) {
    var state: State;
    #for i in 0..WIDTH
        state[i] = thread_index(thread, grid) + i;
    #endfor
    for (var call = 0u; call < calls; call++) {
        state = permuted(state);
    }
    output[thread_index(thread, grid)] = state[0];
    count_finished_block(thread);
}
