// The hashes of LMS (RFC 8554 sections 4 and 5). Each starts with I, a number and two bytes of purpose.
#pragma once
#include "stateful/hash.cuh"
#include "stateful/row.cuh"

// Appendix A makes a secret by hashing the seed as step 0xff, so one place in the code does both.
constexpr u32 SECRET_STEPS = 1;

class Suite {
    static constexpr u32 ONE_TIME_KEY = 0x8080, LEAF = 0x8282, INNER_NODE = 0x8383;
    static constexpr u32 HEAD_BYTES = 22, NODE_BYTES = 4 * NODE_WORDS;
    Row row;
    u32 identifier[4];

    template <u32 BYTES> DEVICE Message<HEAD_BYTES + BYTES> start(u32 number, u32 purpose) const {
        Message<HEAD_BYTES + BYTES> message;
        message.template put<0>(identifier);
        message.put_word(4, number);
        message.put_word(5, purpose << 16);
        return message;
    }

    // After the head, every word of the ends straddles two of the message.
    DEVICE Node one_time_key(u32 leaf, const u32* ends, u32 words) const {
        const u32 bytes = HEAD_BYTES + 4 * words;
        Hash hash;
        u32 previous = ONE_TIME_KEY;
        ROLLED for (u32 first = 0, left = blocks_for(bytes); left > 0; first += BLOCK_WORDS, left--) {
            u32 block[BLOCK_WORDS];
            UNROLL for (u32 i = 0; i < BLOCK_WORDS; i++) {
                if (i < 5 && first == 0) {
                    block[i] = i < 4 ? identifier[i % 4] : leaf;
                } else {
                    const u32 at = first + i - 5, word = at < words ? swap_bytes(ends[at]) : at == words ? END_MARK : 0;
                    block[i] = funnel_right(previous, word, 16);
                    previous = word;
                }
            }
            if (left == 1) block[BLOCK_WORDS - 1] |= last_word_for(bytes);
            hash.absorb(block);
        }
        return digest(hash);
    }

public:
    DEVICE explicit Suite(Row row) : row(row) {
        UNROLL for (int i = 0; i < 4; i++) identifier[i] = row.word(i);
    }

    DEVICE Node chain_start(u32, u32) const { return row.node(SECRET_AT); }

    class Chain {
        Message<HEAD_BYTES + 1 + NODE_BYTES> head;
        Alike<HEAD_BYTES + 1 + NODE_BYTES, 5, 5 + NODE_WORDS> steps;

    public:
        DEVICE Chain(const Suite& suite, u32 leaf, u32 chain) : head(suite.start<1 + NODE_BYTES>(leaf, chain)), steps(head) {}

        DEVICE Node step(u32 position, const Node& value) const {
            auto message = head;
            message.put_word(5, (position - SECRET_STEPS) % 256 << 8);
            message.put<HEAD_BYTES + 1>(value.words);
            return steps.hash(message);
        }
    };

    DEVICE Node leaf(u32 index, Node* ends, u32 chains, u32 height) const {
        auto message = start<NODE_BYTES>((1 << height) + index, LEAF);
        message.put<HEAD_BYTES>(one_time_key(index, reinterpret_cast<const u32*>(ends), chains * NODE_WORDS).words);
        return message.finish<0, 5 + NODE_WORDS>(Hash());
    }

    DEVICE Node node(u32 level, u32 index, const Node& left, const Node& right, u32 height) const {
        auto message = start<2 * NODE_BYTES>((1 << height >> level) + index, INNER_NODE);
        message.put<HEAD_BYTES>(left.words);
        message.put<HEAD_BYTES + NODE_BYTES>(right.words);
        return message.finish<4, 5 + 2 * NODE_WORDS>(Hash());
    }
};
