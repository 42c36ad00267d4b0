//! Poseidon2 (eprint 2023/323) over a field of 31 bits: the instances of Plonky3 0.8, and the reference.

use super::{BABYBEAR_P, KOALABEAR_P};
use crate::primitive::grain::grain;

pub const FULL_ROUNDS: usize = 8;
const BLOCK_MATRIX: [[u64; 4]; 4] = [[2, 3, 1, 1], [1, 2, 3, 1], [1, 1, 2, 3], [3, 1, 1, 2]];

/// The instance of one field and width.
pub struct Poseidon2<const WIDTH: usize> {
    pub p: u32,
    /// The S-box's exponent: 3 or 7.
    pub degree: u32,
    pub partial_rounds: usize,
    /// The inner matrix is all ones, plus this diagonal. Each entry is a numerator and a power of two to divide by.
    pub diagonal: [(i32, u32); WIDTH],
    in_tables: Place,
}

/// Where an instance's entries start in the kernels' tables.
struct Place {
    constant: usize,
    diagonal: usize,
}

/// An instance's round constants, in the order in which they are added.
pub struct Constants {
    plain: Vec<u64>,
    /// For the SIMD and the kernels: in Montgomery form, less p, and less what halving has added to their elements.
    pub folded: Vec<u32>,
}

