// Leaves and nodes of the trees over any field. A node's elements are canonical.
// A permutation absorbs RATE elements, which go into the state from FIRST_INPUT on.
//
// The file PERMUTATION defines permute(), and its field's Element, FIELD_P, canonical(), imported() and exported().
#pragma once
#include "shape/node.cuh"
#include PERMUTATION

constexpr bool SUITE_IS_LONG = false;
constexpr int ELEMENT_WORDS = sizeof(Element) / 4;
constexpr int DIGEST_ELEMENTS = NODE_WORDS / ELEMENT_WORDS;

struct State {
    Element each[WIDTH];
};

#if INLINE
DEVICE
#else
__device__ NOT_INLINED
#endif
State permuted(State state) {
    permute(state.each);
    return state;
}

DEVICE Element element_of(const Node& value, int i) {
    return ELEMENT_WORDS == 1 ? value.words[i] : u64(value.words[2 * i + 1]) << 32 | value.words[2 * i];
}

template <class Each> DEVICE Node node_of(Each element) {
    Node value;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) value.words[i] = element(i / ELEMENT_WORDS) >> (i % ELEMENT_WORDS * 32);
    return value;
}

DEVICE Node from_memory(const Node& value) { return node_of([&](int i) { return imported(element_of(value, i)); }); }
DEVICE Node to_memory(const Node& value) { return node_of([&](int i) { return exported(element_of(value, i)); }); }

DEVICE Node digest_of(const State& state) { return node_of([&](int i) { return canonical(state.each[i]); }); }

// What stands in memory for a node above an element that is not below p.
DEVICE Node poison() { return node_of([](int) { return ~Element(0); }); }
DEVICE bool is_poison(const Node& value) { return element_of(value, 0) >= FIELD_P; }

DEVICE Node suite_leaf(const u32* leaf, u32 words) {
    const u32 length = words / ELEMENT_WORDS;
    const Element* elements = reinterpret_cast<const Element*>(leaf);
    State state = {};
    if constexpr (MIDEN_PADDING) state.each[RATE] = length % RATE;
    ROLLED for (u32 first = 0; first < length; first += RATE) {
        UNROLL for (int i = 0; i < RATE; i++) {
            Element& slot = state.each[FIRST_INPUT + i];
            slot = first + i < length ? imported(elements[first + i]) : MIDEN_PADDING ? 0 : slot;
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
