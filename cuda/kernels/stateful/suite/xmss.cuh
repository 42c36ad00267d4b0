// The hashes of XMSS (RFC 8391 sections 2.5 to 4.1). Each call has a key and masks of its own, made from its address.
#pragma once
#include "stateful/hash.cuh"
#include "stateful/row.cuh"

constexpr u32 SECRET_STEPS = 0;

class Suite {
    enum Use : u32 { CHAIN_STEP = 0, PARENT = 1, PRF = 3, SECRET = 4 };
    enum Type : u32 { IN_CHAIN, IN_L_TREE, IN_TREE };
    static constexpr u32 NODE_BYTES = 4 * NODE_WORDS, ADDRESS_BYTES = 32;
    // Where a purpose and a seed fill a block, the host gives the state after it in place of the seed.
    static constexpr u32 SEED_BYTES = KEY_FILLS_BLOCK ? 0 : PREFIX_BYTES + NODE_BYTES;

    struct Address {
        u32 words[8];
    };

    Row row;
    u32 tree[3];
    Node prf_key;

    DEVICE Address address(Type type, u32 first, u32 second, u32 third) const {
        return {{tree[0], tree[1], tree[2], type, first, second, third, 0}};
    }

    // A hash under a seed, with room for BYTES more from SEED_BYTES on.
    template <u32 BYTES> struct Seeded {
        Message<SEED_BYTES + BYTES, PREFIX_BYTES + NODE_BYTES - SEED_BYTES> message;
        Hash hash;

        DEVICE Seeded(Use purpose, const Node& key) {
#if KEY_FILLS_BLOCK
            hash.resume(key);
#else
            message.put_word(PREFIX_BYTES / 4 - 1, purpose);
            message.template put<PREFIX_BYTES>(key.words);
#endif
        }

        // Only the last VARYING words change from call to call.
        template <int VARYING> DEVICE Node finish() {
            constexpr int END = (SEED_BYTES + BYTES) / 4;
            return message.template finish<END - VARYING, END - 1>(hash);
        }
    };

    // Algorithms 2 and 7. `parts` is a node of zeros and then the inputs: with a PRF each, the key and the masked inputs.
    template <u32 PARTS> DEVICE Node masked_hash(Use purpose, Address address, Node (&parts)[PARTS]) const {
        ROLLED for (; address.words[7] < PARTS; address.words[7]++) {
            Seeded<ADDRESS_BYTES> prf(PRF, prf_key);
            prf.message.put<SEED_BYTES>(address.words);
            Node part = prf.finish<2>();
            // The parts go round, so that none is indexed at run time.
            UNROLL for (int i = 0; i < NODE_WORDS; i++) part.words[i] ^= parts[0].words[i];
            UNROLL for (u32 i = 1; i < PARTS; i++) parts[i - 1] = parts[i];
            parts[PARTS - 1] = part;
        }
        Message<PREFIX_BYTES + PARTS * NODE_BYTES> message;
        constexpr int FIRST = PREFIX_BYTES / 4;
        message.put_word(FIRST - 1, purpose);
        UNROLL for (u32 i = 0; i < PARTS * NODE_WORDS; i++) message.put_word(FIRST + i, parts[i / NODE_WORDS].words[i % NODE_WORDS]);
        return message.template finish<FIRST, FIRST + PARTS * NODE_WORDS - 1>(Hash());
    }

    DEVICE Node parent(const Address& address, const Node& left, const Node& right) const {
        Node parts[3] = {};
        parts[1] = left, parts[2] = right;
        return masked_hash(PARENT, address, parts);
    }

public:
    DEVICE explicit Suite(Row row) : row(row), tree{row.word(0), row.word(1), row.word(2)}, prf_key(row.node(PRF_KEY_AT)) {}

    // SP 800-208 section 7.2.1.
    DEVICE Node chain_start(u32 leaf, u32 chain) const {
        Seeded<NODE_BYTES + ADDRESS_BYTES> secret(SECRET, row.node(SECRET_AT));
        secret.message.put<SEED_BYTES>(row.node(PUBLIC_SEED_AT).words);
        secret.message.put<SEED_BYTES + NODE_BYTES>(address(IN_CHAIN, leaf, chain, 0).words);
        return secret.finish<NODE_WORDS + 8>();
    }

    struct Chain {
        const Suite& suite;
        u32 leaf, chain;

        DEVICE Node step(u32 position, const Node& value) const {
            Node parts[2] = {};
            parts[1] = value;
            return suite.masked_hash(CHAIN_STEP, suite.address(IN_CHAIN, leaf, chain, position), parts);
        }
    };

    // Algorithm 8: through an L-tree, in which an odd node moves up.
    DEVICE Node leaf(u32 index, Node* nodes, u32 count, u32) const {
        ROLLED for (u32 level = 0; count > 1; level++, count -= count / 2) {
            ROLLED for (u32 i = 0; i < count / 2; i++) {
                nodes[i] = reorder(parent(address(IN_L_TREE, index, level, i), reorder(nodes[2 * i]), reorder(nodes[2 * i + 1])));
            }
            if (count % 2) nodes[count / 2] = nodes[count - 1];
        }
        return reorder(nodes[0]);
    }

    // Its address has the level of the children.
    DEVICE Node node(u32 level, u32 index, const Node& left, const Node& right, u32) const {
        return parent(address(IN_TREE, 0, level - 1, index), left, right);
    }
};
