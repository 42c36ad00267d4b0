// Plonky3's Poseidon2, of WIDTH 8 or 12. The state stays in limbs.
#pragma once
#include "primitive/goldilocks.cuh"

// Each table has the entries of width 8, and then those of width 12.
TABLE Addend POSEIDON2_FULL_K[] = {POSEIDON2_FULL_CONSTANTS};
TABLE Addend POSEIDON2_PARTIAL_K[] = {POSEIDON2_PARTIAL_CONSTANTS};
constexpr int IS_WIDE = WIDTH == 12;

// From one unit to 28.
DEVICE void mix_outer(Limbs (&x)[WIDTH]) {
    Limbs sums[4] = {};
    UNROLL for (int block = 0; block < WIDTH; block += 4) {
        const Limbs before[4] = {x[block], x[block + 1], x[block + 2], x[block + 3]};
        const Limbs all = before[0] + before[1] + before[2] + before[3];
        UNROLL for (int i = 0; i < 4; i++) {
            x[block + i] = all + before[i] + before[(i + 1) % 4] * 2;
            sums[i] = sums[i] + x[block + i];
        }
    }
    UNROLL for (int i = 0; i < WIDTH; i++) x[i] = x[i] + sums[i % 4];
}

// The sum is carried, so a round multiplies an element by its entry of the diagonal, at most 4, and adds a unit.
// Two rounds stay under 22 units, and so does an element whose entry is at most 1 through all of them.
DEVICE void partial_rounds(Limbs (&x)[WIDTH]) {
    constexpr u32 NUMERATORS[] = {POSEIDON2_NUMERATORS}, HALVINGS[] = {POSEIDON2_HALVINGS};
    UNROLL for (int i = 1; i < WIDTH; i++) x[i] = carried(x[i]);
    ROLLED for (int first = 0; first < 22; first += 2) {
        UNROLL for (int round = 0; round < 2; round++) {
            x[0] = split(power7(joined(x[0], POSEIDON2_PARTIAL_K[22 * IS_WIDE + first + round])));
            Limbs sum = {};
            UNROLL for (int i = WIDTH - 1; i >= 0; i--) sum = sum + x[i];
            sum = carried(sum);
            UNROLL for (int i = 0; i < WIDTH; i++) {
                const u32 numerator = NUMERATORS[8 * IS_WIDE + i];
                x[i] = sum + halved(x[i], HALVINGS[8 * IS_WIDE + i]) * numerator;
                if (round == 1 && i > 0 && numerator * numerator > 1) x[i] = carried(x[i]);
            }
        }
    }
}

DEVICE void permute(u64 (&state)[WIDTH]) {
    Limbs x[WIDTH];
    UNROLL for (int i = 0; i < WIDTH; i++) x[i] = split(state[i]);
    mix_outer(x);
    ROLLED for (int round = 0; round < 8; round++) {
        if (round == 4) partial_rounds(x);
        const Addend* constants = POSEIDON2_FULL_K + 64 * IS_WIDE + WIDTH * round;
        UNROLL for (int i = 0; i < WIDTH; i++) x[i] = split(power7(joined(x[i], constants[i])));
        mix_outer(x);
    }
    UNROLL for (int i = 0; i < WIDTH; i++) state[i] = joined(x[i], 0);
}
