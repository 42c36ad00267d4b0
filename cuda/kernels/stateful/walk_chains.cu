// A thread to each chain of many one-time keys. `walk` says how far: see Walk in plans.rs.
#include "shape/chain.cuh"
#include "stateful/suite.cuh"

// The digit of `digest`, or of its checksum, that `chain` signs. Digits are public.
DEVICE u32 digit_of(const Node* digest, u32 chain, u32 chains, u32 bits) {
    const u32 last = (1 << bits) - 1, at = chain * bits;
    if (at < 32 * NODE_WORDS) return swap_bytes(digest->words[at / 32]) >> (32 - bits - at % 32) & last;

    u32 checksum = 0;
    ROLLED for (u32 bit = 0; bit < bits; bit++) {
        const u32 in_every_digit = ~0u / last << bit;
        UNROLL for (int i = 0; i < NODE_WORDS; i++) checksum += __popc(~digest->words[i] & in_every_digit) << bit;
    }
    return checksum >> bits * (chains - 1 - chain) & last;
}

// Above the lowest layer of XMSS^MT, the digest is in `roots`.
KERNEL walk_chains(Receipt receipt, const u32* items, const Node* roots, Node* ends,
                   u32 count, u32 chains, u32 digit_bits, u32 item_words, u32 layer_at, u32 walk) {
    if (const u32 number = thread_index(); number < count) {
        const u32 key = number / chains, chain = number % chains, levels = walk == WHOLE ? SUBTREE_HEIGHT : 0;
        const Row row{items + (key >> levels) * item_words + layer_at};
        const Suite suite(row);
        const u32 leaf = row.word(LEAF_AT) + key % (1 << levels);

        const u32 end = SECRET_STEPS + (1 << digit_bits) - 1;
        u32 from = 0, to = end;
        if (walk != WHOLE) to = SECRET_STEPS + digit_of(layer_at ? roots + key : row.nodes(DIGEST_AT), chain, chains, digit_bits);
        Node value;
        if (walk == FROM_DIGIT) {
            value = reorder(row.nodes(PART_AT)[chain]), from = to, to = end;
        } else {
            value = suite.chain_start(leaf, chain);
        }
        ends[number] = reorder(walk_chain(Suite::Chain{suite, leaf, chain}, value, from, to));
    }
    receipt.sign();
}
