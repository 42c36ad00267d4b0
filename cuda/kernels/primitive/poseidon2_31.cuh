// Plonky3's Poseidon2 over a field of 31 bits, of WIDTH 16 or 24.
#pragma once
#include "primitive/monty31.cuh"

// Each is less p, and allows for the excess that halving has left in its element.
TABLE u32 POSEIDON2_31_K[] = {POSEIDON2_31_CONSTANTS};

DEVICE u32 s_box(u32 x, u32 constant) {
    const int sum = x + constant, square = multiply(sum, sum), cube = multiply(square, sum);
    return raised(DEGREE == 3 ? cube : multiply(cube, multiply(square, square)));
}

DEVICE void mix_outer(u32 (&x)[WIDTH]) {
    UNROLL for (int block = 0; block < WIDTH; block += 4) {
        const u32 a = x[block], b = x[block + 1], c = x[block + 2], d = x[block + 3];
        const u32 left = add(a, b), right = add(c, d), all = add(left, right);
        const u32 all_and_b = add(all, b), all_and_d = add(all, d);
        x[block] = add(all_and_b, left);
        x[block + 1] = add(all_and_b, add(c, c));
        x[block + 2] = add(all_and_d, right);
        x[block + 3] = add(all_and_d, add(a, a));
    }
    UNROLL for (int i = 0; i < 4; i++) {
        u32 sum = x[i];
        UNROLL for (int j = i + 4; j < WIDTH; j += 4) sum = add(sum, x[j]);
        UNROLL for (int j = i; j < WIDTH; j += 4) x[j] = add(x[j], sum);
    }
}

// `start` plus the elements from FIRST to END, which are at most 15. Two of them fit in a word.
template <int FIRST, int END> DEVICE u32 total(u32 start, const u32 (&x)[WIDTH]) {
    u64 sum = (END - FIRST) % 2 == 1 ? start + x[END - 1] : start;
    UNROLL for (int i = FIRST; i + 1 < END; i += 2) sum += x[i] + x[i + 1];
    return reduced(sum);
}

DEVICE u32 plus_multiple(u32 sum, u32 x, int numerator, u32 halvings) {
    const u32 size = numerator < 0 ? -numerator : numerator;
    if (size > 2) return reduced(u64(numerator < 0 ? FIELD_P - x : x) * size + sum);
    const u32 term = size == 2 ? add(x, x) : halved_with_excess(x, halvings);
    return numerator < 0 ? subtract(sum, term) : add(sum, term);
}

DEVICE void partial_round(u32 (&x)[WIDTH], u32 constant) {
    constexpr u32 NUMERATORS[] = {POSEIDON2_31_NUMERATORS}, HALVINGS[] = {POSEIDON2_31_HALVINGS};
    u32 others = total<2, 16>(x[1], x);
    if constexpr (WIDTH > 16) others = total<16, WIDTH>(others, x);
    const u32 first = s_box(x[0], constant), sum = add(others, first);
    // Its entry of the diagonal is −2.
    x[0] = subtract(others, first);
    UNROLL for (int i = 1; i < WIDTH; i++) x[i] = plus_multiple(sum, x[i], NUMERATORS[FIRST_DIAGONAL + i], HALVINGS[FIRST_DIAGONAL + i]);
}

DEVICE void permute(u32 (&x)[WIDTH]) {
    const u32* constants = POSEIDON2_31_K + FIRST_CONSTANT;
    mix_outer(x);
    ROLLED for (int round = 0; round < 8; round++) {
        if (round == 4) {
            ROLLED for (int partial = 0; partial < PARTIAL_ROUNDS; partial++) partial_round(x, *constants++);
        }
        UNROLL for (int i = 0; i < WIDTH; i++) x[i] = s_box(x[i], *constants++);
        mix_outer(x);
    }
}
