// SHA-256, SHA-512, SHAKE128 and SHAKE256 behind one face. Words are big-endian, whichever it is.
#pragma once
#include "shape/node.cuh"

#if SHAKE
#include "primitive/keccak.cuh"

constexpr u32 END_MARK = 0x1f000000, LENGTH_BYTES = 0;
DEVICE u32 last_word_for(u32) { return 0x80; }

struct Hash {
    u64 state[25] = {};

    DEVICE void absorb(const u32* block) {
        UNROLL for (u32 i = 0; i < BLOCK_WORDS / 2; i++) state[i] ^= join_words(swap_bytes(block[2 * i + 1]), swap_bytes(block[2 * i]));
        keccak_permute(state);
    }

    DEVICE u32 word(u32 i) const { return swap_bytes(i % 2 ? high_word(state[i / 2]) : u32(state[i / 2])); }
};

#else
constexpr u32 END_MARK = 0x80000000, LENGTH_BYTES = BLOCK_WORDS / 2;
DEVICE u32 last_word_for(u32 bytes) { return 8 * bytes; }

#if SHA512
#include "primitive/sha512.cuh"

struct Hash {
    u64 state[8] = {SHA512_INITIAL_STATE};

    DEVICE void resume(const Node& from) {
        UNROLL for (int i = 0; i < 8; i++) state[i] = join_words(from.words[2 * i], from.words[2 * i + 1]);
    }

    DEVICE void absorb(const u32* block) { sha512_compress(state, block); }
    DEVICE u32 word(u32 i) const { return i % 2 ? u32(state[i / 2]) : high_word(state[i / 2]); }
};

#else
#include "primitive/sha256.cuh"

struct Hash {
    u32 state[8] = {SHA256_INITIAL_STATE};

    DEVICE void resume(const Node& from) {
        UNROLL for (int i = 0; i < NODE_WORDS; i++) state[i] = from.words[i];
    }

    DEVICE void absorb(const u32* block) { sha256_compress(state, block); }
    DEVICE u32 word(u32 i) const { return state[i]; }
};
#endif
#endif

__device__ constexpr u32 blocks_for(u32 bytes) { return (bytes + LENGTH_BYTES) / (4 * BLOCK_WORDS) + 1; }

DEVICE Node digest(const Hash& hash) {
    Node node;
    UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = hash.word(i);
    return node;
}

// The last BYTES of a hash's input, with their padding, in registers. SKIPPED bytes have been absorbed already.
template <u32 BYTES, u32 SKIPPED = 0> struct Message {
    static constexpr u32 BLOCKS = blocks_for(BYTES), WORDS = BLOCKS * BLOCK_WORDS;
    u32 words[WORDS];

    static __device__ constexpr int in_block(int word) { return word < 0 ? 0 : word > 15 ? 15 : word; }

    DEVICE Message() : words{} {
        words[BYTES / 4] = END_MARK >> 8 * (BYTES % 4);
        words[WORDS - 1] |= last_word_for(SKIPPED + BYTES);
    }

    // Each of these adds its bits to those that are there.
    DEVICE void put_word(u32 index, u32 word) { words[index] |= word; }

    template <u32 BYTE, u32 COUNT> DEVICE void put(const u32 (&source)[COUNT]) {
        UNROLL for (u32 i = 0; i <= COUNT; i++) {
            const u32 before = i > 0 ? source[i - 1] : 0, word = i < COUNT ? source[i] : 0;
            words[BYTE / 4 + i] |= BYTE % 4 ? funnel_right(before, word, 8 * (BYTE % 4)) : word;
        }
    }

    // Words outside FIRST to LAST are constants or change seldom, which saves SHA-256 some work.
    template <int FIRST, int LAST, u32 BLOCK = 0> DEVICE Node finish(Hash hash) {
#if SHAKE || SHA512
        ROLLED for (u32 left = BLOCKS; left > 0; left--) {
            hash.absorb(words);
            UNROLL for (u32 i = BLOCK_WORDS; i < WORDS; i++) words[i - BLOCK_WORDS] = words[i];
        }
#else
        constexpr int BEFORE = 16 * BLOCK;
        sha256_compress<in_block(FIRST - BEFORE), in_block(LAST - BEFORE)>(hash.state, words + BEFORE);
        if constexpr (BLOCK + 1 < BLOCKS) return finish<FIRST, LAST, BLOCK + 1>(hash);
#endif
        return digest(hash);
    }
};

// Hashes messages of one block that differ from a first only in words FIRST to LAST. The compiler would not take what
// they share out of a loop by itself.
template <u32 BYTES, int FIRST, int LAST> struct Alike {
#if SHAKE || SHA512 || !INLINE
    DEVICE explicit Alike(const Message<BYTES>&) {}
    DEVICE Node hash(Message<BYTES> message) const { return message.template finish<FIRST, LAST>(Hash()); }
#else
    Sha256<FIRST, LAST> hoisted;

    DEVICE explicit Alike(const Message<BYTES>& first) : hoisted(Hash().state, first.words) {}

    DEVICE Node hash(const Message<BYTES>& message) const {
        Hash result;
        hoisted.compress(message.words, result.state);
        return digest(result);
    }
#endif
};
