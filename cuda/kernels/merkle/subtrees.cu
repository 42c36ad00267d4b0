// FOLD_HEIGHT levels of many complete subtrees: from their leaves or, without HASHES_LEAVES, from digests.
#include "merkle/suite.cuh"
#include "shape/fold.cuh"

struct Part {
    const u32* rows;
    u32 row_words;
    Node* root;
    Node* heap;     // of the whole subtree, or null if its nodes are not kept
    u32 root_slot;  // in that heap

    DEVICE Node leaf(u32 index) const {
#if HASHES_LEAVES
        return suite_leaf(rows + index * row_words, row_words);
#else
        const Node copy = reinterpret_cast<const Node*>(rows)[index];  // read in place, it would come a word at a time
        return from_memory(copy);
#endif
    }

    DEVICE Node node(u32, u32, const Node& left, const Node& right) const { return suite_node(left, right); }

    DEVICE void visit(u32 level, u32 index, const Node& value) const {
        if (level != FOLD_HEIGHT && !heap) return;
        const Node stored = to_memory(value);
        if (level == FOLD_HEIGHT) *root = stored;
        if (heap) heap[(root_slot << (FOLD_HEIGHT - level)) + index] = stored;
    }
};

// The roots of the parts lie `depth` levels below those of the subtrees, which are of `height`.
KERNEL subtrees(CompletionCounter counter, const u32* below, Node* above, Node* heaps,
                u32 part_count, u32 row_words, u32 keeps_nodes, u32 depth, u32 height, u32 first_heap) {
    fold<SUITE_IS_LONG>(part_count, [&](u32 number) {
        Node* heap = keeps_nodes ? heaps + ((first_heap + (number >> depth)) << (height + 1)) : nullptr;
        const u32 root_slot = 1 << depth | (number & ((1 << depth) - 1));
        return Part{below + (number << FOLD_HEIGHT) * row_words, row_words, above + number, heap, root_slot};
    });
    counter.count_block();
}
