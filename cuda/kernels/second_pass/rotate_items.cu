// Readies a second pass: copies the items, from word `shift` on and round again, and zeroes its results.
#include "platform.cuh"

KERNEL rotate_items(CompletionCounter counter, const u32* __restrict__ items, u32* __restrict__ rotated,
                    u32* __restrict__ results, u32 item_words, u32 rotated_words, u32 shift, u32 result_words) {
    UNROLL for (u32 step = 0; step < WORDS_A_THREAD; step++) {
        const u32 at = (blockIdx.x * WORDS_A_THREAD + step) * THREADS + threadIdx.x, from = at + shift;
        if (at < rotated_words) rotated[at] = items[from < item_words ? from : from - item_words];
        if (at < result_words) results[at] = 0;
    }
    counter.count_block();
}
