// The value that chains and trees are made of.
#pragma once
#include "platform.cuh"

// Aligned so that one moves in the widest accesses that its size allows.
struct alignas(NODE_WORDS % 4 == 0 ? 16 : 8) Node {
    u32 words[NODE_WORDS];
};

// Chosen word by word, because a reference to either would put both in memory.
DEVICE Node select(bool first, const Node& a, const Node& b) {
    Node chosen;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) chosen.words[i] = first ? a.words[i] : b.words[i];
    return chosen;
}
