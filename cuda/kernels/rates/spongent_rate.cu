// `calls` Spongent permutations a thread, 32 at a time. The output keeps them alive.
#include "primitive/spongent.cuh"

KERNEL spongent_rate(CompletionCounter counter, u32* output, u32 calls) {
    u32 state[136];
    UNROLL for (int i = 0; i < 136; i++) state[i] = (thread_index() * 136 + i) * 0x9e3779b9;
    ROLLED for (u32 call = 0; call < calls; call += 32) spongent_permute(state);
    output[thread_index()] = state[0];
    counter.count_block();
}
