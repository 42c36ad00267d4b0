// Algorithm 9 above the leaves: the root of each tree; with SIGNING its authentication path, or with CACHING every node.
#include "shape/fold.cuh"
#include "slh_dsa/layout.cuh"

struct XmssTree {
    Suite suite;
    KeyAddress signer;
    const Node* leaves;
    Node *path, *root;
    CachedTree cached;

    DEVICE Node leaf(u32 index) const { return load(leaves + index); }

    DEVICE Node node(u32 level, u32 index, const Node& left, const Node& right) const {
        return suite.h(signer.node(level, (first_key_pair(signer) >> level) + index), left, right);
    }

    DEVICE void visit(u32 level, u32 index, const Node& value) const {
        if (level == XMSS_HEIGHT) store(root, value);
        if (SIGNING && (index ^ 1) == signer.key_pair >> level) store(path + level, value);
        if (CACHING) store(cached.node(level, index), value);
    }
};

KERNEL xmss_trees(CompletionCounter counter, const u32* items, const Node* leaves, Node* messages, u32* results,
                  u32 tree_count, u32 first_layer, u32 layers) {
    fold(tree_count, [&](u32 number) {
        const TreePlace place(number, first_layer, layers);
        const Item item(items, place.item);
        Node* path = SIGNING ? result_of(results, place.item).xmss_path(place.layer) : nullptr;
        return XmssTree{item.suite(), item.key(place.layer), leaves + number * XMSS_LEAVES,
                        path, place.root(messages, results), CachedTree(results, place.item)};
    });
    counter.count_block();
}
