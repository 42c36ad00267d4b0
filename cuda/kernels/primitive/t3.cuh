// The width-3 Poseidon and, with RESCUE, Rescue. They are not secure.
#pragma once
#include "primitive/goldilocks.cuh"

// Poseidon's, and then Rescue's.
TABLE u64 T3_K[2 * 64] = {T3_ROUND_CONSTANTS};
TABLE u64 T3_MATRIX[5] = {T3_MATRIX_ENTRIES};

DEVICE void permute(u64 (&state)[3]) {
    ROLLED for (int round = 0; round < 64; round++) {
        Elements<3> x = {add_canonical(state[0], T3_K[64 * RESCUE + round]), state[1], state[2]};
        if (RESCUE && round % 2 == 0) {
            x = root7(x);
        } else {
            UNROLL for (int i = 0; i < 3; i++) x.each[i] = element(power7(x.each[i]));
        }
        UNROLL for (int i = 0; i < 3; i++) {
            const u64* row = T3_MATRIX + i;
            state[i] = total({product(x.each[0], row[0]), product(x.each[1], row[1]), product(x.each[2], row[2])});
        }
    }
}
