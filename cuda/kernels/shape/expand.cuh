// From a node to its descendants EXPAND_LEVELS below, depth-first and in registers.
//
// The unit is a Group of GROUP_NODES neighbours, since a bit-sliced suite hashes many at once. The children of group i
// are groups 2i and 2i + 1 of the next level, so groups form a binary tree as nodes do.
#pragma once
#include "shape/node.cuh"

struct Group {
    Node nodes[GROUP_NODES];
};

struct Children {
    Group left, right;
};

// `children(group)` is called from one place. `take(index, group)` gets each lowest group, counted from the left.
template <class Suite, class Take> DEVICE void expand(Group group, Suite children, Take take) {
    Group waiting[EXPAND_LEVELS] = {};  // a stack of right children, which moves so that no index is found at run time
    u32 below = EXPAND_LEVELS;
    ROLLED for (u32 pair = 0; pair < 1 << (EXPAND_LEVELS - 1);) {
        const Children both = children(group);
        if (below > 1) {
            UNROLL for (int i = EXPAND_LEVELS - 2; i > 0; i--) waiting[i] = waiting[i - 1];
            waiting[0] = both.right, group = both.left, below--;
        } else {
            take(2 * pair, both.left), take(2 * pair + 1, both.right);
            group = waiting[0];
            UNROLL for (int i = 0; i < EXPAND_LEVELS - 2; i++) waiting[i] = waiting[i + 1];
            below = __ffs(++pair);
        }
    }
}
