// suite_children(parents) of the GGM tree over Spongent. Words are little-endian.
#include "shape/expand.wgsl"
#include "primitive/spongent.wgsl"

// Lane 2i + b makes child b of parent i.
fn suite_children(parents: Group) -> Children {
    // The slices of the message and its padding, and then of the digest. Beside the state, they fit only in memory.
    var slices = array<u32, 18 * 8>();
    slices[0] = 0xaaaaaaaa;
    slices[18 * 8 - 1] = 0xffffffff;
    for (var word = 0u; word < 4; word++) {
        var lanes = array<u32, 32>();
        #for i in 0..GROUP_NODES
            lanes[2 * i] = parents[i][word];
            lanes[2 * i + 1] = parents[i][word];
        #endfor
        lanes = transposed(lanes);
        #for bit in 0..32
            slices[8 + 32 * word + bit] = lanes[bit];
        #endfor
    }

    var state = SpongentState();
    for (var call = 0u; call < 18 + 15; call++) {
        if call < 18 {
            #for bit in 0..8
                state[bit] ^= slices[8 * call + bit];
            #endfor
        }
        state = spongent_permute(state);
        if call >= 17 {
            #for bit in 0..8
                slices[8 * (call - 17) + bit] = state[bit];
            #endfor
        }
    }

    var both: Children;
    for (var word = 0u; word < 4; word++) {
        var lanes: array<u32, 32>;
        #for bit in 0..32
            lanes[bit] = slices[32 * word + bit];
        #endfor
        lanes = transposed(lanes);
        #for i in 0..GROUP_NODES
            both.left[i] = vec4(both.left[i].yzw, lanes[i]);
            both.right[i] = vec4(both.right[i].yzw, lanes[GROUP_NODES + i]);
        #endfor
    }
    return both;
}
