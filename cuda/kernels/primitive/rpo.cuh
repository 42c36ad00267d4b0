// Rescue-Prime Optimized.
#pragma once
#define CIRCULANT_ROW RPO_MATRIX_ROW
#include "primitive/circulant.cuh"

TABLE Addend RPO_K[14 * 12] = {RPO_ROUND_CONSTANTS};

DEVICE void permute(u64 (&state)[12]) {
    ROLLED for (int half = 0; half < 14; half++) {
        Limbs x[12];
        UNROLL for (int i = 0; i < 12; i++) x[i] = split(state[i]);
        to_residues(x), mix_residues(x), from_residues(x);
        UNROLL for (int i = 0; i < 12; i++) state[i] = joined(x[i], RPO_K[12 * half + i]);

        // Four at a time, which takes few registers. The state turns, so that no index is found at run time.
        ROLLED for (int turn = 0; turn < 3; turn++) {
            Elements<4> four = {state[0], state[1], state[2], state[3]};
            if (half % 2 == 1) {
                four = root7(four);
            } else {
                UNROLL for (int i = 0; i < 4; i++) four.each[i] = element(power7(four.each[i]));
            }
            UNROLL for (int i = 0; i < 12; i++) state[i] = i < 8 ? state[i + 4] : four.each[i - 8];
        }
    }
}
