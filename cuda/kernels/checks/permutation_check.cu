// A field suite's whole permutation, for the conformance suite.
#include "merkle/suite.cuh"

KERNEL permutation_check(CompletionCounter counter, const State* states, State* results, u32 count) {
    const u32 number = thread_index();
    if (number < count) {
        State state;
        UNROLL for (int i = 0; i < WIDTH; i++) state.each[i] = imported(states[number].each[i]);
        state = permuted(state);
        UNROLL for (int i = 0; i < WIDTH; i++) results[number].each[i] = exported(canonical(state.each[i]));
    }
    counter.count_block();
}
