// CLIMB_LEVELS of each proof's path, from `first_level` on. layout.rs describes the rows.
#include "merkle/suite.cuh"
#include "shape/climb.cuh"

DEVICE bool are_equal(const Node& a, const Node& b) {
    u32 difference = 0;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) difference |= a.words[i] ^ b.words[i];
    return difference == 0;
}

KERNEL climb_paths(CompletionCounter counter, const u32* items, Node* results, u32 count, u32 levels, u32 first_level) {
    const u32 number = thread_index();
    if (number < count) {
        const u32* header = items + number * (HEADER_WORDS + (1 + levels) * NODE_WORDS);
        const Node* leaf_and_path = reinterpret_cast<const Node*>(header + HEADER_WORDS);
        const u32 word = first_level / 32, bit = first_level % 32;
        const u32 rest = header[2] > first_level ? header[2] - first_level : 0;

        Node& reached = results[2 * number];
        u32 duplicates = 0;
        const auto sibling = [&](u32 level) { return from_memory(leaf_and_path[1 + first_level + level]); };
        const auto parent = [&](u32 level, u32, const Node& left, const Node& right) {
            duplicates |= u32(are_equal(left, right)) << (level - 1);
            return suite_node(left, right);
        };
        const Node start = from_memory(*(first_level == 0 ? leaf_and_path : &reached));
        reached = to_memory(climb(start, header[word] >> bit, rest < CLIMB_LEVELS ? rest : CLIMB_LEVELS, sibling, parent));
        results[2 * number + 1].words[word] |= duplicates << bit;
    }
    counter.count_block();
}
