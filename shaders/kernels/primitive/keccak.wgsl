// Keccak-f[1600] (FIPS 202 section 3). One thread, registers only. Lane (x, y) is at x + 5y.
#include "primitive/bits.wgsl"

alias KeccakState = array<U64, 25>;

fn keccak_round(a: KeccakState, number: u32) -> KeccakState {
    var columns: array<U64, 5>;
    #for x in 0..5
        columns[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    #endfor
    var b: KeccakState;
    #for x in 0..5
        let theta = columns[(x + 4) % 5] ^ rotate_right_64(columns[(x + 1) % 5], 63);
        #for y in 0..5
            b[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_right_64(a[x + 5 * y] ^ theta, (64 - KECCAK_ROTATIONS[x + 5 * y]) % 64);
        #endfor
    #endfor
    var next: KeccakState;
    #for i in 0..25
        const row = i / 5 * 5;
        next[i] = b[i] ^ (~b[row + (i + 1) % 5] & b[row + (i + 2) % 5]);
    #endfor
    next[0] ^= wide_constant(KECCAK_ROUND_CONSTANTS, number);
    return next;
}

// The first and last rounds stand outside the loop: a short message leaves most lanes of the one zero, and a
// short digest leaves most lanes of the other unused.
fn keccak_permute(start: KeccakState) -> KeccakState {
    var state = keccak_round(start, 0);
    for (var first = 1u; first < 23; first += KECCAK_UNROLL) {
        #for i in 0..KECCAK_UNROLL
            state = keccak_round(state, first + i);
        #endfor
    }
    return keccak_round(state, 23);
}
