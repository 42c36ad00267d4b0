// From the leaves of many complete trees of FOLD_HEIGHT to their roots.
//
// A tree has leaf(index), node(level, index, left, right), and visit(level, index, value), which sees every leaf
// and node once, on some thread, and keeps what it needs: a path, the root.
//
// Each thread first folds 2^STRETCH_LEVELS leaves alone. That leaves a frontier of one node for each thread,
// which the block folds together. A block holds as many trees side by side as it has threads for, and FUSION
// such sets share its barriers.
#pragma once
#include "shape/node.cuh"

constexpr u32 STRETCH = 1 << STRETCH_LEVELS;
constexpr u32 FRONTIER_LEVELS = FOLD_HEIGHT - STRETCH_LEVELS;
constexpr u32 THREADS_PER_TREE = 1 << FRONTIER_LEVELS;
constexpr u32 FRONTIER_SLOTS = FUSION * THREADS;

// The nodes that a block has still to fold. A parent replaces its left child.
class Frontier {
    static constexpr u32 WORDS = FRONTIER_SLOTS * NODE_WORDS;
    u32 words[WORDS + PADDING * (WORDS / 32)];

    // Slots in use lie a power of two apart, which would put them in few of the 32 banks.
    static DEVICE u32 padded(u32 word) { return word + PADDING * (word / 32); }

public:
    DEVICE Node get(u32 slot) const {
        Node value;
        UNROLL for (int i = 0; i < NODE_WORDS; i++) value.words[i] = words[padded(slot * NODE_WORDS + i)];
        return value;
    }

    DEVICE void set(u32 slot, const Node& value) {
        UNROLL for (int i = 0; i < NODE_WORDS; i++) words[padded(slot * NODE_WORDS + i)] = value.words[i];
    }
};

template <class Tree> DEVICE Node join(const Tree& tree, u32 level, u32 index, const Node& left, const Node& right) {
    const Node parent = tree.node(level, index, left, right);
    tree.visit(level, index, parent);
    return parent;
}

// Node `index` of level STRETCH_LEVELS, by one thread. All threads take the same branches.
template <class Tree> DEVICE Node fold_in_thread(const Tree& tree, u32 index, bool in_step) {
    Node waiting[STRETCH_LEVELS + 1];  // at each level, a left child whose sibling is still to come
    Node value;
    UNROLL_BY(LEAF_UNROLL) for (u32 offset = 0; offset < STRETCH; offset++) {
        const u32 leaf = index * STRETCH + offset;
        keep_in_step(in_step);
        value = tree.leaf(leaf);
        tree.visit(0, leaf, value);
        u32 level = 0;
        ROLLED for (; offset >> level & 1; level++) value = join(tree, level + 1, leaf >> (level + 1), waiting[level], value);
        waiting[level] = value;
    }
    return value;
}

// The lowest SHUFFLE_LEVELS of the frontier. Every lane of the warp takes part, also those without a tree.
template <class Tree> DEVICE Node fold_in_warp(const Tree& tree, bool has_tree, u32 index, Node value) {
    ROLLED for (u32 up = 1; up <= SHUFFLE_LEVELS; up++) {
        Node right;
        UNROLL for (int i = 0; i < NODE_WORDS; i++) right.words[i] = __shfl_down_sync(~0u, value.words[i], 1 << (up - 1));
        if (has_tree && index % (1 << up) == 0) value = join(tree, STRETCH_LEVELS + up, index >> up, value, right);
    }
    return value;
}

// The rest of the frontier. The joins of a level go to the lowest threads, so that few warps run half empty.
template <class Forest> DEVICE void fold_in_block(Forest forest, u32 first_tree, u32 trees) {
    Frontier& frontier = block_shared<Frontier>();
    ROLLED for (u32 up = SHUFFLE_LEVELS + 1; up <= FRONTIER_LEVELS; up++) {
        __syncthreads();
        ROLLED for (u32 slot = threadIdx.x << up; slot < FRONTIER_SLOTS; slot += THREADS << up) {
            const u32 number = first_tree + slot / THREADS_PER_TREE;
            if (number >= trees) break;
            const Node left = frontier.get(slot), right = frontier.get(slot + (1 << (up - 1)));
            frontier.set(slot, join(forest(number), STRETCH_LEVELS + up, slot % THREADS_PER_TREE >> up, left, right));
        }
    }
    __syncthreads();  // before the block's next trees overwrite the frontier
}

// Folds forest(0) to forest(trees - 1). Every thread of the grid calls this; the grid may be of any size.
// IN_STEP is for trees whose hashes are too much code for the instruction cache.
template <bool IN_STEP = false, class Forest> DEVICE void fold(u32 trees, Forest forest) {
    constexpr u32 TREES_PER_BLOCK = FRONTIER_SLOTS / THREADS_PER_TREE;
    ROLLED for (u32 first = blockIdx.x * TREES_PER_BLOCK; first < trees; first += gridDim.x * TREES_PER_BLOCK) {
        ROLLED for (u32 slot = threadIdx.x; slot < FRONTIER_SLOTS; slot += THREADS) {
            const u32 number = first + slot / THREADS_PER_TREE, index = slot % THREADS_PER_TREE;
            const bool has_tree = number < trees;
            const auto tree = forest(has_tree ? number : first);
            Node value = {};
            if (has_tree) value = fold_in_thread(tree, index, IN_STEP && first + TREES_PER_BLOCK <= trees);
            if constexpr (SHUFFLE_LEVELS > 0) value = fold_in_warp(tree, has_tree, index, value);
            if constexpr (FOLDS_IN_BLOCK) block_shared<Frontier>().set(slot, value);
        }
        if constexpr (FOLDS_IN_BLOCK) fold_in_block(forest, first, trees);
    }
}
