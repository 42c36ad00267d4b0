// `calls` hashes of 64 bytes a thread. The output keeps them alive.
#define BITCOIN 0
#define RFC6962 0
#define HASHES_LEAVES 0
#include "merkle/suite/sha256.cuh"

KERNEL sha256_node_rate(CompletionCounter counter, u32* output, u32 calls) {
    Node left, right;
    UNROLL for (int i = 0; i < 8; i++) left.words[i] = thread_index() * 8 + i, right.words[i] = ~left.words[i];
    ROLLED for (u32 call = 0; call < calls; call++) {
        const Node parent = suite_node(left, right);
        right = left, left = parent;
    }
    output[thread_index()] = left.words[0];
    counter.count_block();
}
