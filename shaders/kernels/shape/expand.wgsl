// From a node to its descendants EXPAND_LEVELS below, depth-first and in registers.
//
// The unit is a Group of GROUP_NODES neighbours, since a bit-sliced suite hashes many at once. The children of group i
// are groups 2i and 2i + 1 of the next level, so groups form a binary tree as nodes do.
//
// The kernel defines suite_children(group), which is called from one place, and take(own, index, group), which gets
// each lowest group, counted from the left.
#include "platform.wgsl"

// Its nodes one after another, in the widest words that memory moves.
alias Group = array<vec4u, GROUP_NODES * NODE_VECTORS>;

struct Children {
    left: Group,
    right: Group,
}

fn expand(own: u32, start: Group) {
    var group = start;
    // A stack of right children, which moves so that no index is found at run time.
    var waiting: array<Group, EXPAND_LEVELS>;
    var below = EXPAND_LEVELS;
    for (var pair = 0u; pair < 1u << (EXPAND_LEVELS - 1);) {
        let both = suite_children(group);
        if EXPAND_LEVELS > 1 && below > 1 {
            #for i in 2..EXPAND_LEVELS
                waiting[EXPAND_LEVELS - i] = waiting[EXPAND_LEVELS - i - 1];
            #endfor
            waiting[0] = both.right;
            group = both.left;
            below--;
        } else {
            take(own, 2 * pair, both.left);
            take(own, 2 * pair + 1, both.right);
            group = waiting[0];
            #for i in 2..EXPAND_LEVELS
                waiting[i - 2] = waiting[i - 1];
            #endfor
            pair++;
            below = countTrailingZeros(pair) + 1;
        }
    }
}
