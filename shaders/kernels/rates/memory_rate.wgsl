// Copies the first half of a buffer to the second, sixteen bytes a thread.
#include "platform.wgsl"

@group(1) @binding(0) var<storage, read_write> buffer: array<vec4u>;
@group(1) @binding(1) var<uniform> half: u32;

@compute @workgroup_size(THREADS)
fn memory_rate(thread: Thread) {
    buffer[half + thread_index(thread)] = buffer[thread_index(thread)];
    sign_receipt(thread);
}
