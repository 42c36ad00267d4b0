// The permutation of SPONGENT-128/128/8, bit-sliced: word i holds bit i of 32 states.
#include "platform.wgsl"

alias SpongentState = array<u32, 136>;

// The S-box is seven gates, and moving bit i to 34i mod 135 only renames registers.
fn spongent_permute(start: SpongentState) -> SpongentState {
    var state = start;
    var counter = 0x7au;
    for (var round = 0u; round < 70; round++) {
        #for bit in 0..7
            let mask = 0 - ((counter >> bit) & 1);
            state[bit] ^= mask;
            state[135 - bit] ^= mask;
        #endfor
        counter = (counter << 1) | (((counter >> 6) ^ (counter >> 5)) & 1);
        let x = state;
        #for nibble in 0..34
            const i = 4 * nibble;
            let outer = (x[i + 1] | x[i + 2]) ^ x[i];
            let inner = x[i + 1] ^ x[i + 2];
            let y0 = outer ^ x[i + 2] ^ x[i + 3];
            let y1 = (x[i + 3] | ~outer) ^ inner;
            let y2 = ~((x[i + 3] & outer) | (~x[i + 3] & inner));
            state[nibble] = y0;
            state[34 + nibble] = y1;
            state[68 + nibble] = y2;
            state[102 + nibble] = x[i + 3] ^ ((y0 & y1) | (y2 & (y0 | y1)));
        #endfor
    }
    return state;
}

// Between 32 words and their 32 slices, either way: bit j of word i becomes bit i of word j.
fn transposed(before: array<u32, 32>) -> array<u32, 32> {
    var words = before;
    #for stage in 0..5
        const width = 1u << stage;
        const mask = 0xffffffffu / ((1u << width) + 1);
        #for pair in 0..16
            const i = pair / width * 2 * width + pair % width;
            let crossing = ((words[i] >> width) ^ words[i + width]) & mask;
            words[i] ^= crossing << width;
            words[i + width] ^= crossing;
        #endfor
    #endfor
    return words;
}
