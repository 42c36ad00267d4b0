// `count` kept leaves, from leaf `first` on.
#include "shape/node.cuh"

KERNEL copy_leaves(Receipt receipt, const Node* kept, Node* copies, u32 first, u32 count) {
    if (thread_index() < count) copies[thread_index()] = kept[first + thread_index()];
    receipt.sign();
}
