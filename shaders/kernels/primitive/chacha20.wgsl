// The ChaCha20 block function (RFC 8439 section 2.3), with the counter and the nonce zero.
#include "platform.wgsl"

fn rotate_row(row: vec4u, bits: u32) -> vec4u {
    return (row << vec4(bits)) | (row >> vec4(32 - bits));
}

// The state's four rows.
alias ChaChaState = array<vec4u, 4>;

fn chacha20_block(key_low: vec4u, key_high: vec4u) -> ChaChaState {
    let first = vec4u(CHACHA20_CONSTANTS[0], CHACHA20_CONSTANTS[1], CHACHA20_CONSTANTS[2], CHACHA20_CONSTANTS[3]);
    var a = first;
    var b = key_low;
    var c = key_high;
    var d = vec4u();
    #for round in 0..20
        a += b; d = rotate_row(d ^ a, 16);
        c += d; b = rotate_row(b ^ c, 12);
        a += b; d = rotate_row(d ^ a, 8);
        c += d; b = rotate_row(b ^ c, 7);
        // The diagonals become columns, and next time the other way.
        b = select(b.wxyz, b.yzwx, round % 2 == 0);
        c = c.zwxy;
        d = select(d.yzwx, d.wxyz, round % 2 == 0);
    #endfor
    return ChaChaState(a + first, b + key_low, c + key_high, d);
}
