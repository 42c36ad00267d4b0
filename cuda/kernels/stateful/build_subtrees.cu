// From the ends of their chains to the roots of many subtrees or, with `gives_leaves`, to their leaves.
#include "shape/fold.cuh"
#include "stateful/suite.cuh"

struct Subtree {
    Suite suite;
    u32 first_leaf, chains, height;
    Node* ends;
    u32 wanted_level;
    Node* wanted;

    DEVICE Node leaf(u32 index) const { return suite.leaf(first_leaf + index, ends + index * chains, chains, height); }

    DEVICE Node node(u32 level, u32 index, const Node& left, const Node& right) const {
        return suite.node(level, (first_leaf >> level) + index, left, right, height);
    }

    DEVICE void visit(u32 level, u32 index, const Node& value) const {
        if (level == wanted_level) wanted[index] = reorder(value);
    }
};

// `height` is that of the whole tree.
KERNEL build_subtrees(CompletionCounter counter, const u32* items, Node* ends, Node* results, u32 count, u32 chains, u32 height, u32 gives_leaves) {
    fold(count, [&](u32 number) {
        const Row row{items + number * ROW_WORDS};
        const u32 level = gives_leaves ? 0 : FOLD_HEIGHT;
        return Subtree{Suite(row), row.word(LEAF_AT), chains, height, ends + (number << FOLD_HEIGHT) * chains,
                       level, results + (number << (FOLD_HEIGHT - level))};
    });
    counter.count_block();
}
