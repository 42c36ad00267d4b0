// Leaves and nodes of the Goldilocks trees. A node's elements are canonical.
#pragma once
#include "shape/node.cuh"
#include PERMUTATION

constexpr bool SUITE_IS_LONG = false;
constexpr int DIGEST_ELEMENTS = NODE_WORDS / 2;
// The elements that one permutation absorbs. They go into the state from FIRST_INPUT on.
constexpr int RATE = WIDTH - DIGEST_ELEMENTS;

using State = Elements<WIDTH>;

#if INLINE
DEVICE
#else
__device__ NOT_INLINED
#endif
State permuted(State state) {
    permute(state.each);
    return state;
}

// Users see a node as it is in registers.
DEVICE Node reorder(const Node& value) { return value; }

DEVICE u64 element_of(const Node& value, int i) { return u64(value.words[2 * i + 1]) << 32 | value.words[2 * i]; }

DEVICE Node digest_of(const State& state) {
    Node digest;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) digest.words[i] = canonical(state.each[i / 2]) >> (i % 2 * 32);
    return digest;
}

DEVICE Node suite_leaf(const u32* leaf, u32 words) {
    const u32 length = words / 2;
    const u64* elements = reinterpret_cast<const u64*>(leaf);
    State state = {};
    if constexpr (MIDEN_PADDING) state.each[RATE] = length % RATE;
    ROLLED for (u32 first = 0; first < length; first += RATE) {
        UNROLL for (int i = 0; i < RATE; i++) {
            u64& slot = state.each[FIRST_INPUT + i];
            slot = first + i < length ? elements[first + i] : MIDEN_PADDING ? 0 : slot;
        }
        if (!UNHASHED_SHORT_LEAVES || length > DIGEST_ELEMENTS) state = permuted(state);
    }
    return digest_of(state);
}

DEVICE Node suite_node(const Node& left, const Node& right) {
    State state = {};
    UNROLL for (int i = 0; i < DIGEST_ELEMENTS; i++) {
        state.each[FIRST_INPUT + i] = element_of(left, i);
        state.each[FIRST_INPUT + DIGEST_ELEMENTS + i] = element_of(right, i);
    }
    return digest_of(permuted(state));
}
