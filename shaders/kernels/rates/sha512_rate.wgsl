// `calls` SHA-512 compressions a thread, in which the state and every word change. The output keeps them alive.
#include "primitive/sha512.wgsl"

@group(1) @binding(0) var<storage, read_write> output: array<u32>;
@group(1) @binding(1) var<uniform> calls: u32;

@compute @workgroup_size(THREADS)
fn sha512_rate(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    var state: Sha512State;
    #for i in 0..8
        state[i] = join_words(number * (0x1e3779b9 + i), number * 8 + i);
    #endfor
    for (var call = 0u; call < calls; call++) {
        var block: array<u32, 32>;
        #for i in 0..32
            block[i] = select(high_word(state[i / 2 % 8]), low_word(state[i / 2 % 8]), (i + i / 16) % 2 == 1);
        #endfor
        state = sha512_compress(state, block);
    }
    output[number] = low_word(state[0]);
    count_finished_block(thread);
}
