// The field's operations on pairs of elements as they are in registers, for the conformance suite.
#include "primitive/poseidon2_31.wgsl"

alias State = array<Element, WIDTH>;

@group(1) @binding(0) var<storage> pairs: array<vec2u>;
@group(1) @binding(1) var<storage, read_write> results: array<u32>;
@group(1) @binding(2) var<uniform> count: u32;

@compute @workgroup_size(THREADS)
fn monty31_check(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < count {
        let a = pairs[number].x;
        let b = pairs[number].y;
        let each = array(
            imported(a),
            exported(a),
            add(a, b),
            subtract(a, b),
            multiply(a, b),
            s_box(a, b - MODULUS),
            plus_multiple(a, b, 4, 0),
            plus_multiple(a, b, -3, 0),
            plus_multiple(a, b, 1, 1),
            plus_multiple(a, b, -1, 24),
        );
        #for i in 0..10
            results[10 * number + i] = each[i];
        #endfor
    }
    count_finished_block(thread);
}
