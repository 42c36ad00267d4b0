// Copies the first half of a buffer to the second, sixteen bytes a thread.
#include "platform.cuh"

struct alignas(16) Quad {
    u32 words[4];
};

KERNEL memory_rate(CompletionCounter counter, Quad* buffer, u32 half) {
    buffer[half + thread_index()] = buffer[thread_index()];
    counter.count_block();
}
