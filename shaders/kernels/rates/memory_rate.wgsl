// Copies the first half of a buffer to the second, sixteen bytes a thread.
#include "platform.wgsl"

@group(1) @binding(0) var<storage, read_write> buffer: array<vec4u>;
@group(1) @binding(1) var<uniform> half: u32;

@compute @workgroup_size(THREADS)
fn memory_rate(thread: Thread, block: Block) {
    buffer[half + thread_index(thread, block)] = buffer[thread_index(thread, block)];
    sign_receipt(thread);
}
