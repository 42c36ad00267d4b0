// Where things are in the buffers. The offsets come from core/src/slh_dsa/gpu/layout.rs.
#if SHAKE
#include "slh_dsa/suite/shake.wgsl"
#else
#include "slh_dsa/suite/sha2.wgsl"
#endif

const XMSS_LEAVES = 1u << XMSS_HEIGHT;

// A TALL set's trees are built in parts. The kernels that build then take each item as one subtree of XMSS_HEIGHT or FORS_HEIGHT,
// and give only its root. The item's leaf, or its first FORS leaf, says where that subtree starts.
fn first_key_pair(signer: KeyAddress) -> u32 { return TALL * signer.key_pair; }
fn leaf_key(signer: KeyAddress, leaf: u32) -> KeyAddress { return with_key_pair(signer, first_key_pair(signer) + leaf % XMSS_LEAVES); }

// Every kernel's first buffer: a row for each item.
@group(1) @binding(0) var<storage> items: array<u32>;

// Between a node in memory, which has the byte order of a signature, and one in registers, either way.
fn reorder(node: Node) -> Node {
    var reordered: Node;
    #for i in 0..NODE_WORDS
        reordered[i] = reorder_word(node[i]);
    #endfor
    return reordered;
}

// The parts of a signature (FIPS 205 figure 17), counted in nodes. In a result, the root stands where R would.
fn fors_secret_at(tree: u32) -> u32 { return 1 + tree * (1 + FORS_HEIGHT); }
fn fors_path_at(tree: u32) -> u32 { return fors_secret_at(tree) + 1; }
fn wots_at(layer: u32) -> u32 { return fors_secret_at(FORS_TREES) + layer * (CHAINS + XMSS_HEIGHT); }
fn xmss_path_at(layer: u32) -> u32 { return wots_at(layer) + CHAINS; }

// With CACHING, a result is a whole XMSS tree: its nodes as a heap, then the WOTS+ signature of its root.
fn cached_node_at(level: u32, index: u32) -> u32 { return (XMSS_LEAVES >> level) + index; }
const ROOT_SIGNATURE_AT = 2 * XMSS_LEAVES;

// The first node of an item's result.
fn result_of(item: u32) -> u32 { return item * (RESULT_WORDS / NODE_WORDS); }

fn item_word(item: u32, at: u32) -> u32 { return items[item * ITEM_WORDS + at]; }

fn item_node(item: u32, at: u32) -> Node {
    var node: Node;
    #for i in 0..NODE_WORDS
        node[i] = item_word(item, at + i);
    #endfor
    return reorder(node);
}

fn secret_seed_of(item: u32) -> Node { return item_node(item, SECRET_SEED_AT); }
fn signature_node(item: u32, node: u32) -> Node { return item_node(item, SIGNATURE_AT + node * NODE_WORDS); }

// The leaf that FORS tree `tree` reveals, counted within that tree.
fn fors_leaf_of(item: u32, tree: u32) -> u32 { return item_word(item, FORS_LEAVES_AT + tree); }

// The WOTS+ key that signs in `layer`: the low bits of a tree's index are its leaf in the tree above.
fn key_of(item: u32, layer: u32) -> KeyAddress {
    let bottom = join_words(item_word(item, TREE_AT + 1), item_word(item, TREE_AT));
    if layer == 0 {
        return KeyAddress(0, bottom, item_word(item, LEAF_AT));
    }
    let below = shift_right_64(bottom, (layer - 1) * XMSS_HEIGHT);
    return KeyAddress(layer, shift_right_64(below, XMSS_HEIGHT), low_word(below) % XMSS_LEAVES);
}

// One XMSS tree.
struct TreePlace {
    item: u32,
    layer: u32,
}

// The arguments of a launch of `count` pieces that covers `layers` layers of each item, from `first_layer` up.
struct LayerArguments {
    count: u32,
    first_layer: u32,
    layers: u32,
}

fn tree_place(number: u32, launch: LayerArguments) -> TreePlace {
    return TreePlace(number / launch.layers, launch.first_layer + number % launch.layers);
}

// Where in `messages` the node is that this tree signs.
fn message_at(place: TreePlace) -> u32 { return place.item * LAYERS + place.layer; }
