// The SHA-512 compression function (FIPS 180-4 section 6.4.2). One thread, registers only.
#include "primitive/bits.wgsl"

alias Sha512State = array<U64, 8>;

// `block` has the high word of each pair first. Sixteen rounds make a pass of the loop, after which every name
// is back in its register; all eighty would be too much code.
fn sha512_compress(state: Sha512State, block: array<u32, 32>) -> Sha512State {
    var w: array<U64, 16>;
    #for i in 0..16
        w[i] = join_words(block[2 * i], block[2 * i + 1]);
    #endfor
    var a = state[0]; var b = state[1]; var c = state[2]; var d = state[3];
    var e = state[4]; var f = state[5]; var g = state[6]; var h = state[7];

    for (var first = 0u; first < 80; first += 16) {
        if first > 0 {
            #for i in 0..16
                let x = w[(i + 1) % 16];
                let y = w[(i + 14) % 16];
                let sigma0 = rotate_right_64(x, 1) ^ rotate_right_64(x, 8) ^ shift_right_64(x, 7);
                let sigma1 = rotate_right_64(y, 19) ^ rotate_right_64(y, 61) ^ shift_right_64(y, 6);
                w[i] = add_64(add_64(w[i], sigma0), add_64(w[(i + 9) % 16], sigma1));
            #endfor
        }
        #for i in 0..16
            let sigma0 = rotate_right_64(a, 28) ^ rotate_right_64(a, 34) ^ rotate_right_64(a, 39);
            let sigma1 = rotate_right_64(e, 14) ^ rotate_right_64(e, 18) ^ rotate_right_64(e, 41);
            let word = add_64(wide_constant(SHA512_ROUND_CONSTANTS, first + i), w[i]);
            let t1 = add_64(add_64(add_64(word, h), (e & f) ^ (~e & g)), sigma1);
            let t2 = add_64(sigma0, (a & b) ^ (a & c) ^ (b & c));
            h = g; g = f; f = e; e = add_64(d, t1); d = c; c = b; b = a; a = add_64(t1, t2);
        #endfor
    }
    return Sha512State(add_64(state[0], a), add_64(state[1], b), add_64(state[2], c), add_64(state[3], d),
                       add_64(state[4], e), add_64(state[5], f), add_64(state[6], g), add_64(state[7], h));
}
