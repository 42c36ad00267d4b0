// Plonky2's Poseidon. Between rounds the state is residues in limbs, and a partial round never leaves those.
#pragma once
#define CIRCULANT_ROW POSEIDON_MATRIX_ROW
#include "primitive/circulant.cuh"

// A partial round has a constant for element 0 alone.
TABLE Addend POSEIDON_K[30 * 12] = {POSEIDON_ROUND_CONSTANTS};

DEVICE Limbs boxed(const Limbs& x, int round, int i) { return split(power7(joined(x, POSEIDON_K[12 * round + i]))); }

// A node and the start of a leaf have zeros for their last four elements, whose S-boxes are then known.
DEVICE void box_first_round(const u64 (&state)[12], Limbs (&x)[12]) {
    constexpr u64 CONSTANTS[30 * 12] = {POSEIDON_ROUND_CONSTANTS}, BOXED_ZEROS[4] = {POSEIDON_BOXED_ZEROS};
    const auto box = [&](int i) { x[i] = split(power7(add_canonical(state[i], CONSTANTS[i]))); };
    if ((state[8] | state[9] | state[10] | state[11]) == 0) {
        UNROLL for (int i = 8; i < 12; i++) x[i] = split(BOXED_ZEROS[i - 8]);
    } else {
        UNROLL for (int i = 8; i < 12; i++) box(i);
    }
    UNROLL for (int i = 0; i < 8; i++) box(i);
}

// Each round starts with the matrix of the one before, which keeps the card busy while a lone S-box waits for its
// products. `corner` is what that matrix adds to element 0 besides its circulant part.
DEVICE void permute(u64 (&state)[12]) {
    Limbs x[12];
    box_first_round(state, x);
    Limbs corner = x[0] * 8;
    to_residues(x);
    ROLLED for (int round = 1; round < 30; round++) {
        if (round == 4) {
            UNROLL for (Limbs& residue : x) residue = carried(residue);
            ROLLED for (; round < 26; round++) {
                mix_residues(x);
                // Element 0 is in three residues. Mixing took them from one unit to 64, 11 and 25, so none here passes 360.
                const Limbs before = x[0] + x[3] + x[6], after = boxed(before + corner, round, 0);
                corner = after * 8;
                UNROLL for (int i = 0; i < 12; i++) {
                    x[i] = carried(x[i] * (i < 6 ? 4 : 2) + (i % 3 == 0 && i < 9 ? after - before : Limbs{}));
                }
            }
        }
        mix_residues(x);
        from_residues(x);
        UNROLL for (int i = 0; i < 12; i++) x[i] = boxed(i == 0 ? x[0] + corner : x[i], round, i);
        corner = x[0] * 8;
        to_residues(x);
    }
    mix_residues(x);
    from_residues(x);
    UNROLL for (int i = 0; i < 12; i++) state[i] = joined(i == 0 ? x[0] + corner : x[i], 0);
}
