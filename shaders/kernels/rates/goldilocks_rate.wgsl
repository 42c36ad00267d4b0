// `calls` Goldilocks multiplications a thread. The output keeps them alive.
#include "primitive/goldilocks.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn goldilocks_rate(thread: Thread, grid: Grid) {
    var x: array<Element, 8>;
    #for i in 0..8
        x[i] = (thread_index(thread, grid) * 8 + i + 1) * Element(0x7f4a7c15, 0x9e3779b9);
    #endfor
    for (var call = 0u; call < calls; call += 32) {
        #for i in 0..32
            x[i % 8] = multiply(x[i % 8], x[(i + 3) % 8]);
        #endfor
    }
    var all = Element();
    #for i in 0..8
        all ^= x[i];
    #endfor
    output[thread_index(thread, grid)] = all.x;
    count_finished_block(thread);
}
