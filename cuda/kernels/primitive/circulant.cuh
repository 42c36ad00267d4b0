// Twelve elements times the circulant matrix whose first row is CIRCULANT_ROW, in 54 products and not 144.
//
// t^12 − 1 is (t^6 − 1)(t^6 + 1), so the sums and the differences of the two halves are each mixed apart; and the
// same again for the sums. Both matrices that use this were chosen so that halving their rows leaves whole numbers.
#pragma once
#include "primitive/goldilocks.cuh"

// The row that mixes N sums. It is made while compiling: NVRTC would otherwise build it in local memory, each round.
template <int N> struct CirculantRow {
    int entries[N] = {};

    __device__ constexpr CirculantRow() {
        const int whole[12] = {CIRCULANT_ROW};
        for (int i = 0; i < 12; i++) entries[i % N] += whole[i];
        for (int& entry : entries) entry = entry * N / 12;
    }
};

// Multiplies the size of the limbs by the sum of the row.
template <int N> DEVICE void circulant(Limbs (&x)[N]) {
    constexpr CirculantRow<N> ROW;
    if constexpr (N == 3) {
        const Limbs before[3] = {x[0], x[1], x[2]};
        UNROLL for (int i = 0; i < 3; i++) {
            x[i] = {};
            UNROLL for (int j = 0; j < 3; j++) x[i] = x[i] + before[(i + j) % 3] * ROW.entries[j];
        }
    } else {
        constexpr int HALF = N / 2;
        Limbs sums[HALF], differences[HALF];
        UNROLL for (int i = 0; i < HALF; i++) butterfly(x[i], x[i + HALF], sums[i], differences[i]);
        circulant(sums);
        UNROLL for (int i = 0; i < HALF; i++) {
            Limbs mixed = {};
            UNROLL for (int j = 0; j < HALF; j++) {
                const int entry = (ROW.entries[j] - ROW.entries[j + HALF]) / 2;
                mixed = mixed + differences[(i + j) % HALF] * (i + j < HALF ? entry : -entry);
            }
            x[i] = sums[i] + mixed, x[i + HALF] = sums[i] - mixed;
        }
    }
}
