// From a leaf and its authentication path to the root. One thread climbs one path.
#pragma once
#include "shape/node.cuh"

// `value` is leaf `index`. `sibling(level)` reads the path, and `node(level, index, left, right)` makes a parent.
template <class Sibling, class Parent> DEVICE Node climb(Node value, u32 index, u32 height, Sibling sibling, Parent node) {
    ROLLED for (u32 level = 0; level < height; level++, index /= 2) {
        const Node other = sibling(level);
        const bool is_left = index % 2 == 0;
        value = node(level + 1, index / 2, select(is_left, value, other), select(is_left, other, value));
    }
    return value;
}
