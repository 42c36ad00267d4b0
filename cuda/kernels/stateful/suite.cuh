// How one tree calls its hash. A Suite is made from a row, and has:
//
//   chain_start(leaf, chain)           a chain's value at position 0
//   Chain(suite, leaf, chain)          its steps, of which the first SECRET_STEPS make its secret
//   leaf(index, ends, chains, height)  from the ends of its chains, which it may overwrite
//   node(level, index, left, right, height)
#pragma once
#if LMS
#include "stateful/suite/lms.cuh"
#else
#include "stateful/suite/xmss.cuh"
#endif
