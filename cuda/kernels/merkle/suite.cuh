// The tree's suite: suite_leaf(words, count), suite_node(left, right), and reorder(node) between registers and memory.
#pragma once
#include "platform.cuh"
#if WIDTH
#include "merkle/suite/field.cuh"
#else
#include "merkle/suite/sha256.cuh"
#endif
