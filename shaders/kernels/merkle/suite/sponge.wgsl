// Leaves and nodes of the trees over any field. A node's elements are canonical.
// A permutation absorbs RATE elements, which go into the state from FIRST_INPUT on.
//
// The file PERMUTATION defines permuted(), and its field's Element, WIDE_ELEMENTS, is_canonical(), canonical(),
// imported() and exported().
#include "shape/node.wgsl"
#include PERMUTATION

#define SUITE_IS_LONG 0
const ELEMENT_WORDS = 1 + WIDE_ELEMENTS;
const DIGEST_ELEMENTS = NODE_WORDS / ELEMENT_WORDS;

alias State = array<Element, WIDTH>;

#if WIDE_ELEMENTS
// Element `index` of those that start at pair `first` of `rows`.
fn read_element(first: u32, index: u32) -> Element { return rows[first + index]; }
fn element_from(low: u32, high: u32) -> Element { return Element(low, high); }
fn word_of(x: Element, index: u32) -> u32 { return x[index]; }
#else
fn read_element(first: u32, index: u32) -> Element { return word_at(2 * first + index); }
fn element_from(low: u32, high: u32) -> Element { return low; }
fn word_of(x: Element, index: u32) -> u32 { return x; }
#endif

fn from_memory(value: Node) -> Node {
    var own: Node;
    #for i in 0..NODE_WORDS
        own[i] = word_of(imported(element_from(value[i & ~WIDE_ELEMENTS], value[i | WIDE_ELEMENTS])), i % ELEMENT_WORDS);
    #endfor
    return own;
}

fn to_memory(value: Node) -> Node {
    var seen: Node;
    #for i in 0..NODE_WORDS
        seen[i] = word_of(exported(element_from(value[i & ~WIDE_ELEMENTS], value[i | WIDE_ELEMENTS])), i % ELEMENT_WORDS);
    #endfor
    return seen;
}

fn digest_of(state: State) -> Node {
    var digest: Node;
    #for i in 0..NODE_WORDS
        digest[i] = word_of(canonical(state[i / ELEMENT_WORDS]), i % ELEMENT_WORDS);
    #endfor
    return digest;
}

// What stands in memory for a node above an element that is not below p.
fn poison() -> Node {
    var value: Node;
    #for i in 0..NODE_WORDS
        value[i] = 0xffffffff;
    #endfor
    return value;
}

fn is_poison(value: Node) -> bool { return !is_canonical(element_from(value[0], value[1])); }

#if HASHES_LEAVES
fn suite_leaf(leaf: u32, words: u32) -> Node {
    let elements = words / ELEMENT_WORDS;
    var state: State;
    state[RATE] = element_from(MIDEN_PADDING * (elements % RATE), 0);
    for (var first = 0u; first < elements; first += RATE) {
        #for slot in 0..WIDTH
            const i = (slot + WIDTH - FIRST_INPUT) % WIDTH;
            if i < RATE && first + i < elements {
                state[slot] = imported(read_element(leaf, first + i));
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
        const low = i & ~WIDE_ELEMENTS;
        const high = i | WIDE_ELEMENTS;
        state[FIRST_INPUT + i / ELEMENT_WORDS] = element_from(left[low], left[high]);
        state[FIRST_INPUT + DIGEST_ELEMENTS + i / ELEMENT_WORDS] = element_from(right[low], right[high]);
    #endfor
    return digest_of(permuted(state));
}
