// `calls` Keccak-f[1600] permutations a thread. The output keeps them alive.
#include "primitive/keccak.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn keccak_rate(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    var state: KeccakState;
    #for i in 0..25
        state[i] = join_words(number * (0x1e3779b9 + i), number * 25 + i);
    #endfor
    for (var call = 0u; call < calls; call++) {
        state = keccak_permute(state);
    }
    output[number] = low_word(state[0]);
    count_finished_block(thread);
}
