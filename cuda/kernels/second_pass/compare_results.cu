// Sets DIFFERS unless the second pass gave the first's results, from word `shift` on and round again.
#include "platform.cuh"

KERNEL compare_results(CompletionCounter counter, const u32* first, const u32* second,
                       u32 first_words, u32 second_words, u32 shift) {
    u32 difference = 0;
    UNROLL for (u32 step = 0; step < WORDS_A_THREAD; step++) {
        const u32 at = (blockIdx.x * WORDS_A_THREAD + step) * THREADS + threadIdx.x, from = at + shift;
        if (at < second_words) difference |= second[at] ^ first[from < first_words ? from : from - first_words];
    }
    if (difference != 0) atomicOr(counter.finished_blocks, DIFFERS);
    counter.count_block();
}
