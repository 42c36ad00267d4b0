// The field's operations on pairs of any two 64-bit numbers, for the conformance suite.
#include "primitive/goldilocks.wgsl"

@group(1) @binding(0) var<storage> pairs: array<Element>;
@group(1) @binding(1) var<storage, read_write> results: array<Element>;
@group(1) @binding(2) var<uniform> count: u32;

@compute @workgroup_size(THREADS)
fn goldilocks_check(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < count {
        let a = pairs[2 * number];
        let b = pairs[2 * number + 1];
        let largest = split(a) * 450;
        let smallest = -split(b) * 450;
        let each = array(
            a,
            add(a, b),
            multiply(a, b),
            power7(a),
            root7(Elements(a, a, a))[0],
            joined(largest, b),
            joined(smallest, a),
            joined(carried(largest) + carried(smallest), Element()),
            joined(halved(largest, 3), Element()),
            joined(halved(smallest, 1), Element()),
        );
        #for i in 0..10
            results[10 * number + i] = canonical(each[i]);
        #endfor
    }
    count_finished_block(thread);
}
