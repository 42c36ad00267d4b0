// `calls` ChaCha20 blocks a thread. The output keeps them alive.
#include "primitive/chacha20.cuh"

KERNEL chacha20_rate(CompletionCounter counter, u32* output, u32 calls) {
    u32 key[8], block[16];
    UNROLL for (int i = 0; i < 8; i++) key[i] = thread_index() * 8 + i;
    ROLLED for (u32 call = 0; call < calls; call++) {
        chacha20_block(key, block);
        UNROLL for (int i = 0; i < 8; i++) key[i] = block[i] + block[8 + i];
    }
    output[thread_index()] = key[0];
    counter.count_block();
}
