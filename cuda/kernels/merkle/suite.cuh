// The tree's suite, whose descriptor names its file. That file defines:
//
//   suite_leaf(words, count)  a leaf's digest, if HASHES_LEAVES
//   suite_node(left, right)   a parent
//   from_memory(node)         a node as it is in registers, and to_memory(node) as users see it
//   SUITE_IS_LONG             whether its code outgrows the instruction cache
#pragma once
#include "platform.cuh"
#include SUITE