#[rustfmt::skip]
pub const BABYBEAR_16: Poseidon2<16> = Poseidon2 {
    p: BABYBEAR_P, degree: 7, partial_rounds: 13, in_tables: Place { constant: 0, diagonal: 0 },
    diagonal: [
        (-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (4, 0), (-1, 1), (-3, 0), (-4, 0),
        (1, 8), (1, 2), (1, 3), (1, 27),
        (-1, 8), (-1, 4), (-1, 27),
    ],
};

#[rustfmt::skip]
pub const BABYBEAR_24: Poseidon2<24> = Poseidon2 {
    p: BABYBEAR_P, degree: 7, partial_rounds: 21, in_tables: BABYBEAR_16.after(),
    diagonal: [
        (-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (4, 0), (-1, 1), (-3, 0), (-4, 0),
        (1, 8), (1, 2), (1, 3), (1, 4), (1, 7), (1, 9), (1, 27),
        (-1, 8), (-1, 2), (-1, 3), (-1, 4), (-1, 5), (-1, 6), (-1, 7), (-1, 27),
    ],
};

#[rustfmt::skip]
pub const KOALABEAR_16: Poseidon2<16> = Poseidon2 {
    p: KOALABEAR_P, degree: 3, partial_rounds: 20, in_tables: BABYBEAR_24.after(),
    diagonal: [
        (-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (4, 0), (-1, 1), (-3, 0), (-4, 0),
        (1, 8), (1, 3), (1, 24),
        (-1, 8), (-1, 3), (-1, 4), (-1, 24),
    ],
};

#[rustfmt::skip]
pub const KOALABEAR_24: Poseidon2<24> = Poseidon2 {
    p: KOALABEAR_P, degree: 3, partial_rounds: 23, in_tables: KOALABEAR_16.after(),
    diagonal: [
        (-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (4, 0), (-1, 1), (-3, 0), (-4, 0),
        (1, 8), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 24),
        (-1, 8), (-1, 3), (-1, 4), (-1, 5), (-1, 6), (-1, 7), (-1, 9), (-1, 24),
    ],
};

impl<const WIDTH: usize> Poseidon2<WIDTH> {
    const fn constant_count(&self) -> usize {
        FULL_ROUNDS * WIDTH + self.partial_rounds
    }

    const fn after(&self) -> Place {
        Place {
            constant: self.in_tables.constant + self.constant_count(),
            diagonal: self.in_tables.diagonal + WIDTH,
        }
    }

    /// What `primitive/poseidon2_31` is compiled with, starting with its width.
    pub const fn kernel_constants(&self) -> [(&'static str, u32); 7] {
        [
            ("WIDTH", WIDTH as u32),
            ("MODULUS", self.p),
            ("MONTGOMERY_SQUARE", self.montgomery_square()),
            ("DEGREE", self.degree),
            ("PARTIAL_ROUNDS", self.partial_rounds as u32),
            ("FIRST_CONSTANT", self.in_tables.constant as u32),
            ("FIRST_DIAGONAL", self.in_tables.diagonal as u32),
        ]
    }

    /// 2^64 modulo p. A Montgomery product with it puts an element into that form.
    pub const fn montgomery_square(&self) -> u32 {
        ((1u128 << 64) % self.p as u128) as u32
    }

    /// The permutation, of canonical elements.
    #[inline(always)]
    pub fn permute(&self, constants: &Constants, state: &mut [u64; WIDTH]) {
        let (p, mut constants) = (u64::from(self.p), constants.plain.iter());
        let mut s_box = |x: &mut u64| {
            let sum = (*x + constants.next().expect("there is one for each S-box")) % p;
            *x = (1..self.degree).fold(sum, |power, _| power * sum % p);
        };
        self.mix_outer(state);
        for round in 0..FULL_ROUNDS {
            if round == FULL_ROUNDS / 2 {
                for _ in 0..self.partial_rounds {
                    s_box(&mut state[0]);
                    self.mix_inner(state);
                }
            }
            state.iter_mut().for_each(&mut s_box);
            self.mix_outer(state);
        }
    }

    /// Each block of four goes through the small matrix, and then gets the sum of all the blocks added.
    #[inline(always)]
    fn mix_outer(&self, state: &mut [u64; WIDTH]) {
        let blocks: [u64; WIDTH] =
            std::array::from_fn(|i| (0..4).map(|j| BLOCK_MATRIX[i % 4][j] * state[i / 4 * 4 + j]).sum());
        let sums: [u64; 4] = std::array::from_fn(|i| (0..WIDTH / 4).map(|block| blocks[4 * block + i]).sum());
        *state = std::array::from_fn(|i| (blocks[i] + sums[i % 4]) % u64::from(self.p));
    }

    #[inline(always)]
    fn mix_inner(&self, state: &mut [u64; WIDTH]) {
        let (p, sum) = (u64::from(self.p), state.iter().sum::<u64>());
        for (x, &(numerator, halvings)) in state.iter_mut().zip(&self.diagonal) {
            // 2^k divides p − 1, so 1 / 2^k is −(p − 1) / 2^k.
            let entry = (-i64::from(numerator) * i64::from((self.p - 1) >> halvings)).rem_euclid(p as i64);
            *x = (sum + *x * entry as u64) % p;
        }
    }

    /// Draws the round constants, and folds into them the excess that the fast forms' halving leaves.
    ///
    /// Those take x / 2^k as x / 2^k + (2^k − 1)(p − 1) / 2^k, which needs no reduction. The partial rounds are linear
    /// in all but element 0, so each element is then off by a known amount, up to its next S-box.
    pub fn constants(&self) -> Constants {
        let p = u64::from(self.p);
        let plain =
            Vec::from_iter(grain(p, WIDTH, FULL_ROUNDS, self.partial_rounds).take(self.constant_count()));
        let mut folded = Vec::from_iter(plain.iter().map(|constant| (constant << 32) % p));
        let (partial, later) = folded[FULL_ROUNDS / 2 * WIDTH..].split_at_mut(self.partial_rounds);

        let mut excess = [0; WIDTH];
        for constant in partial {
            *constant = (*constant + p - std::mem::take(&mut excess[0])) % p;
            self.mix_inner(&mut excess);
            for (own, &(numerator, halvings)) in excess.iter_mut().zip(&self.diagonal) {
                let added = (p - 1) - ((p - 1) >> halvings);
                *own = (*own + if numerator > 0 { added } else { p - added }) % p;
            }
        }
        later.iter_mut().zip(excess).for_each(|(constant, own)| *constant = (*constant + p - own) % p);
        Constants { plain, folded: folded.iter().map(|&own| (own as u32).wrapping_sub(self.p)).collect() }
    }
}
