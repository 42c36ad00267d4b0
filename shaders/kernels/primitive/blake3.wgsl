// BLAKE3's compression function, truncated to a chaining value. One thread, registers only.
#include "platform.wgsl"

const CHUNK_START = 1u;
const CHUNK_END = 2u;
const PARENT = 4u;
const ROOT = 8u;

alias ChainingValue = array<vec4u, 2>;
alias Blake3Block = array<vec4u, 4>;

const BLAKE3_INITIAL = ChainingValue(
    vec4u(BLAKE3_IV[0], BLAKE3_IV[1], BLAKE3_IV[2], BLAKE3_IV[3]),
    vec4u(BLAKE3_IV[4], BLAKE3_IV[5], BLAKE3_IV[6], BLAKE3_IV[7]),
);

fn rotate_row_right(row: vec4u, bits: u32) -> vec4u {
    return (row >> vec4(bits)) | (row << vec4(32 - bits));
}

// `last_row` is the counter's two words, the block's length and the flags.
fn blake3_compress(value: ChainingValue, block: Blake3Block, last_row: vec4u) -> ChainingValue {
    // The rotations and exclusive ors alone fill an NVIDIA card's logic pipe. MIXED_ADDS adds on the multiplier's.
    #if MIXED_ADDS
    let one = constants.ones;
    #else
    let one = vec4(1u);
    #endif
    var a = value[0];
    var b = value[1];
    var c = BLAKE3_INITIAL[0];
    var d = last_row;
    #for step in 0..14
        #for part in 0..2
            var words: vec4u;
            #for column in 0..4
                const word = BLAKE3_SCHEDULE[8 * step + 2 * column + part];
                words[column] = block[word / 4][word % 4];
            #endfor
            a = b * one.x + (words * one.y + a);
            d = rotate_row_right(d ^ a, 16 - 8 * part);
            c += d * one.z;
            b = rotate_row_right(b ^ c, 12 - 5 * part);
        #endfor
        // The diagonals become columns, and next time the other way.
        b = select(b.wxyz, b.yzwx, step % 2 == 0);
        c = c.zwxy;
        d = select(d.yzwx, d.wxyz, step % 2 == 0);
    #endfor
    return ChainingValue(a ^ c, b ^ d);
}
