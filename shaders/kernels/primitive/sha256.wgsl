// The SHA-256 compression function (FIPS 180-4 section 6.2.2). One thread, registers only.
//
// Drivers inline every call, and take long over each copy: keep to few places that hash.
#include "platform.wgsl"

alias Sha256State = array<u32, 8>;

// Rotates and boolean functions keep an NVIDIA card's logic pipe full. With MIXED_ADDS some additions go to the
// multiplier's, as a * 1 + b. Given a single 1 a compiler factors the product out again, so each few rounds have their own.
fn add_on_multiplier(a: u32, b: u32, round: u32) -> u32 {
    #if MIXED_ADDS
    return a * constants.ones[round / 8][round / 2 % 4] + b;
    #else
    return a + b;
    #endif
}

fn sha256_compress(state: Sha256State, block: array<u32, 16>) -> Sha256State {
    var w = block;
    var a = state[0]; var b = state[1]; var c = state[2]; var d = state[3];
    var e = state[4]; var f = state[5]; var g = state[6]; var h = state[7];

    #for i in 0..64
        if i >= 16 {
            let x = w[(i + 1) % 16];
            let y = w[(i + 14) % 16];
            let sigma0 = ((x >> 7) | (x << 25)) ^ ((x >> 18) | (x << 14)) ^ (x >> 3);
            let sigma1 = ((y >> 17) | (y << 15)) ^ ((y >> 19) | (y << 13)) ^ (y >> 10);
            w[i % 16] = add_on_multiplier(sigma0, w[i % 16] + w[(i + 9) % 16], i) + sigma1;
        }
        // A card may rotate and add in one instruction, so one rotation of each sigma comes last.
        let of_a = a ^ ((a >> 11) | (a << 21)) ^ ((a >> 20) | (a << 12));
        let of_e = e ^ ((e >> 5) | (e << 27)) ^ ((e >> 19) | (e << 13));
        let sigma0 = (of_a >> 2) | (of_a << 30);
        let sigma1 = (of_e >> 6) | (of_e << 26);
        let word = add_on_multiplier(h, SHA256_ROUND_CONSTANTS[i] + w[i % 16], i);
        let t1 = add_on_multiplier((e & f) ^ (~e & g), word, i) + sigma1;
        let first = add_on_multiplier((a & b) ^ (a & c) ^ (b & c), t1, i) + sigma0;
        h = g; g = f; f = e; e = d + t1; d = c; c = b; b = a; a = first;
    #endfor

    return Sha256State(state[0] + a, state[1] + b, state[2] + c, state[3] + d,
                       state[4] + e, state[5] + f, state[6] + g, state[7] + h);
}
