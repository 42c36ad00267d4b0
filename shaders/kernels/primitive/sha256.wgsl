// The SHA-256 compression function (FIPS 180-4 section 6.2.2). One thread, registers only.
//
// Drivers inline every call, and take long over each copy: keep to few places that hash.
#include "platform.wgsl"

alias Sha256State = array<u32, 8>;
alias Sha256Block = array<u32, 16>;

// The first words of a block, which stay the same along a chain.
#define SHA256_HEAD_WORDS 5
alias Sha256Head = array<u32, SHA256_HEAD_WORDS>;

// A compression as far as its head takes it.
struct Sha256Begun {
    start: Sha256State,
    midway: Sha256State,
    // Each word but the last with the sigma of the next, as the schedule will add them.
    schedule: Sha256Head,
}

// Rotates and boolean functions keep an NVIDIA card's logic pipe full. With MIXED_ADDS some additions go to the
// multiplier's, as a * 1 + b. A compiler would factor a common 1 out again, so each term of a sum has its own.
fn sha256_ones() -> vec4u {
    #if MIXED_ADDS
    return constants.ones;
    #else
    return vec4(1u);
    #endif
}

fn sha256_round(v: Sha256State, input: u32, one: vec4u) -> Sha256State {
    let a = v[0]; let b = v[1]; let c = v[2]; let d = v[3];
    let e = v[4]; let f = v[5]; let g = v[6]; let h = v[7];
    // A card may rotate and add in one instruction, so one rotation of each sigma comes last.
    let of_a = a ^ ((a >> 11) | (a << 21)) ^ ((a >> 20) | (a << 12));
    let of_e = e ^ ((e >> 5) | (e << 27)) ^ ((e >> 19) | (e << 13));
    let sigma0 = (of_a >> 2) | (of_a << 30);
    let sigma1 = (of_e >> 6) | (of_e << 26);
    let t1 = ((e & f) ^ (~e & g)) * one.y + (h * one.x + input) + sigma1;
    return Sha256State(((a & b) ^ (a & c) ^ (b & c)) * one.z + t1 + sigma0, a, b, c, d + t1, e, f, g);
}

fn sha256_begin(start: Sha256State, head: Sha256Head) -> Sha256Begun {
    var begun = Sha256Begun(start, start, head);
    let one = sha256_ones();
    #for i in 0..SHA256_HEAD_WORDS
        begun.midway = sha256_round(begun.midway, SHA256_ROUND_CONSTANTS[i] + head[i], one);
    #endfor
    #for i in 1..SHA256_HEAD_WORDS
        let x = head[i];
        begun.schedule[i - 1] += ((x >> 7) | (x << 25)) ^ ((x >> 18) | (x << 14)) ^ (x >> 3);
    #endfor
    return begun;
}

// Reads `block` only past its head.
fn sha256_finish(begun: Sha256Begun, block: Sha256Block) -> Sha256State {
    var w = block;
    #for i in 0..SHA256_HEAD_WORDS
        w[i] = begun.schedule[i];
    #endfor
    var v = begun.midway;
    let one = sha256_ones();
    #for i in SHA256_HEAD_WORDS..64
        if i >= 16 {
            let x = select(w[(i + 1) % 16], 0, i < 15 + SHA256_HEAD_WORDS);
            let y = w[(i + 14) % 16];
            let sigma0 = ((x >> 7) | (x << 25)) ^ ((x >> 18) | (x << 14)) ^ (x >> 3);
            let sigma1 = ((y >> 17) | (y << 15)) ^ ((y >> 19) | (y << 13)) ^ (y >> 10);
            w[i % 16] = sigma0 * one.w + (w[i % 16] + w[(i + 9) % 16]) + sigma1;
        }
        v = sha256_round(v, SHA256_ROUND_CONSTANTS[i] + w[i % 16], one);
    #endfor
    #for i in 0..8
        v[i] += begun.start[i];
    #endfor
    return v;
}

fn sha256_compress(state: Sha256State, block: Sha256Block) -> Sha256State {
    return sha256_finish(sha256_begin(state, Sha256Head(block[0], block[1], block[2], block[3], block[4])), block);
}
