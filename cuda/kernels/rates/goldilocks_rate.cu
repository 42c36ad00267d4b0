// `calls` Goldilocks multiplications a thread. The output keeps them alive.
#include "primitive/goldilocks.cuh"

KERNEL goldilocks_rate(CompletionCounter counter, u32* output, u32 calls) {
    u64 x[8];
    UNROLL for (int i = 0; i < 8; i++) x[i] = (thread_index() * 8 + i + 1) * 0x9e3779b97f4a7c15ull;
    ROLLED for (u32 call = 0; call < calls; call += 32) {
        UNROLL for (int i = 0; i < 32; i++) x[i % 8] = multiply(x[i % 8], x[(i + 3) % 8]);
    }
    UNROLL for (int i = 1; i < 8; i++) x[0] ^= x[i];
    output[thread_index()] = u32(x[0] ^ x[0] >> 32);
    counter.count_block();
}
