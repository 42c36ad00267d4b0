// `calls` hashes of 64 bytes a thread. The output keeps them alive.
#define BITCOIN 0
#define RFC6962 0
#define HASHES_LEAVES 0
#include "merkle/suite/sha256.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn sha256_node_rate(thread: Thread, grid: Grid) {
    var left: Node;
    var right: Node;
    #for i in 0..8
        left[i] = thread_index(thread, grid) * 8 + i;
        right[i] = ~left[i];
    #endfor
    for (var call = 0u; call < calls; call++) {
        let parent = suite_node(left, right);
        right = left;
        left = parent;
    }
    output[thread_index(thread, grid)] = left[0];
    count_finished_block(thread);
}
