// From the heaps of subtrees of `height`: each wanted leaf's digest, and its siblings.
#include "shape/node.cuh"

KERNEL gather_paths(CompletionCounter counter, const u32* leaves, const Node* heaps, Node* paths, u32 count, u32 height) {
    const u32 number = thread_index();
    if (number < count) {
        const Node* heap = heaps + (leaves[number] >> height << (height + 1));
        const u32 slot = 1 << height | (leaves[number] & ((1 << height) - 1));
        Node* path = paths + number * (1 + height);
        path[0] = heap[slot];
        for (u32 level = 0; level < height; level++) path[1 + level] = heap[slot >> level ^ 1];
    }
    counter.count_block();
}
