// `calls` Keccak-f[1600] permutations a thread. The output keeps them alive.
#include "primitive/keccak.cuh"

KERNEL keccak_rate(CompletionCounter counter, u32* output, u32 calls) {
    u64 state[25];
    UNROLL for (int i = 0; i < 25; i++) state[i] = (thread_index() * 25 + i) * 0x9e3779b97f4a7c15ull;
    ROLLED for (u32 call = 0; call < calls; call++) {
        UNROLL_BY(KECCAK_UNROLL) for (int round = 0; round < 24; round++) keccak_round<false>(state, round);
    }
    output[thread_index()] = u32(state[0]);
    counter.count_block();
}
