// The value that chains and trees are made of.
#include "platform.wgsl"

alias Node = array<u32, NODE_WORDS>;

// WGSL's own `select` takes no arrays.
fn select_node(first: bool, a: Node, b: Node) -> Node {
    var chosen: Node;
    #for i in 0..NODE_WORDS
        chosen[i] = select(b[i], a[i], first);
    #endfor
    return chosen;
}
