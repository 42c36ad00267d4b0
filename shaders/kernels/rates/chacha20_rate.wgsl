// `calls` ChaCha20 blocks a thread. The output keeps them alive.
#include "primitive/chacha20.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn chacha20_rate(thread: Thread, grid: Grid) {
    var low = thread_index(thread, grid) * 8 + vec4u(0, 1, 2, 3);
    var high = low + 4;
    for (var call = 0u; call < calls; call++) {
        let block = chacha20_block(low, high);
        low = block[0] + block[2];
        high = block[1] + block[3];
    }
    output[thread_index(thread, grid)] = low.x;
    count_finished_block(thread);
}
