// `calls` steps of one WOTS+ chain a thread: words 0 to 4 and the padding are fixed. The output keeps them alive.
#include "primitive/sha256.cuh"

KERNEL sha256_step_rate(CompletionCounter counter, u32* output, u32 calls) {
    u32 midstate[8], value[8], block[16] = {};
    UNROLL for (int i = 0; i < 8; i++) midstate[i] = thread_index() * calls * (0x9e3779b9 * (i + 1)), value[i] = thread_index() + i;
    UNROLL for (int i = 0; i < 5; i++) block[i] = thread_index() * (2 * i + 3);
    block[15] = 8 * (64 + 22 + 4 * NODE_WORDS);

    const Sha256<5, 5 + NODE_WORDS> hoisted(midstate, block);
    ROLLED for (u32 call = 0; call < calls; call++) {
        UNROLL for (int i = 0; i < NODE_WORDS; i++) block[5 + i] = funnel_right(i ? value[i - 1] : call, value[i], 16);
        block[5 + NODE_WORDS] = value[NODE_WORDS - 1] * 0x10000 + 0x8000;
        hoisted.compress(block, value);
    }
    output[thread_index()] = value[0];
    counter.count_block();
}
