// suite_children(parents) of the GGM tree over SHA3-256. Words are little-endian.
#include "shape/expand.wgsl"
#include "primitive/keccak.wgsl"

fn suite_children(parent: Group) -> Children {
    var both: Children;
    for (var side = 0u; side < 2; side++) {
        var message: array<u32, 10>;
        message[0] = side;
        #for i in 0..8
            message[i] |= parent[i / 4][i % 4] << 8;
            message[i + 1] = parent[i / 4][i % 4] >> 24;
        #endfor
        message[8] |= 0x06 << 8;
        var state = KeccakState();
        #for i in 0..5
            state[i] = join_words(message[2 * i + 1], message[2 * i]);
        #endfor
        state[16] = join_words(1u << 31, 0);
        state = keccak_permute(state);
        both.left = both.right;
        #for i in 0..2
            both.right[i] = vec4(low_word(state[2 * i]), high_word(state[2 * i]), low_word(state[2 * i + 1]), high_word(state[2 * i + 1]));
        #endfor
    }
    return both;
}
