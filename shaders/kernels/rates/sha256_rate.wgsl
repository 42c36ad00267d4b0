// `calls` SHA-256 compressions a thread, in which the state and every word change. The output keeps them alive.
#include "platform.wgsl"
#include "primitive/sha256.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn sha256_rate(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    var state: Sha256State;
    var block: array<u32, 16>;
    #for i in 0..16
        block[i] = number * 16 + i;
        state[i % 8] = block[i];
    #endfor
    for (var call = 0u; call < calls; call++) {
        let next = sha256_compress(state, block);
        #for i in 0..8
            block[i + 8] = block[i];
            block[i] = state[i];
        #endfor
        state = next;
    }
    output[number] = state[0];
    count_finished_block(thread);
}
