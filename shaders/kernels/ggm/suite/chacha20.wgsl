// suite_children(parents) of the GGM tree over ChaCha20. Words are little-endian.
#include "shape/expand.wgsl"
#include "primitive/chacha20.wgsl"

fn suite_children(parent: Group) -> Children {
    let block = chacha20_block(parent[0], parent[1]);
    return Children(Group(block[0], block[1]), Group(block[2], block[3]));
}
