// For the kernels that finish an XMSS tree, which supply `messages` and `results`.
#include "slh_dsa/layout.wgsl"

// A tree's root goes to the layer above, or from the top layer to the result.
fn store_root(place: TreePlace, root: Node) {
    if place.layer + 1 < LAYERS {
        messages[message_at(place) + 1] = reorder(root);
    } else {
        results[result_of(place.item)] = reorder(root);
    }
}
