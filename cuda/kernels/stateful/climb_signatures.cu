// From the ends of a signature's chains to the root of their tree, in one layer. A thread to a signature.
#include "shape/climb.cuh"
#include "stateful/suite.cuh"

KERNEL climb_signatures(CompletionCounter counter, const u32* items, Node* ends, Node* roots,
                        u32 count, u32 chains, u32 height, u32 item_words, u32 layer_at) {
    if (const u32 number = thread_index(); number < count) {
        const Row row{items + number * item_words + layer_at};
        const Suite suite(row);
        const u32 leaf = row.word(LEAF_AT);
        const auto sibling = [&](u32 level) { return reorder(row.nodes(PART_AT)[chains + level]); };
        const auto parent = [&](u32 level, u32 index, const Node& left, const Node& right) {
            return suite.node(level, index, left, right, height);
        };
        roots[number] = reorder(climb(suite.leaf(leaf, ends + number * chains, chains, height), leaf, height, sibling, parent));
    }
    counter.count_block();
}
