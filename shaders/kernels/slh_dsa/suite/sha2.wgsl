// The SHA-2 suites: FIPS 205 section 11.2, and SPHINCS+ v3.0, which differs in PRF and never uses SHA-512.
//
// Words are big-endian. A compressed address is five and a half of them, so what follows it straddles words.
#include "primitive/sha256.wgsl"
#include "shape/node.wgsl"
#include "slh_dsa/address.wgsl"

const END_MARK = 0x80000000u;
#define HEAD_WORDS SHA256_HEAD_WORDS
alias Head = Sha256Head;

// Between a word in a signature and a word in a register, either way.
fn reorder_word(word: u32) -> u32 { return swap_bytes(word); }

// The word of a message in which `word` of a node starts.
fn message_word(previous: u32, word: u32) -> u32 { return funnel_right(previous, word, 16); }

// PRF, F, H and T for one item's public seed.
struct Suite {
    item: u32,
    // SHA-256 after PK.seed, as the host computed it.
    narrow: Sha256State,
}

fn suite_of(item: u32) -> Suite {
    var narrow: Sha256State;
    #for i in 0..8
        narrow[i] = item_word(item, PUBLIC_SEED_AT + i);
    #endfor
    return Suite(item, narrow);
}

// Figure 18, without its last two bytes.
fn head_of(suite: Suite, address: Address) -> Head {
    return Head(
        (address.layer << 24) | (high_word(address.tree) >> 8),
        funnel_right(high_word(address.tree), low_word(address.tree), 8),
        (low_word(address.tree) << 24) | (address.purpose << 16) | (TALL * (address.key_pair >> 16)),
        address.key_pair << 16,
        funnel_right(address.chain_or_height, address.step_or_index, 16),
    );
}

fn narrow_digest(state: Sha256State) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = state[i];
    #endfor
    return node;
}

// The hash of H and T.
#if SHA512
#include "primitive/sha512.wgsl"
#define BLOCK_WORDS 32
alias Hash = Sha512State;

// Read when needed, which saves sixteen registers.
fn tree_hash(suite: Suite) -> Hash {
    var state: Hash;
    #for i in 0..8
        state[i] = join_words(item_word(suite.item, WIDE_SEED_AT + 2 * i + 1), item_word(suite.item, WIDE_SEED_AT + 2 * i));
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
#define BLOCK_WORDS 16
alias Hash = Sha256State;

fn tree_hash(suite: Suite) -> Hash { return suite.narrow; }
fn absorb(hash: Hash, block: Block) -> Hash { return sha256_compress(hash, block); }
fn digest(hash: Hash) -> Node { return narrow_digest(hash); }
#endif
alias Block = array<u32, BLOCK_WORDS>;

// Of a message of one block for PK.seed, an address and `nodes` nodes: the later blocks, and the length in bits.
fn blocks_for(nodes: u32) -> u32 { return (22 + 4 * nodes * NODE_WORDS + BLOCK_WORDS / 2) / (4 * BLOCK_WORDS) + 1; }
fn last_word_for(nodes: u32) -> u32 { return 8 * (4 * BLOCK_WORDS + 22 + 4 * nodes * NODE_WORDS); }

// F along one chain, on which the address changes only in its last byte.
alias Chain = Sha256Begun;

fn chain_at(suite: Suite, address: Address) -> Chain { return sha256_begin(suite.narrow, head_of(suite, address)); }

fn chain_step(chain: Chain, position: u32, value: Node) -> Node {
    var block = Sha256Block();
    var previous = position;
    #for i in 0..NODE_WORDS
        block[HEAD_WORDS + i] = message_word(previous, value[i]);
        previous = value[i];
    #endfor
    block[HEAD_WORDS + NODE_WORDS] = message_word(previous, END_MARK);
    block[15] = 8 * (64 + 22 + 4 * NODE_WORDS);
    return narrow_digest(sha256_finish(chain, block));
}

fn suite_f(suite: Suite, address: Address, value: Node) -> Node {
    return chain_step(chain_at(suite, address), address.step_or_index, value);
}

#if SPHINCS_V3
// SHA-256(SK.seed, address), under the address types of the public values.
fn suite_prf(suite: Suite, secret_address: Address, secret_seed: Node) -> Node {
    var address = secret_address;
    address.purpose = select(FORS_TREE, WOTS_HASH, address.purpose == WOTS_PRF);
    let head = head_of(suite, address);
    var block = Sha256Block();
    #for i in 0..NODE_WORDS
        block[i] = secret_seed[i];
    #endfor
    #for i in 0..HEAD_WORDS
        block[NODE_WORDS + i] = head[i];
    #endfor
    block[NODE_WORDS + HEAD_WORDS] = message_word(address.step_or_index, END_MARK);
    block[15] = 8 * (4 * NODE_WORDS + 22);
    return narrow_digest(sha256_compress(SHA256_INITIAL_STATE, block));
}
#else
fn suite_prf(suite: Suite, address: Address, secret_seed: Node) -> Node { return suite_f(suite, address, secret_seed); }
#endif

fn suite_h(suite: Suite, address: Address, left: Node, right: Node) -> Node {
    let head = head_of(suite, address);
    var words = array<u32, 2 * BLOCK_WORDS>();
    #for i in 0..HEAD_WORDS
        words[i] = head[i];
    #endfor
    var previous = address.step_or_index;
    let children = array(left, right);
    #for child in 0..2
        #for i in 0..NODE_WORDS
            words[HEAD_WORDS + child * NODE_WORDS + i] = message_word(previous, children[child][i]);
            previous = children[child][i];
        #endfor
    #endfor
    words[HEAD_WORDS + 2 * NODE_WORDS] = message_word(previous, END_MARK);

    // Only SPHINCS+ v3.0's larger nodes need a second block.
    var hash = tree_hash(suite);
    let blocks = blocks_for(2);
    for (var number = 0u; number < blocks; number++) {
        var block: Block;
        #for i in 0..BLOCK_WORDS
            block[i] = select(words[BLOCK_WORDS + i], words[i], number == 0);
        #endfor
        block[BLOCK_WORDS - 1] |= select(0, last_word_for(2), number + 1 == blocks);
        hash = absorb(hash, block);
    }
    return digest(hash);
}
