// A field suite's whole permutation, for the conformance suite.
#include "merkle/suite.wgsl"

@group(1) @binding(1) var<storage, read_write> results: array<Element>;
@group(1) @binding(2) var<uniform> count: u32;

@compute @workgroup_size(THREADS)
fn permutation_check(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < count {
        var state: State;
        #for i in 0..WIDTH
            state[i] = imported(read_element(0, WIDTH * number + i));
        #endfor
        state = permuted(state);
        #for i in 0..WIDTH
            results[WIDTH * number + i] = exported(canonical(state[i]));
        #endfor
    }
    count_finished_block(thread);
}
