// Plonky2's Poseidon. Between rounds the state is mixed residues in limbs, and a partial round never leaves those.
#pragma once
#define CIRCULANT_ROW POSEIDON_MATRIX_ROW
#include "primitive/circulant.cuh"

// A partial round has a constant for element 0 alone.
TABLE Addend POSEIDON_K[30 * 12] = {POSEIDON_ROUND_CONSTANTS};

DEVICE void permute(u64 (&state)[12]) {
    // `corner` is what the matrix adds to element 0 besides its circulant part.
    Limbs x[12], corner = {};
    UNROLL for (int i = 0; i < 12; i++) x[i] = split(state[i]);
    ROLLED for (int round = 0; round < 30; round++) {
        const auto boxed = [&](const Limbs& own, int i) { return split(power7(joined(own, POSEIDON_K[12 * round + i]))); };
        if (round < 4 || round >= 26) {
            if (round > 0) from_residues(x);
            UNROLL for (int i = 0; i < 12; i++) x[i] = boxed(i == 0 ? x[0] + corner : x[i], i);
            corner = x[0] * 8;
            to_residues(x);
            if (round == 3) {
                UNROLL for (Limbs& residue : x) residue = carried(residue);
            }
        } else {
            // Element 0 is in three residues. Mixing took them from one unit to 64, 11 and 25, so none here passes 360.
            const Limbs before = x[0] + x[3] + x[6], after = boxed(before + corner, 0);
            corner = after * 8;
            UNROLL for (int i = 0; i < 12; i++) {
                x[i] = carried(x[i] * (i < 6 ? 4 : 2) + (i % 3 == 0 && i < 9 ? after - before : Limbs{}));
            }
        }
        mix_residues(x);
    }
    from_residues(x);
    UNROLL for (int i = 0; i < 12; i++) state[i] = joined(i == 0 ? x[0] + corner : x[i], 0);
}
