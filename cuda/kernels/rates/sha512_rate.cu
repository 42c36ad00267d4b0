// `calls` SHA-512 compressions a thread, in which the state and every word change. The output keeps them alive.
#include "primitive/sha512.cuh"

KERNEL sha512_rate(CompletionCounter counter, u32* output, u32 calls) {
    u64 state[8];
    UNROLL for (int i = 0; i < 8; i++) state[i] = (thread_index() * 8 + i) * 0x9e3779b97f4a7c15ull;
    ROLLED for (u32 call = 0; call < calls; call++) {
        u32 block[32];
        UNROLL for (int i = 0; i < 32; i++) block[i] = (i + i / 16) % 2 ? u32(state[i / 2 % 8]) : high_word(state[i / 2 % 8]);
        sha512_compress(state, block);
    }
    output[thread_index()] = u32(state[0]);
    counter.count_block();
}
