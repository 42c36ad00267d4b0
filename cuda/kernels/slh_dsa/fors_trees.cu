// Algorithms 14 to 16: each FORS tree's revealed secret, authentication path and root.
#include "shape/fold.cuh"
#include "slh_dsa/layout.cuh"

struct ForsTree {
    Suite suite;
    Node secret_seed;
    KeyAddress key;
    u32 first_leaf;  // addresses count through all of a key's trees
    u32 revealed;
    Node *secret_and_path, *root;

    DEVICE Node leaf(u32 index) const {
        const Node secret = suite.prf(key.fors_prf(first_leaf + index), secret_seed);
        if (!TALL && index == revealed) store(secret_and_path, secret);
        return suite.f(key.fors_tree(0, first_leaf + index), secret);
    }

    DEVICE Node node(u32 level, u32 index, const Node& left, const Node& right) const {
        return suite.h(key.fors_tree(level, (first_leaf >> level) + index), left, right);
    }

    DEVICE void visit(u32 level, u32 index, const Node& value) const {
        if (level == FORS_HEIGHT) store(root, value);
        if (!TALL && (index ^ 1) == revealed >> level) store(secret_and_path + 1 + level, value);
    }
};

KERNEL fors_trees(CompletionCounter counter, const u32* items, Node* roots, u32* results, u32 tree_count) {
    fold<SHA512>(tree_count, [&](u32 number) {
        const Item item(items, number / FORS_TREES);
        const u32 tree = number % FORS_TREES;
        Node* secret_and_path = result_of(results, number / FORS_TREES).fors_secret(tree);
        const u32 first_leaf = TALL ? item.fors_leaf(0) : tree << FORS_HEIGHT;
        return ForsTree{item.suite(), item.secret_seed(), item.key(0), first_leaf, item.fors_leaf(tree), secret_and_path, roots + number};
    });
    counter.count_block();
}
