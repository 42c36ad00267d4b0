// Changes one bit of a buffer, so that the conformance suite can have a fault happen on the device.
#include "platform.wgsl"

@group(1) @binding(0) var<storage, read_write> words: array<u32>;
@group(1) @binding(1) var<uniform> at: u32;

@compute @workgroup_size(THREADS)
fn flip_bit(thread: Thread, grid: Grid) {
    if thread_index(thread, grid) == 0 {
        words[at] ^= 1u;
    }
    count_finished_block(thread);
}
