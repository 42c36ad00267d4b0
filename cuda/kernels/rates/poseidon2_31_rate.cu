// `calls` permutations a thread. The output keeps them alive.
#include "primitive/poseidon2_31.cuh"

KERNEL poseidon2_31_rate(CompletionCounter counter, u32* output, u32 calls) {
    u32 state[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) state[i] = thread_index() + i;
    ROLLED for (u32 call = 0; call < calls; call++) permute(state);
    output[thread_index()] = state[0];
    counter.count_block();
}
