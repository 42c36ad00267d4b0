// The SHAKE suite: FIPS 205 section 11.1. All four functions are SHAKE256(PK.seed, address, nodes).
//
// Words are little-endian, as Keccak's lanes are.
#pragma once
#include "primitive/keccak.cuh"
#include "slh_dsa/address.cuh"
#include "slh_dsa/suite/blocks.cuh"

// Between a word in a signature and a word in a register, either way.
DEVICE u32 reorder_word(u32 word) { return word; }

constexpr u32 END_MARK = 0x1f;

struct Sponge {
    static constexpr u32 BLOCK_WORDS = 34;
    u64 state[25] = {};

    DEVICE void absorb(const u32* block, bool is_last) {
        UNROLL for (u32 i = 0; i < BLOCK_WORDS / 2; i++) state[i] ^= join_words(block[2 * i + 1], block[2 * i]);
        state[BLOCK_WORDS / 2 - 1] ^= u64(is_last) << 63;
        keccak_permute(state);
    }

    DEVICE Node digest() const {
        Node node;
        UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = i % 2 ? high_word(state[i / 2]) : u32(state[i / 2]);
        return node;
    }
};

// PRF, F, H and T for one item's public seed.
class Suite {
    static constexpr u32 HEAD_WORDS = NODE_WORDS + 8;
    Node public_seed;

    DEVICE void write_head(const Address& address, u32* words) const {
        const u32 figure_2[8] = {address.layer,   0,                high_word(address.tree), u32(address.tree),
                                 address.purpose, address.key_pair, address.chain_or_height, address.step_or_index};
        UNROLL for (int i = 0; i < NODE_WORDS; i++) words[i] = public_seed.words[i];
        UNROLL for (int i = 0; i < 8; i++) words[NODE_WORDS + i] = swap_bytes(figure_2[i]);
    }

    template <u32 NODES> DEVICE Node hash_one_block(const Address& address, const Node (&nodes)[NODES]) const {
        u32 block[Sponge::BLOCK_WORDS] = {};
        write_head(address, block);
        UNROLL for (u32 i = 0; i < NODES * NODE_WORDS; i++) block[HEAD_WORDS + i] = nodes[i / NODE_WORDS].words[i % NODE_WORDS];
        block[HEAD_WORDS + NODES * NODE_WORDS] = END_MARK;
        Sponge sponge;
        sponge.absorb(block, true);
        return sponge.digest();
    }

public:
    DEVICE explicit Suite(const u32* item) : public_seed(*reinterpret_cast<const Node*>(item + PUBLIC_SEED_AT)) {}

    DEVICE Node prf(const Address& address, const Node& secret_seed) const { return f(address, secret_seed); }

    DEVICE Node f(const Address& address, const Node& value) const { return hash_one_block<1>(address, {value}); }

    DEVICE Node h(const Address& address, const Node& left, const Node& right) const {
        return hash_one_block<2>(address, {left, right});
    }

    // T over node(0) to node(COUNT - 1), which are asked for in order.
    template <u32 COUNT, class Source> DEVICE Node t(const Address& address, Source node) const {
        constexpr u32 BLOCKS = (HEAD_WORDS + COUNT * NODE_WORDS) / Sponge::BLOCK_WORDS + 1;
        u32 head[HEAD_WORDS];
        write_head(address, head);
        const auto padded = [&](u32 index) { return index < COUNT ? node(index) : padding_node(index == COUNT ? END_MARK : 0); };
        Sponge sponge;
        for_each_block<Sponge::BLOCK_WORDS>(BLOCKS, head, padded, [&](u32* block, bool is_last) { sponge.absorb(block, is_last); });
        return sponge.digest();
    }

    // F along one chain.
    class Chain {
        const Suite& suite;
        Address address;

    public:
        DEVICE Chain(const Suite& suite, const Address& address) : suite(suite), address(address) {}

        DEVICE Node step(u32 position, const Node& value) const {
            Address at_position = address;
            at_position.step_or_index = position;
            return suite.f(at_position, value);
        }
    };
};
