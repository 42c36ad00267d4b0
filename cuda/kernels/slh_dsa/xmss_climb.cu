// The rest of algorithm 11, a thread to a signature: from the chain ends that wots_finish left to the tree's root.
#include "shape/climb.cuh"
#include "slh_dsa/layout.cuh"

KERNEL xmss_climb(CompletionCounter counter, const u32* items, const Node* ends, Node* messages, u32* results, u32 item_count, u32 layer) {
    if (const u32 number = thread_index(); number < item_count) {
        const Item item(items, number);
        const Suite suite = item.suite();
        const KeyAddress key = item.key(layer);

        const Node leaf = suite.t<CHAINS>(key.wots_pk(), [&](u32 chain) { return load(ends + number * CHAINS + chain); });
        const auto sibling = [&](u32 level) { return load(item.signature().xmss_path(layer) + level); };
        const auto node = [&](u32 level, u32 index, const Node& left, const Node& right) {
            return suite.h(key.node(level, index), left, right);
        };
        store(TreePlace(number, layer, 1).root(messages, results), climb(leaf, key.key_pair, XMSS_HEIGHT, sibling, node));
    }
    counter.count_block();
}
