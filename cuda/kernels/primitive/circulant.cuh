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

template <int HALF> DEVICE void butterflies(Limbs (&x)[12]) {
    UNROLL for (int i = 0; i < HALF; i++) {
        const Limbs first = x[i], second = x[HALF + i];
        x[i] = first + second, x[HALF + i] = first - second;
    }
}

// Three sums of four elements, three differences of sums of two, and six differences.
DEVICE void to_residues(Limbs (&x)[12]) { butterflies<6>(x), butterflies<3>(x); }

// Undoes that, except for a factor of 4 in the first six residues and of 2 in the others. mix_residues divides by those.
DEVICE void from_residues(Limbs (&x)[12]) { butterflies<3>(x), butterflies<6>(x); }

template <int HALF> DEVICE void mix_differences(const Limbs (&x)[12], Limbs (&mixed)[12]) {
    constexpr CirculantRow<2 * HALF> ROW;
    UNROLL for (int i = 0; i < HALF; i++) {
        Limbs plain = {}, scaled[HALF] = {};
        UNROLL for (int j = 0; j < HALF; j++) {
            const int entry = (ROW.entries[j] - ROW.entries[j + HALF]) / 2;
            const Limbs term = x[HALF + (i + j) % HALF] * (i + j < HALF ? entry : -entry);
            Limbs& place = entry * entry == 1 ? plain : scaled[j];
            place = place + term;
        }
        // In this order, three plain terms take one instruction, and each of the others one.
        mixed[HALF + i] = plain;
        UNROLL for (const Limbs& term : scaled) mixed[HALF + i] = mixed[HALF + i] + term;
    }
}

// Between to_residues and from_residues, this multiplies the size of the limbs by the sum of the row.
DEVICE void mix_residues(Limbs (&x)[12]) {
    constexpr CirculantRow<3> ROW;
    Limbs mixed[12];
    UNROLL for (int i = 0; i < 3; i++) {
        mixed[i] = (x[0] + x[1] + x[2]) * ROW.entries[0];
        UNROLL for (int j = 1; j < 3; j++) mixed[i] = mixed[i] + x[(i + j) % 3] * (ROW.entries[j] - ROW.entries[0]);
    }
    mix_differences<3>(x, mixed), mix_differences<6>(x, mixed);
    UNROLL for (int i = 0; i < 12; i++) x[i] = mixed[i];
}
