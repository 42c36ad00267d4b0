// From the leaves of many complete trees of FOLD_HEIGHT to their roots.
//
// The kernel supplies `Tree`, forest(number), tree_leaf(tree, index), tree_node(tree, level, index, left, right)
// and tree_visit(tree, level, index, value), which sees every leaf and node once, on some thread, and keeps what
// it needs: a path, the root.
//
// Each thread first folds 2^STRETCH_LEVELS leaves alone. That leaves a frontier of one node for each thread,
// which the block folds together. A block holds as many trees side by side as it has threads for, and FUSION
// such sets share its barriers. The kernel sets IN_STEP if its hashes are too much code for the instruction cache.
#include "shape/node.wgsl"

const STRETCH = 1u << STRETCH_LEVELS;
const FRONTIER_LEVELS = FOLD_HEIGHT - STRETCH_LEVELS;
const THREADS_PER_TREE = 1u << FRONTIER_LEVELS;
const FRONTIER_SLOTS = FUSION * THREADS;
const FRONTIER_WORDS = FRONTIER_SLOTS * NODE_WORDS;
const TREES_PER_BLOCK = FRONTIER_SLOTS / THREADS_PER_TREE;

// A thread of a kernel that folds.
struct FoldThread {
    @builtin(local_invocation_index) in_block: u32,
    #if SHUFFLE_LEVELS
    @builtin(subgroup_id) warp: u32,
    @builtin(subgroup_size) warp_size: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    #endif
}

// The thread's place among the block's nodes. Shuffles need neighbouring places in neighbouring warp lanes, and
// WGSL does not promise that lanes follow local_invocation_index. If a driver left gaps in its warps, some place
// would have no thread: then the launch is marked as failed.
fn place_in_block(thread: FoldThread) -> u32 {
    #if SHUFFLE_LEVELS
    let place = thread.warp * thread.warp_size + thread.lane;
    if place >= THREADS {
        atomicOr(&counters[launch_number], SPARSE_WARPS);
    }
    return place;
    #else
    return thread.in_block;
    #endif
}

fn join(tree: Tree, level: u32, index: u32, left: Node, right: Node) -> Node {
    let parent = tree_node(tree, level, index, left, right);
    tree_visit(tree, level, index, parent);
    return parent;
}

// Node `index` of level STRETCH_LEVELS, by one thread. All threads with a tree take the same branches.
fn fold_in_thread(tree: Tree, has_tree: bool, index: u32) -> Node {
    var waiting: array<Node, STRETCH_LEVELS + 1>;  // at each level, a left child whose sibling is still to come
    var value: Node;
    for (var offset = 0u; offset < STRETCH; offset++) {
        #if IN_STEP
        keep_in_step();
        #endif
        if has_tree {
            let leaf = index * STRETCH + offset;
            value = tree_leaf(tree, leaf);
            tree_visit(tree, 0, leaf, value);
            #if STRETCH_LEVELS
            var level = 0u;
            for (; ((offset >> level) & 1) == 1; level++) {
                value = join(tree, level + 1, leaf >> (level + 1), waiting[level], value);
            }
            waiting[level] = value;
            #endif
        }
    }
    return value;
}

#if SHUFFLE_LEVELS
// The lowest SHUFFLE_LEVELS of the frontier. Every lane of the subgroup takes part, also those without a tree.
fn fold_in_warp(tree: Tree, has_tree: bool, index: u32, own: Node) -> Node {
    var value = own;
    for (var up = 1u; up <= SHUFFLE_LEVELS; up++) {
        var right: Node;
        #for i in 0..NODE_WORDS
            right[i] = subgroupShuffleDown(value[i], 1u << (up - 1));
        #endfor
        if has_tree && index % (1u << up) == 0 {
            value = join(tree, STRETCH_LEVELS + up, index >> up, value, right);
        }
    }
    return value;
}
#endif

#if FOLDS_IN_BLOCK
// The nodes that a block has still to fold. A parent replaces its left child.
var<workgroup> frontier: array<u32, FRONTIER_WORDS + PADDING * (FRONTIER_WORDS / 32)>;

// Slots in use lie a power of two apart, which would put them in few of the 32 banks.
fn padded(word: u32) -> u32 {
    return word + PADDING * (word / 32);
}

fn frontier_get(slot: u32) -> Node {
    var value: Node;
    #for i in 0..NODE_WORDS
        value[i] = frontier[padded(slot * NODE_WORDS + i)];
    #endfor
    return value;
}

fn frontier_set(slot: u32, value: Node) {
    #for i in 0..NODE_WORDS
        frontier[padded(slot * NODE_WORDS + i)] = value[i];
    #endfor
}

// The rest of the frontier. The joins of a level go to the lowest threads, so that few warps run half empty.
fn fold_in_block(place: u32, first_tree: u32, trees: u32) {
    for (var up = SHUFFLE_LEVELS + 1; up <= FRONTIER_LEVELS; up++) {
        workgroupBarrier();
        for (var slot = place << up; slot < FRONTIER_SLOTS; slot += THREADS << up) {
            let number = first_tree + slot / THREADS_PER_TREE;
            if number < trees {
                let left = frontier_get(slot);
                let right = frontier_get(slot + (1u << (up - 1)));
                frontier_set(slot, join(forest(number), STRETCH_LEVELS + up, (slot % THREADS_PER_TREE) >> up, left, right));
            }
        }
    }
    workgroupBarrier();  // before the block's next trees overwrite the frontier
}
#endif

// Folds forest(0) to forest(trees - 1). Every thread of the grid calls this; the grid may be of any size.
fn fold(thread: FoldThread, grid: Grid, trees: u32) {
    let place = place_in_block(thread);
    for (var first = grid.block.x * TREES_PER_BLOCK; first < trees; first += grid.size.x * TREES_PER_BLOCK) {
        for (var fused = 0u; fused < FUSION; fused++) {
            let slot = fused * THREADS + place;
            let number = first + slot / THREADS_PER_TREE;
            let index = slot % THREADS_PER_TREE;
            let has_tree = number < trees;
            let tree = forest(select(first, number, has_tree));
            var value = fold_in_thread(tree, has_tree, index);
            #if SHUFFLE_LEVELS
            value = fold_in_warp(tree, has_tree, index, value);
            #endif
            #if FOLDS_IN_BLOCK
            frontier_set(slot, value);
            #endif
        }
        #if FOLDS_IN_BLOCK
        fold_in_block(place, first, trees);
        #endif
    }
}
