// The field's operations on pairs of elements as they are in registers, for the conformance suite.
#include "primitive/poseidon2_31.cuh"

KERNEL monty31_check(CompletionCounter counter, const u32* pairs, u32* results, u32 count) {
    const u32 number = thread_index();
    if (number < count) {
        const u32 a = pairs[2 * number], b = pairs[2 * number + 1];
        const u32 all[] = {imported(a),
                           exported(a),
                           add(a, b),
                           subtract(a, b),
                           raised(multiply(a, b)),
                           s_box(a, b - FIELD_P),
                           plus_multiple(a, b, 4, 0),
                           plus_multiple(a, b, -3, 0),
                           plus_multiple(a, b, 1, 1),
                           plus_multiple(a, b, -1, 24)};
        UNROLL for (int i = 0; i < 10; i++) results[10 * number + i] = all[i];
    }
    counter.count_block();
}
