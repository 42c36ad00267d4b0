// `calls` BLAKE3 compressions a thread. The output keeps them alive.
#include "primitive/blake3.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn blake3_rate(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    let odd = vec4u(1, 3, 5, 7);
    let block = Blake3Block(number * odd, number * (odd + 8), number * (odd + 16), number * (odd + 24));
    var value = BLAKE3_INITIAL;
    for (var call = 0u; call < calls; call++) {
        value = blake3_compress(value, block, vec4u(number, 0, 64, call));
    }
    output[number] = value[0].x;
    count_finished_block(thread);
}
