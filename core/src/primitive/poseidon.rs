//! Plonky2's Poseidon, of width 12.

use std::ops::Range;
use std::sync::LazyLock;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::field::whole_state;
use super::goldilocks::simd::{self, Limbs, permute_in_lanes};
use super::goldilocks::{FIELD, MULTIPLICATION, P, add, circulant, multiply, power7};
use super::{Permutation, Table};

/// The first row of the matrix's circulant part.
pub const MATRIX_ROW: [u32; 12] = [17, 15, 41, 16, 2, 28, 13, 13, 39, 18, 34, 20];
/// What the matrix has besides, in its first corner.
const MATRIX_CORNER: u64 = 8;
/// The rounds, of 30, in which only element 0 goes through the S-box.
const PARTIAL_ROUNDS: Range<usize> = 4..26;

/// Plonky2 drew them from this generator, as `gen_range(0..P)` of rand 0.8 does.
pub static ROUND_CONSTANTS: LazyLock<[[u64; 12]; 30]> = LazyLock::new(|| {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let scaled = std::iter::repeat_with(|| u128::from(rng.next_u64()) * u128::from(P));
    let mut drawn = scaled.filter(|&scaled| (scaled as u64) < P).map(|scaled| (scaled >> 64) as u64);
    std::array::from_fn(|_| std::array::from_fn(|_| drawn.next().expect("it never ends")))
});

/// The descriptor of Plonky2's Poseidon.
pub static PERMUTATION: Permutation = Permutation {
    field: &FIELD,
    width: 12,
    primitive: &MULTIPLICATION,
    calls: 4 * (8 * 12 + 22),
    takes_roots: false,
    permute: |state| permute(whole_state(state)),
    permute_each: |simd, columns| permute_in_lanes!(simd, columns, state => permute_lanes(state)),
    file: "primitive/poseidon",
    constants: &[],
    tables: || {
        vec![
            Table::new("POSEIDON_ROUND_CONSTANTS", deferred_constants().into_iter().flatten()),
            Table::new("POSEIDON_BOXED_ZEROS", boxed_zeros()),
            Table::new("POSEIDON_MATRIX_ROW", MATRIX_ROW),
        ]
    },
};

/// The permutation.
pub fn permute(state: &mut [u64; 12]) {
    for (round, constants) in ROUND_CONSTANTS.iter().enumerate() {
        state.iter_mut().zip(constants).for_each(|(x, &constant)| *x = add(*x, constant));
        let boxed = if PARTIAL_ROUNDS.contains(&round) { 1 } else { 12 };
        state[..boxed].iter_mut().for_each(|x| *x = power7(*x));
        *state = mix(state);
    }
}

#[inline(always)]
fn permute_lanes<S: fearless_simd::Simd>(mut state: [Limbs<S>; 12]) -> [Limbs<S>; 12] {
    static CONSTANTS: LazyLock<[[u64; 12]; 30]> = LazyLock::new(deferred_constants);
    for (round, constants) in CONSTANTS.iter().enumerate() {
        if PARTIAL_ROUNDS.contains(&round) {
            state[0] = state[0].plus(constants[0]).power7();
            // The matrix makes limbs up to 264 times larger.
            if round % 2 == 0 {
                for x in &mut state[1..] {
                    *x = x.carried();
                }
            }
        } else {
            simd::box_each::<S, 4>(&mut state, constants, false);
        }
        let first = state[0];
        state = simd::circulant(&MATRIX_ROW, state);
        state[0] = state[0].plus_multiple(MATRIX_CORNER as i32, first);
    }
    state
}

fn mix(state: &[u64; 12]) -> [u64; 12] {
    let mut mixed = circulant(&MATRIX_ROW, state);
    mixed[0] = add(mixed[0], multiply(MATRIX_CORNER, state[0]));
    mixed
}

/// Constants that give the same permutation, and of which a partial round has only the first. The others meet no
/// S-box there, so they can go through the matrix and join the next round's.
pub fn deferred_constants() -> [[u64; 12]; 30] {
    let mut constants = *ROUND_CONSTANTS;
    for round in PARTIAL_ROUNDS {
        let mut deferred = [0; 12];
        deferred[1..].swap_with_slice(&mut constants[round][1..]);
        constants[round + 1].iter_mut().zip(mix(&deferred)).for_each(|(own, more)| *own = add(*own, more));
    }
    constants
}

/// What the first round's S-boxes make of the last four elements, when those are zero.
pub fn boxed_zeros() -> impl Iterator<Item = u64> {
    ROUND_CONSTANTS[0][8..].iter().copied().map(power7)
}
