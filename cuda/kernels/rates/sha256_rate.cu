// `calls` SHA-256 compressions a thread, in which the state and every word change. The output keeps them alive.
#include "primitive/sha256.cuh"

KERNEL sha256_rate(CompletionCounter counter, u32* output, u32 calls) {
    u32 state[8], block[16];
    UNROLL for (int i = 0; i < 16; i++) state[i % 8] = block[i] = thread_index() * 16 + i;
    ROLLED for (u32 call = 0; call < calls; call++) {
        u32 next[8];
        Sha256<0, 15>(state, block).compress(block, next);
        UNROLL for (int i = 0; i < 8; i++) block[i + 8] = block[i], block[i] = state[i], state[i] = next[i];
    }
    output[thread_index()] = state[0];
    counter.count_block();
}
