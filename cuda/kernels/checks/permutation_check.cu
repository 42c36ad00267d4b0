// A field suite's whole permutation of any 64-bit numbers, for the conformance suite.
#include "merkle/suite.cuh"

KERNEL permutation_check(CompletionCounter counter, const State* states, State* results, u32 count) {
    const u32 number = thread_index();
    if (number < count) {
        const State state = permuted(states[number]);
        UNROLL for (int i = 0; i < WIDTH; i++) results[number].each[i] = canonical(state.each[i]);
    }
    counter.count_block();
}
