// A thread to each chain of many one-time keys. `walk` says how far: see Walk in plans.rs.
#include "shape/chain.cuh"
#include "shape/winternitz.cuh"
#include "stateful/suite.cuh"

// Above the lowest layer of XMSS^MT, the digest is in `roots`.
KERNEL walk_chains(CompletionCounter counter, const u32* items, const Node* roots, Node* ends,
                   u32 count, u32 chains, u32 digit_bits, u32 item_words, u32 layer_at, u32 walk) {
    if (const u32 number = thread_index(); number < count) {
        const u32 key = number / chains, chain = number % chains, levels = walk == WHOLE ? SUBTREE_HEIGHT : 0;
        const Row row{items + (key >> levels) * item_words + layer_at};
        const Suite suite(row);
        const u32 leaf = row.word(LEAF_AT) + key % (1 << levels);

        const u32 end = SECRET_STEPS + (1 << digit_bits) - 1;
        u32 from = 0, to = end;
        if (walk != WHOLE) to = SECRET_STEPS + winternitz_digit(layer_at ? roots + key : row.nodes(DIGEST_AT), chain, chains, digit_bits);
        Node value;
        if (walk == FROM_DIGIT) {
            value = reorder(row.nodes(PART_AT)[chain]), from = to, to = end;
        } else {
            value = suite.chain_start(leaf, chain);
        }
        ends[number] = reorder(walk_chain(Suite::Chain{suite, leaf, chain}, value, from, to));
    }
    counter.count_block();
}
