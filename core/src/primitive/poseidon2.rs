//! Poseidon2 (eprint 2023/323) as Plonky3 has it for Goldilocks, of widths 8 and 12.

use std::sync::LazyLock;

use super::field::whole_state;
use super::goldilocks::simd::{Limbs, box_each, permute_in_lanes};
use super::goldilocks::{FIELD, MULTIPLICATION, P, add, inverse, multiply, power7, reduce};
use super::grain::grain;
use super::{Permutation, Table};
use crate::simd::unrolled;

const FULL_ROUNDS: usize = 8;
const PARTIAL_ROUNDS: usize = 22;
const BLOCK_MATRIX: [[u128; 4]; 4] = [[2, 3, 1, 1], [1, 2, 3, 1], [1, 1, 2, 3], [3, 1, 1, 2]];

/// The instance of one width.
pub struct Poseidon2<const WIDTH: usize> {
    /// The first four come before the partial rounds.
    pub full_constants: [[u64; WIDTH]; FULL_ROUNDS],
    /// The constant that each partial round adds to element 0.
    pub partial_constants: [u64; PARTIAL_ROUNDS],
    /// The inner matrix is all ones, plus this diagonal. Each entry is a numerator and a power of two to divide by.
    pub diagonal_fractions: [(i32, u32); WIDTH],
    diagonal: [u64; WIDTH],
}

const DIAGONAL_8: [(i32, u32); 8] = [(-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (-1, 1), (-3, 0), (-4, 0)];
#[rustfmt::skip]
const DIAGONAL_12: [(i32, u32); 12] = [
    (-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (4, 0), (-1, 1), (-3, 0), (-4, 0), (1, 2), (-1, 2), (1, 3),
];

/// Plonky3's `default_goldilocks_poseidon2_8`.
pub static WIDTH_8: LazyLock<Poseidon2<8>> = LazyLock::new(|| Poseidon2::new(DIAGONAL_8));

/// Plonky3's `default_goldilocks_poseidon2_12`, which Miden uses.
pub static WIDTH_12: LazyLock<Poseidon2<12>> = LazyLock::new(|| Poseidon2::new(DIAGONAL_12));

/// The descriptor of width 8.
pub static PERMUTATION_8: Permutation = Permutation {
    field: &FIELD,
    width: 8,
    primitive: &MULTIPLICATION,
    calls: 4 * (FULL_ROUNDS * 8 + PARTIAL_ROUNDS),
    takes_roots: false,
    permute: |state| WIDTH_8.permute(whole_state(state)),
    permute_each: |simd, columns| permute_in_lanes!(simd, columns, state => WIDTH_8.permute_lanes(&DIAGONAL_8, state)),
    file: "primitive/poseidon2",
    constants: &[],
    tables,
};

/// The descriptor of width 12.
pub static PERMUTATION_12: Permutation = Permutation {
    field: &FIELD,
    width: 12,
    primitive: &MULTIPLICATION,
    calls: 4 * (FULL_ROUNDS * 12 + PARTIAL_ROUNDS),
    takes_roots: false,
    permute: |state| WIDTH_12.permute(whole_state(state)),
    permute_each: |simd, columns| permute_in_lanes!(simd, columns, state => WIDTH_12.permute_lanes(&DIAGONAL_12, state)),
    file: "primitive/poseidon2",
    constants: &[],
    tables,
};

/// Each table has the entries of width 8, and then those of width 12.
fn tables() -> Vec<Table> {
    let (narrow, wide) = (&*WIDTH_8, &*WIDTH_12);
    let fractions = || narrow.diagonal_fractions.into_iter().chain(wide.diagonal_fractions);
    let full = [narrow.full_constants.as_flattened(), wide.full_constants.as_flattened()].concat();
    vec![
        Table::new("POSEIDON2_FULL_CONSTANTS", full),
        Table::new(
            "POSEIDON2_PARTIAL_CONSTANTS",
            [narrow.partial_constants, wide.partial_constants].concat(),
        ),
        Table::new("POSEIDON2_NUMERATORS", fractions().map(|(numerator, _)| numerator.cast_unsigned())),
        Table::new("POSEIDON2_HALVINGS", fractions().map(|(_, halvings)| halvings)),
    ]
}

impl<const WIDTH: usize> Poseidon2<WIDTH> {
    fn new(diagonal_fractions: [(i32, u32); WIDTH]) -> Self {
        let (mut drawn, mut full_constants, mut partial_constants) =
            (grain(P, WIDTH, FULL_ROUNDS, PARTIAL_ROUNDS), [[0; WIDTH]; FULL_ROUNDS], [0; PARTIAL_ROUNDS]);
        let (before, after) = full_constants.as_flattened_mut().split_at_mut(FULL_ROUNDS / 2 * WIDTH);
        before
            .iter_mut()
            .chain(&mut partial_constants)
            .chain(after)
            .zip(&mut drawn)
            .for_each(|(slot, constant)| *slot = constant);
        let diagonal = diagonal_fractions.map(|(numerator, halvings)| {
            multiply(P.wrapping_add_signed(numerator.into()), inverse(1 << halvings))
        });
        Self { full_constants, partial_constants, diagonal_fractions, diagonal }
    }

    /// The permutation.
    pub fn permute(&self, state: &mut [u64; WIDTH]) {
        self.permute_watched(state, |_| {});
    }

    /// The permutation, which shows `watch` the state after each round.
    #[inline(always)]
    pub(crate) fn permute_watched(&self, state: &mut [u64; WIDTH], mut watch: impl FnMut(&[u64; WIDTH])) {
        *state = mix_outer(state);
        for (round, constants) in self.full_constants.iter().enumerate() {
            if round == FULL_ROUNDS / 2 {
                for &constant in &self.partial_constants {
                    state[0] = power7(add(state[0], constant));
                    let sum = u128::from(reduce(state.iter().map(|&x| u128::from(x)).sum()));
                    *state = std::array::from_fn(|i| {
                        reduce(u128::from(state[i]) * u128::from(self.diagonal[i]) + sum)
                    });
                    watch(state);
                }
            }
            *state = mix_outer(&std::array::from_fn(|i| power7(add(state[i], constants[i]))));
            watch(state);
        }
    }

    /// `diagonal` is its own, given as a constant so that no multiplication by it is left.
    #[inline(always)]
    fn permute_lanes<S: fearless_simd::Simd>(
        &self,
        diagonal: &[(i32, u32); WIDTH],
        mut state: [Limbs<S>; WIDTH],
    ) -> [Limbs<S>; WIDTH] {
        mix_outer_lanes(&mut state);
        for (round, constants) in self.full_constants.iter().enumerate() {
            if round == FULL_ROUNDS / 2 {
                for (round, &constant) in self.partial_constants.iter().enumerate() {
                    // The inner matrix makes limbs up to 16 times larger.
                    if round % 5 == 0 {
                        for x in &mut state[1..] {
                            *x = x.carried();
                        }
                    }
                    partial_round_lanes(diagonal, constant, &mut state);
                }
            }
            box_each::<S, 4>(&mut state, constants, false);
            mix_outer_lanes(&mut state);
        }
        state
    }
}

#[inline(always)]
fn partial_round_lanes<S: fearless_simd::Simd, const WIDTH: usize>(
    diagonal: &[(i32, u32); WIDTH],
    constant: u64,
    state: &mut [Limbs<S>; WIDTH],
) {
    state[0] = state[0].plus(constant).power7();
    // The S-box comes last in the sum, which need not wait for it until then.
    let mut sum = state[WIDTH - 1];
    for &x in state[..WIDTH - 1].iter().rev() {
        sum = sum + x;
    }
    unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11] {
        if let Some(&(numerator, halvings)) = diagonal.get(i) {
            state[i] = sum.plus_multiple(numerator, state[i].halved(halvings));
        }
    });
}

