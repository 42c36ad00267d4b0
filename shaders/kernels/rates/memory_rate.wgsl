// Copies the first half of a buffer to the second, sixteen bytes a thread.
#include "platform.wgsl"

@group(1) @binding(0) var<storage, read_write> buffer: array<vec4u>;
@group(1) @binding(1) var<uniform> half: u32;

@compute @workgroup_size(THREADS)
fn memory_rate(thread: Thread, grid: Grid) {
    buffer[half + thread_index(thread, grid)] = buffer[thread_index(thread, grid)];
    count_finished_block(thread);
}
