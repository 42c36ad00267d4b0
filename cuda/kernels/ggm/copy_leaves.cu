// `count` device-resident leaves, from leaf `first` on.
#include "shape/node.cuh"

KERNEL copy_leaves(CompletionCounter counter, const Node* resident, Node* copies, u32 first, u32 count) {
    if (thread_index() < count) copies[thread_index()] = resident[first + thread_index()];
    counter.count_block();
}
