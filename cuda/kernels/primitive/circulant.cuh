// Twelve elements times the circulant matrix whose first row is CIRCULANT_ROW, in 54 products and not 144.
//
// t^12 − 1 is (t^6 − 1)(t^6 + 1), so the sums and the differences of the two halves are each mixed apart; and the
// same again for the sums. Both matrices that use this were chosen so that halving their rows leaves whole numbers.
#pragma once
#include "primitive/goldilocks.cuh"

// Entry j of the row that mixes `size` sums.
__device__ constexpr int circulant_entry(int size, int j) {
    const int row[12] = {CIRCULANT_ROW};
    int sum = 0;
    for (int i = j; i < 12; i += size) sum += row[i];
    return sum * size / 12;
}

// Multiplies the size of the limbs by the sum of the row.
template <int N> DEVICE void circulant(Limbs (&x)[N]) {
    if constexpr (N == 3) {
        const Limbs before[3] = {x[0], x[1], x[2]};
        UNROLL for (int i = 0; i < 3; i++) {
            x[i] = {};
            UNROLL for (int j = 0; j < 3; j++) x[i] = x[i] + before[(i + j) % 3] * circulant_entry(3, j);
        }
    } else {
        constexpr int HALF = N / 2;
        Limbs sums[HALF], differences[HALF];
        UNROLL for (int i = 0; i < HALF; i++) sums[i] = x[i] + x[i + HALF], differences[i] = x[i] - x[i + HALF];
        circulant(sums);
        UNROLL for (int i = 0; i < HALF; i++) {
            Limbs mixed = {};
            UNROLL for (int j = 0; j < HALF; j++) {
                const int entry = (circulant_entry(N, j) - circulant_entry(N, j + HALF)) / 2;
                mixed = mixed + differences[(i + j) % HALF] * (i + j < HALF ? entry : -entry);
            }
            x[i] = sums[i] + mixed, x[i + HALF] = sums[i] - mixed;
        }
    }
}
