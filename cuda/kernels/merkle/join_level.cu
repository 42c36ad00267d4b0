// One level of many heaps of `height`, `depth` levels below their roots, a thread to a node.
//
// If the level `has_rows`, each node's place holds the digest of a row, which is then hashed with it.
#include "merkle/suite.cuh"

KERNEL join_level(CompletionCounter counter, Node* heaps, Node* roots, u32 count, u32 depth, u32 height, u32 has_rows) {
    const u32 number = thread_index();
    if (number < count) {
        Node* heap = heaps + (number >> depth << (height + 1));
        const u32 slot = 1 << depth | (number & ((1 << depth) - 1));
        const Node left = heap[2 * slot];
        bool is_poisoned = is_poison(left);
        Node value = from_memory(left);
        ROLLED for (u32 step = 0; step <= has_rows; step++) {
            const Node right = heap[step == 0 ? 2 * slot + 1 : slot];
            is_poisoned |= is_poison(right);
            value = suite_node(value, from_memory(right));
        }
        value = select(is_poisoned, poison(), to_memory(value));
        heap[slot] = value;
        if (depth == 0) roots[number] = value;
    }
    counter.count_block();
}
