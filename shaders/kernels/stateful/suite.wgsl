// How one tree calls its hash. suite_of(row) makes a Suite, for:
//
//   chain_start(suite, leaf, chain)                 a chain's value at position 0
//   chain_step(chain, position, value)              its steps, of which the first SECRET_STEPS make its secret
//   suite_leaf(suite, index, first, chains, height) from the kernel's `ends`, which it may overwrite
//   suite_node(suite, level, index, left, right, height)
#include "stateful/hash.wgsl"
#include "stateful/row.wgsl"

const NODE_BYTES = 4 * NODE_WORDS;

struct Chain {
    suite: Suite,
    leaf: u32,
    number: u32,
}

#if LMS
#include "stateful/suite/lms.wgsl"
#else
#include "stateful/suite/xmss.wgsl"
#endif
