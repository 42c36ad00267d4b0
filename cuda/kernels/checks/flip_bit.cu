// Changes one bit of a buffer, so that the conformance suite can have a fault happen on the device.
#include "platform.cuh"

KERNEL flip_bit(CompletionCounter counter, u32* words, u32 at) {
    if (thread_index() == 0) words[at] ^= 1;
    counter.count_block();
}
