// The field's operations on pairs of any two 64-bit numbers, for the conformance suite.
#include "primitive/goldilocks.cuh"

KERNEL goldilocks_check(CompletionCounter counter, const u64* pairs, u64* results, u32 count) {
    const u32 number = thread_index();
    if (number < count) {
        const u64 a = pairs[2 * number], b = pairs[2 * number + 1];
        const Limbs largest = split(a) * 450, smallest = Limbs{} - split(b) * 450;
        const u64 all[] = {a,
                           total({Sum{a, 0}, Sum{b, 0}}),
                           multiply(a, b),
                           joined(split(power7(a)), 0),
                           root7(Elements<1>{a}).each[0],
                           joined(largest, b),
                           joined(smallest, a),
                           joined(carried(largest) + carried(smallest), 0),
                           joined(halved(largest, 3), 0),
                           joined(halved(smallest, 1), 0)};
        UNROLL for (int i = 0; i < 10; i++) results[10 * number + i] = canonical(all[i]);
    }
    counter.count_block();
}