/// As [`mix_outer`].
#[inline(always)]
fn mix_outer_lanes<S: fearless_simd::Simd, const WIDTH: usize>(state: &mut [Limbs<S>; WIDTH]) {
    let blocks = state.as_chunks_mut::<4>().0;
    for block in &mut *blocks {
        let [a, b, c, d] = *block;
        let (left, right) = (a + b, c + d);
        let (all_and_b, all_and_d) = (left + right + b, left + right + d);
        *block = [all_and_b + left, all_and_b + c + c, all_and_d + right, all_and_d + a + a];
    }
    unrolled!(i in [0 1 2 3] {
        let mut sum = blocks[0][i];
        for block in &blocks[1..] {
            sum = sum + block[i];
        }
        for block in &mut *blocks {
            block[i] = block[i] + sum;
        }
    });
}

/// Each block of four goes through the small matrix, and then gets the sum of all the blocks added.
fn mix_outer<const WIDTH: usize>(state: &[u64; WIDTH]) -> [u64; WIDTH] {
    let blocks: [u128; WIDTH] = std::array::from_fn(|i| {
        (0..4).map(|j| BLOCK_MATRIX[i % 4][j] * u128::from(state[i / 4 * 4 + j])).sum()
    });
    let sums: [u128; 4] = std::array::from_fn(|i| (0..WIDTH / 4).map(|block| blocks[4 * block + i]).sum());
    std::array::from_fn(|i| reduce(blocks[i] + sums[i % 4]))
}
