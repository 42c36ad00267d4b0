// From `count` nodes to those EXPAND_LEVELS below them, which go to `below` from node `first` on.
#include "platform.cuh"
#include SUITE

KERNEL descendants(CompletionCounter counter, const Node* above, Node* below, u32 count, u32 first) {
    const u32 own = thread_index() * GROUP_NODES;
    if (own < count) {
        Group parents;
        UNROLL for (u32 i = 0; i < GROUP_NODES; i++) parents.nodes[i] = above[own + i < count ? own + i : own];
        const auto children = [](const Group& group) { return suite_children(group); };
        expand(parents, children, [&](u32 index, const Group& group) {
            UNROLL for (u32 i = 0; i < GROUP_NODES; i++) {
                const u32 place = (own << EXPAND_LEVELS) + index * GROUP_NODES + i;
                if (GROUP_NODES == 1 || place >> EXPAND_LEVELS < count) below[first + place] = group.nodes[i];
            }
        });
    }
    counter.count_block();
}
