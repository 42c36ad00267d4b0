// Plonky2's Poseidon. The state stays in limbs, which each round takes from one unit to 264.
#pragma once
#define CIRCULANT_ROW POSEIDON_MATRIX_ROW
#include "primitive/circulant.cuh"

// A partial round has a constant for element 0 alone.
TABLE u64 POSEIDON_K[30 * 12] = {POSEIDON_ROUND_CONSTANTS};

DEVICE void permute(u64 (&state)[12]) {
    Limbs x[12];
    UNROLL for (int i = 0; i < 12; i++) x[i] = split(state[i]);
    ROLLED for (int round = 0; round < 30; round++) {
        const auto boxed = [&](int i) { return split(power7(joined(x[i], POSEIDON_K[12 * round + i]))); };
        if (round < 4 || round >= 26) {
            UNROLL for (int i = 0; i < 12; i++) x[i] = boxed(i);
        } else {
            UNROLL for (int i = 0; i < 12; i++) x[i] = i == 0 ? boxed(0) : carried(x[i]);
        }
        const Limbs corner = x[0] * 8;
        circulant(x);
        x[0] = x[0] + corner;
    }
    UNROLL for (int i = 0; i < 12; i++) state[i] = joined(x[i], 0);
}
