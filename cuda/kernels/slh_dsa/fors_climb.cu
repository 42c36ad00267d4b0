// Algorithm 17 as far as the roots, a thread to a tree.
#include "shape/climb.cuh"
#include "slh_dsa/layout.cuh"

KERNEL fors_climb(CompletionCounter counter, const u32* items, Node* roots, u32 tree_count) {
    if (const u32 number = thread_index(); number < tree_count) {
        const Item item(items, number / FORS_TREES);
        const Suite suite = item.suite();
        const KeyAddress key = item.key(0);
        const u32 tree = number % FORS_TREES, revealed = (tree << FORS_HEIGHT) + item.fors_leaf(tree);

        const Node leaf = suite.f(key.fors_tree(0, revealed), load(item.signature().fors_secret(tree)));
        const auto sibling = [&](u32 level) { return load(item.signature().fors_path(tree) + level); };
        const auto node = [&](u32 level, u32 index, const Node& left, const Node& right) {
            return suite.h(key.fors_tree(level, index), left, right);
        };
        store(roots + number, climb(leaf, revealed, FORS_HEIGHT, sibling, node));
    }
    counter.count_block();
}
