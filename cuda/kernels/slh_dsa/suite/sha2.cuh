// The SHA-2 suites: FIPS 205 section 11.2, and SPHINCS+ v3.0, which differs in PRF and never uses SHA-512.
//
// Words are big-endian. A compressed address is five and a half of them, so what follows it straddles words.
#pragma once
#include "primitive/sha256.cuh"
#include "primitive/sha512.cuh"
#include "slh_dsa/address.cuh"
#include "slh_dsa/suite/blocks.cuh"

// Between a word in a signature and a word in a register, either way.
DEVICE u32 reorder_word(u32 word) { return swap_bytes(word); }

constexpr u32 END_MARK = 0x80000000;

// Figure 18, without its last two bytes.
DEVICE void write_address(const Address& address, u32* words) {
    words[0] = address.layer << 24 | u32(address.tree >> 40);
    words[1] = u32(address.tree >> 8);
    words[2] = u32(address.tree) << 24 | address.purpose << 16 | (TALL ? address.key_pair >> 16 : 0);
    words[3] = address.key_pair << 16;
    words[4] = funnel_right(address.chain_or_height, address.step_or_index, 16);
}

// The sizes of: one block for PK.seed, an address, NODES nodes, and padding.
template <u32 BLOCK_WORDS, u32 NODES> struct Lengths {
    static constexpr u32 BYTES = 22 + 4 * NODES * NODE_WORDS;
    static constexpr u32 BITS = 8 * (4 * BLOCK_WORDS + BYTES);
    static constexpr u32 BLOCKS = (BYTES + BLOCK_WORDS / 2) / (4 * BLOCK_WORDS) + 1;
};

// Such a message after its first block, short enough for registers.
template <u32 BLOCK_WORDS, u32 NODES> struct ShortMessage {
    static constexpr u32 WORDS = Lengths<BLOCK_WORDS, NODES>::BLOCKS * BLOCK_WORDS;
    static constexpr int LAST_VARYING = 5 + NODES * NODE_WORDS;
    u32 words[WORDS];

    DEVICE ShortMessage(const Address& address, const Node (&nodes)[NODES]) : words{} {
        write_address(address, words);
        u32 previous = address.step_or_index;
        UNROLL for (u32 i = 0; i < NODES * NODE_WORDS; i++) {
            const u32 word = nodes[i / NODE_WORDS].words[i % NODE_WORDS];
            words[5 + i] = funnel_right(previous, word, 16);
            previous = word;
        }
        words[LAST_VARYING] = previous * 0x10000 + (END_MARK >> 16);
        words[WORDS - 1] = Lengths<BLOCK_WORDS, NODES>::BITS;
    }
};

// SHA-256 after PK.seed, from the state that the host computed.
struct Narrow {
    static constexpr u32 BLOCK_WORDS = 16;
    u32 state[8];

    DEVICE void absorb(const u32* block) { sha256_compress(state, block); }

    // A tree's calls differ from word 4 on, so the compiler can do the first four rounds once for all of them.
    template <u32 NODES> DEVICE void absorb_short(const ShortMessage<16, NODES>& message) {
        constexpr int LAST = ShortMessage<16, NODES>::LAST_VARYING;
        sha256_compress<4, (LAST < 16 ? LAST : 15)>(state, message.words);
        if constexpr (LAST >= 16) sha256_compress<0, LAST - 16>(state, message.words + 16);
    }

    DEVICE Node digest() const {
        Node node;
        UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = state[i];
        return node;
    }
};

// SHA-512, likewise.
struct Wide {
    static constexpr u32 BLOCK_WORDS = 32;
    u64 state[8];

    DEVICE void absorb(const u32* block) { sha512_compress(state, block); }
    DEVICE void absorb_short(const ShortMessage<32, 2>& message) { absorb(message.words); }

    DEVICE Node digest() const {
        Node node;
        UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = i % 2 ? u32(state[i / 2]) : high_word(state[i / 2]);
        return node;
    }
};

