// Leaves and nodes of OpenZeppelin's tree, over Keccak-256. In registers a node is its bytes, in little-endian words.
#include "primitive/keccak.wgsl"
#include "shape/node.wgsl"

#define SUITE_IS_LONG 1
// Keccak-256 pads with this byte, where SHA3-256 has 6.
const KECCAK_SUFFIX = 0x01u;

fn from_memory(value: Node) -> Node { return value; }
fn to_memory(value: Node) -> Node { return value; }

fn digest_of(state: KeccakState) -> Node {
    var digest: Node;
    #for i in 0..4
        digest[2 * i] = low_word(state[i]);
        digest[2 * i + 1] = high_word(state[i]);
    #endfor
    return digest;
}

// Keccak-256 of `first` and, if `is_pair`, of `second` after it.
fn keccak256(first: Node, second: Node, is_pair: bool) -> Node {
    var state = KeccakState();
    #for i in 0..4
        state[i] = join_words(first[2 * i + 1], first[2 * i]);
        let instead = join_words(0, select(0u, KECCAK_SUFFIX, i == 0));
        state[i + 4] = select(instead, join_words(second[2 * i + 1], second[2 * i]), is_pair);
    #endfor
    state[8] = join_words(0, select(0u, KECCAK_SUFFIX, is_pair));
    state[16] = join_words(1u << 31, 0);
    return digest_of(keccak_permute(state));
}

#if HASHES_LEAVES
// Of 64 bytes. `merkle/leaf_digests` hashes any other.
fn suite_leaf(first: u32, words: u32) -> Node {
    let once = keccak256(read_node(first), read_node(first + NODE_WORDS / 2), true);
    return keccak256(once, once, false);
}
#endif

fn suite_node(left: Node, right: Node) -> Node {
    var is_sorted = true;
    #for i in 0..8
        if left[7 - i] != right[7 - i] {
            is_sorted = swap_bytes(left[7 - i]) < swap_bytes(right[7 - i]);
        }
    #endfor
    return keccak256(select_node(is_sorted, left, right), select_node(is_sorted, right, left), true);
}
