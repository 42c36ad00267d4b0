// The SHAKE suite: FIPS 205 section 11.1. All four functions are SHAKE256(PK.seed, address, nodes).
//
// Words are little-endian, as Keccak's lanes are.
#include "primitive/keccak.wgsl"
#include "shape/node.wgsl"
#include "slh_dsa/address.wgsl"

const END_MARK = 0x1fu;
#define HEAD_WORDS NODE_WORDS + 8
#define BLOCK_WORDS 34
alias Head = array<u32, HEAD_WORDS>;
alias Block = array<u32, BLOCK_WORDS>;
alias Hash = KeccakState;

// Between a word in a signature and a word in a register, either way.
fn reorder_word(word: u32) -> u32 { return word; }

// The word of a message in which `word` of a node starts.
fn message_word(previous: u32, word: u32) -> u32 { return word; }

// PRF, F, H and T for one item's public seed.
struct Suite {
    public_seed: Node,
}

fn suite_of(item: u32) -> Suite { return Suite(item_node(item, PUBLIC_SEED_AT)); }

fn head_of(suite: Suite, address: Address) -> Head {
    let figure_2 = array(address.layer, 0u, high_word(address.tree), low_word(address.tree),
                         address.purpose, address.key_pair, address.chain_or_height, address.step_or_index);
    var head: Head;
    #for i in 0..NODE_WORDS
        head[i] = suite.public_seed[i];
    #endfor
    #for i in 0..8
        head[NODE_WORDS + i] = swap_bytes(figure_2[i]);
    #endfor
    return head;
}

fn tree_hash(suite: Suite) -> Hash { return Hash(); }

fn absorb(hash: Hash, block: Block) -> Hash {
    var state = hash;
    #for i in 0..17
        state[i] ^= join_words(block[2 * i + 1], block[2 * i]);
    #endfor
    return keccak_permute(state);
}

fn digest(hash: Hash) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = select(low_word(hash[i / 2]), high_word(hash[i / 2]), i % 2 == 1);
    #endfor
    return node;
}

// Of a message of a head and `nodes` nodes: its blocks, and the last bit of its padding.
fn blocks_for(nodes: u32) -> u32 { return (HEAD_WORDS + nodes * NODE_WORDS) / BLOCK_WORDS + 1; }
fn last_word_for(nodes: u32) -> u32 { return 0x80000000; }

// A head, two nodes and `after` them.
fn hash_one_block(suite: Suite, address: Address, first: Node, second: Node, after: u32) -> Node {
    let head = head_of(suite, address);
    var block = Block();
    #for i in 0..HEAD_WORDS
        block[i] = head[i];
    #endfor
    #for i in 0..NODE_WORDS
        block[HEAD_WORDS + i] = first[i];
        block[HEAD_WORDS + NODE_WORDS + i] = second[i];
    #endfor
    block[HEAD_WORDS + 2 * NODE_WORDS] = after;
    block[BLOCK_WORDS - 1] = last_word_for(2);
    return digest(absorb(Hash(), block));
}

fn suite_prf(suite: Suite, address: Address, secret_seed: Node) -> Node { return suite_f(suite, address, secret_seed); }

fn suite_f(suite: Suite, address: Address, value: Node) -> Node {
    var padding = Node();
    padding[0] = END_MARK;
    return hash_one_block(suite, address, value, padding, 0);
}

fn suite_h(suite: Suite, address: Address, left: Node, right: Node) -> Node {
    return hash_one_block(suite, address, left, right, END_MARK);
}

// F along one chain.
struct Chain {
    suite: Suite,
    address: Address,
}

fn chain_at(suite: Suite, address: Address) -> Chain { return Chain(suite, address); }

fn chain_step(chain: Chain, position: u32, value: Node) -> Node {
    var address = chain.address;
    address.step_or_index = position;
    return suite_f(chain.suite, address, value);
}