// PRF, F, H and T for one item's public seed.
class Suite {
    const u32* item;
    Narrow narrow;

    // What H and T start from. The wide state is read when needed, which saves sixteen registers.
    DEVICE auto tree_hash() const {
        if constexpr (SHA512) {
            Wide wide;
            UNROLL for (int i = 0; i < 8; i++) wide.state[i] = join_words(item[WIDE_SEED_AT + 2 * i + 1], item[WIDE_SEED_AT + 2 * i]);
            return wide;
        } else {
            return narrow;
        }
    }

    // SHA-256(SK.seed, address), under the address types of the public values.
    static DEVICE Node sphincs_prf(Address address, const Node& secret_seed) {
        address.purpose = address.purpose == WOTS_PRF ? WOTS_HASH : FORS_TREE;
        u32 block[16] = {};
        UNROLL for (int i = 0; i < NODE_WORDS; i++) block[i] = secret_seed.words[i];
        write_address(address, block + NODE_WORDS);
        block[NODE_WORDS + 5] = address.step_or_index << 16 | END_MARK >> 16;
        block[15] = 8 * (4 * NODE_WORDS + 22);
        Narrow hash = {{SHA256_INITIAL_STATE}};
        sha256_compress<NODE_WORDS + 4, NODE_WORDS + 5>(hash.state, block);
        return hash.digest();
    }

public:
    DEVICE explicit Suite(const u32* item) : item(item) {
        UNROLL for (int i = 0; i < 8; i++) narrow.state[i] = item[PUBLIC_SEED_AT + i];
    }

    DEVICE Node prf(const Address& address, const Node& secret_seed) const {
        return SPHINCS_V3 ? sphincs_prf(address, secret_seed) : f(address, secret_seed);
    }

    DEVICE Node f(const Address& address, const Node& value) const {
        Narrow hash = narrow;
        hash.absorb_short(ShortMessage<16, 1>(address, {value}));
        return hash.digest();
    }

    DEVICE Node h(const Address& address, const Node& left, const Node& right) const {
        auto hash = tree_hash();
        hash.absorb_short(ShortMessage<decltype(hash)::BLOCK_WORDS, 2>(address, {left, right}));
        return hash.digest();
    }

    // T over node(0) to node(COUNT - 1), which are asked for in order.
    template <u32 COUNT, class Source> DEVICE Node t(const Address& address, Source node) const {
        auto hash = tree_hash();
        constexpr u32 BLOCK_WORDS = decltype(hash)::BLOCK_WORDS;
        u32 head[5], previous = address.step_or_index;
        write_address(address, head);

        const auto straddled = [&](u32 index) {
            const Node next = index < COUNT ? node(index) : padding_node(index == COUNT ? END_MARK : 0);
            Node shifted;
            UNROLL for (int i = 0; i < NODE_WORDS; i++) {
                shifted.words[i] = funnel_right(previous, next.words[i], 16);
                previous = next.words[i];
            }
            return shifted;
        };
        for_each_block<BLOCK_WORDS>(Lengths<BLOCK_WORDS, COUNT>::BLOCKS, head, straddled, [&](u32* block, bool is_last) {
            if (is_last) block[BLOCK_WORDS - 1] = Lengths<BLOCK_WORDS, COUNT>::BITS;
            hash.absorb(block);
        });
        return hash.digest();
    }

    // F along one chain, on which the address changes only in its last byte.
    class Chain {
        using Message = ShortMessage<16, 1>;
        Sha256<5, Message::LAST_VARYING> hoisted;

    public:
        DEVICE Chain(const Suite& suite, const Address& address) : hoisted(suite.narrow.state, Message(address, {Node{}}).words) {}

        DEVICE Node step(u32 position, const Node& value) const {
            Narrow hash;
            hoisted.compress(Message({0, 0, WOTS_HASH, 0, 0, position}, {value}).words, hash.state);
            return hash.digest();
        }
    };
};
