// Where things are in the buffers. The offsets come from core/src/slh_dsa/gpu/layout.rs.
#pragma once
#include "constants.cuh"
#if SHAKE
#include "slh_dsa/suite/shake.cuh"
#else
#include "slh_dsa/suite/sha2.cuh"
#endif

constexpr u32 XMSS_LEAVES = 1 << XMSS_HEIGHT;

// A TALL set's trees are built in parts. The kernels that build then take each item as one subtree of XMSS_HEIGHT or FORS_HEIGHT,
// and give only its root. The item's leaf, or its first FORS leaf, says where that subtree starts.
DEVICE u32 first_key_pair(const KeyAddress& signer) { return TALL ? signer.key_pair : 0; }
DEVICE KeyAddress leaf_key(const KeyAddress& signer, u32 leaf) { return signer.with_key_pair(first_key_pair(signer) + leaf % XMSS_LEAVES); }

// Nodes in memory have the byte order of a signature.
DEVICE Node reorder(Node node) {
    UNROLL for (int i = 0; i < NODE_WORDS; i++) node.words[i] = reorder_word(node.words[i]);
    return node;
}
DEVICE Node load(const Node* from) { return reorder(*from); }
DEVICE void store(Node* to, const Node& node) { *to = reorder(node); }

// The parts of a signature (FIPS 205 figure 17). In a result, the root stands where R would.
template <class N> struct SignatureView {
    N* nodes;

    DEVICE N* root() const { return nodes; }
    DEVICE N* fors_secret(u32 tree) const { return nodes + 1 + tree * (1 + FORS_HEIGHT); }
    DEVICE N* fors_path(u32 tree) const { return fors_secret(tree) + 1; }
    DEVICE N* wots(u32 layer) const { return fors_secret(FORS_TREES) + layer * (CHAINS + XMSS_HEIGHT); }
    DEVICE N* xmss_path(u32 layer) const { return wots(layer) + CHAINS; }
};

DEVICE SignatureView<Node> result_of(u32* results, u32 item) { return {reinterpret_cast<Node*>(results + item * RESULT_WORDS)}; }

// With CACHING, a result is a whole XMSS tree: its nodes as a heap, then the WOTS+ signature of its root.
struct CachedTree {
    Node* nodes;

    DEVICE CachedTree(u32* results, u32 item) : nodes(result_of(results, item).nodes) {}

    DEVICE Node* node(u32 level, u32 index) const { return nodes + (XMSS_LEAVES >> level) + index; }
    DEVICE Node* root_signature() const { return nodes + 2 * XMSS_LEAVES; }
};

// One item's row of the input.
struct Item {
    const u32* row;

    DEVICE Item(const u32* items, u32 number) : row(items + number * ITEM_WORDS) {}

    DEVICE Suite suite() const { return Suite(row); }
    DEVICE Node secret_seed() const { return load(reinterpret_cast<const Node*>(row + SECRET_SEED_AT)); }
    DEVICE SignatureView<const Node> signature() const { return {reinterpret_cast<const Node*>(row + SIGNATURE_AT)}; }

    // The leaf that FORS tree `tree` reveals, counted within that tree.
    DEVICE u32 fors_leaf(u32 tree) const { return row[FORS_LEAVES_AT + tree]; }

    // The WOTS+ key that signs in `layer`: the low bits of a tree's index are its leaf in the tree above.
    DEVICE KeyAddress key(u32 layer) const {
        const u64 bottom = join_words(row[TREE_AT + 1], row[TREE_AT]);
        if (layer == 0) return {0, bottom, row[LEAF_AT]};
        const u64 below = bottom >> (layer - 1) * XMSS_HEIGHT;
        return {layer, below >> XMSS_HEIGHT, u32(below) % XMSS_LEAVES};
    }
};

// One XMSS tree of a launch that covers `layers` layers of each item, from `first_layer` up.
struct TreePlace {
    u32 item, layer;

    DEVICE TreePlace(u32 number, u32 first_layer, u32 layers) : item(number / layers), layer(first_layer + number % layers) {}

    // The node that this tree signs.
    DEVICE const Node* message(const Node* messages) const { return messages + item * LAYERS + layer; }

    // Where this tree's root goes: to the layer above, or from the top layer to the result.
    DEVICE Node* root(Node* messages, u32* results) const {
        return layer + 1 < LAYERS ? messages + item * LAYERS + layer + 1 : result_of(results, item).root();
    }
};
