// `calls` BLAKE3 compressions a thread. The output keeps them alive.
#include "primitive/blake3.cuh"

KERNEL blake3_rate(CompletionCounter counter, u32* output, u32 calls) {
    u32 block[16];
    UNROLL for (int i = 0; i < 16; i++) block[i] = thread_index() * (2 * i + 1);
    ChainingValue value;
    ROLLED for (u32 call = 0; call < calls; call++) blake3_compress(value, block, thread_index(), 0, 64, call);
    output[thread_index()] = value.words[0];
    counter.count_block();
}
