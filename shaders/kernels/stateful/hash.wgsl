// SHA-256, SHA-512, SHAKE128 and SHAKE256 behind one face. Words are big-endian, whichever it is.
#include "primitive/bits.wgsl"
#include "shape/node.wgsl"

alias Block = array<u32, BLOCK_WORDS>;

#if SHAKE
#include "primitive/keccak.wgsl"

const END_MARK = 0x1f000000u;
const LENGTH_BYTES = 0u;
fn last_word_for(bytes: u32) -> u32 { return 0x80; }

alias Hash = KeccakState;

fn new_hash() -> Hash { return Hash(); }

fn absorb(hash: Hash, block: Block) -> Hash {
    var state = hash;
    #for i in 0..BLOCK_WORDS
        let word = swap_bytes(block[i]);
        state[i / 2] ^= select(join_words(0, word), join_words(word, 0), i % 2 == 1);
    #endfor
    return keccak_permute(state);
}

fn digest(hash: Hash) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = swap_bytes(select(low_word(hash[i / 2]), high_word(hash[i / 2]), i % 2 == 1));
    #endfor
    return node;
}
#else
const END_MARK = 0x80000000u;
const LENGTH_BYTES = BLOCK_WORDS / 2;
fn last_word_for(bytes: u32) -> u32 { return 8 * bytes; }

#if SHA512
#include "primitive/sha512.wgsl"

alias Hash = Sha512State;

fn new_hash() -> Hash {
    var state: Hash;
    #for i in 0..8
        state[i] = wide_constant(SHA512_INITIAL_STATE, i);
    #endfor
    return state;
}

fn resume(node: Node) -> Hash {
    var state: Hash;
    #for i in 0..8
        state[i] = join_words(node[2 * i], node[2 * i + 1]);
    #endfor
    return state;
}

fn absorb(hash: Hash, block: Block) -> Hash { return sha512_compress(hash, block); }

fn digest(hash: Hash) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = select(high_word(hash[i / 2]), low_word(hash[i / 2]), i % 2 == 1);
    #endfor
    return node;
}
#else
#include "primitive/sha256.wgsl"

alias Hash = Sha256State;

fn new_hash() -> Hash { return SHA256_INITIAL_STATE; }

#if KEY_FILLS_BLOCK
fn resume(node: Node) -> Hash { return node; }
#endif

fn absorb(hash: Hash, block: Block) -> Hash { return sha256_compress(hash, block); }

fn digest(hash: Hash) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = hash[i];
    #endfor
    return node;
}
#endif
#endif

fn blocks_for(bytes: u32) -> u32 { return (bytes + LENGTH_BYTES) / (4 * BLOCK_WORDS) + 1; }

// The last bytes of a hash's input, with room for the longest. Every place and length in one is a constant once
// these functions are inlined, which keeps it in registers.
alias Message = array<u32, MESSAGE_WORDS>;

// Adds the bits of `node` to those that are there.
fn put(message: ptr<function, Message>, byte: u32, node: Node) {
    let bits = 8 * (byte % 4);
    #for i in 0..NODE_WORDS
        message[byte / 4 + i] |= node[i] >> bits;
        message[byte / 4 + i + 1] |= (node[i] << (31 - bits)) << 1;
    #endfor
}

// `start` has absorbed `skipped` bytes, and `message` holds `bytes` more.
fn finish(start: Hash, skipped: u32, message: Message, bytes: u32) -> Node {
    var words = message;
    var left = blocks_for(bytes);
    words[bytes / 4] |= END_MARK >> (8 * (bytes % 4));
    words[left * BLOCK_WORDS - 1] |= last_word_for(skipped + bytes);
    var hash = start;
    // It ends in the middle, so that a compiler can see that with one block it is no loop.
    loop {
        var block: Block;
        #for i in 0..BLOCK_WORDS
            block[i] = words[i];
        #endfor
        hash = absorb(hash, block);
        if left == 1 {
            break;
        }
        left--;
        #for i in BLOCK_WORDS..MESSAGE_WORDS
            words[i - BLOCK_WORDS] = words[i];
        #endfor
    }
    return digest(hash);
}
