// Leaves and nodes of the Goldilocks trees. A node's elements are canonical.
#include "shape/node.wgsl"
#include PERMUTATION

#define SUITE_IS_LONG 0
const DIGEST_ELEMENTS = NODE_WORDS / 2;
// The elements that one permutation absorbs. They go into the state from FIRST_INPUT on.
const RATE = WIDTH - DIGEST_ELEMENTS;

alias State = array<Element, WIDTH>;

// Users see a node as it is in registers.
fn reorder(value: Node) -> Node {
    return value;
}

fn digest_of(state: State) -> Node {
    var digest: Node;
    #for i in 0..NODE_WORDS
        digest[i] = canonical(state[i / 2])[i % 2];
    #endfor
    return digest;
}

#if HASHES_LEAVES
fn suite_leaf(leaf: u32, words: u32) -> Node {
    let elements = words / 2;
    var state: State;
    state[RATE].x = MIDEN_PADDING * (elements % RATE);
    for (var first = 0u; first < elements; first += RATE) {
        #for slot in 0..WIDTH
            const i = (slot + WIDTH - FIRST_INPUT) % WIDTH;
            if i < RATE && first + i < elements {
                state[slot] = rows[leaf + first + i];
            } else if i < RATE && MIDEN_PADDING == 1 {
                state[slot] = Element();
            }
        #endfor
        if UNHASHED_SHORT_LEAVES == 0 || elements > DIGEST_ELEMENTS {
            state = permuted(state);
        }
    }
    return digest_of(state);
}
#endif

fn suite_node(left: Node, right: Node) -> Node {
    var state: State;
    #for i in 0..NODE_WORDS
        state[FIRST_INPUT + i / 2][i % 2] = left[i];
        state[FIRST_INPUT + DIGEST_ELEMENTS + i / 2][i % 2] = right[i];
    #endfor
    return digest_of(permuted(state));
}
