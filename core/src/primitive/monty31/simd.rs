//! Poseidon2 over a field of 31 bits, in vector lanes.

use fearless_simd::prelude::*;

use super::poseidon2::{Constants, FULL_ROUNDS, Poseidon2};
use crate::primitive::Columns;
use crate::simd::unrolled;

/// The low half of a word.
const LOW: u64 = 0xffff_ffff;

/// Arithmetic modulo `p`, in Montgomery form. An element in a 32-bit lane is below p.
#[derive(Clone, Copy)]
struct Modulo {
    p: u32,
}

impl Modulo {
    /// From below 2p.
    #[inline(always)]
    fn reduced<S: Simd>(self, x: S::u32s) -> S::u32s {
        x.min(x - self.p)
    }

    /// From at least −p.
    #[inline(always)]
    fn raised<S: Simd>(self, x: S::u32s) -> S::u32s {
        x.min(x + self.p)
    }

    #[inline(always)]
    fn add<S: Simd>(self, a: S::u32s, b: S::u32s) -> S::u32s {
        self.reduced::<S>(a + b)
    }

    /// The Montgomery product of the low halves, in the high half. That is below a b / 2^32 + p.
    #[inline(always)]
    fn product_above<S: Simd>(self, a: S::u64s, b: S::u64s) -> S::u64s {
        let product = (a & LOW) * (b & LOW);
        // p − 2 is −1 / p modulo 2^32.
        let quotient = (product & LOW) * u64::from(self.p - 2);
        product + (quotient & LOW) * u64::from(self.p)
    }

    #[inline(always)]
    fn product<S: Simd>(self, a: S::u64s, b: S::u64s) -> S::u64s {
        self.product_above::<S>(a, b) >> 32
    }

    /// The low half of `x` to the power `degree`, in the high half, and below 2p.
    #[inline(always)]
    fn power_above<S: Simd>(self, x: S::u64s, degree: u32) -> S::u64s {
        let square = self.product::<S>(x, x);
        if degree == 3 {
            return self.product_above::<S>(square, x);
        }
        let cube = self.reduced::<S>(self.product::<S>(square, x).bitcast());
        self.product_above::<S>(self.product::<S>(square, square), cube.bitcast())
    }

    /// The high halves of `even` and `odd`, in turn.
    #[inline(always)]
    fn joined<S: Simd>(self, even: S::u64s, odd: S::u64s) -> S::u32s {
        // The low half of a Montgomery product is zero.
        self.reduced::<S>(((even >> 32) | odd).bitcast())
    }

    /// `constant` is less p.
    #[inline(always)]
    fn s_box<S: Simd>(self, x: S::u32s, constant: u32, degree: u32) -> S::u32s {
        let pairs: S::u64s = self.raised::<S>(x + constant).bitcast();
        self.joined::<S>(self.power_above::<S>(pairs, degree), self.power_above::<S>(pairs >> 32, degree))
    }

    /// `sum` plus `x` times an entry of the diagonal. Halving leaves an excess, for which the constants allow.
    #[inline(always)]
    fn plus_multiple<S: Simd>(self, sum: S::u32s, x: S::u32s, (numerator, halvings): (i32, u32)) -> S::u32s {
        let term = match numerator.abs() {
            1 if halvings == 0 => x,
            1 => (x >> halvings) + (!x & ((1 << halvings) - 1)) * ((self.p - 1) >> halvings),
            2 => self.add::<S>(x, x),
            3 => self.add::<S>(self.add::<S>(x, x), x),
            _ => self.add::<S>(self.add::<S>(x, x), self.add::<S>(x, x)),
        };
        if numerator > 0 { self.add::<S>(sum, term) } else { self.raised::<S>(sum - term) }
    }

    #[inline(always)]
    fn mix_outer<S: Simd, const WIDTH: usize>(self, state: &mut [S::u32s; WIDTH]) {
        let blocks = state.as_chunks_mut::<4>().0;
        for block in &mut *blocks {
            let [a, b, c, d] = *block;
            let (left, right) = (self.add::<S>(a, b), self.add::<S>(c, d));
            let all = self.add::<S>(left, right);
            let (all_and_b, all_and_d) = (self.add::<S>(all, b), self.add::<S>(all, d));
            *block = [
                self.add::<S>(all_and_b, left),
                self.add::<S>(all_and_b, self.add::<S>(c, c)),
                self.add::<S>(all_and_d, right),
                self.add::<S>(all_and_d, self.add::<S>(a, a)),
            ];
        }
        unrolled!(i in [0 1 2 3] {
            let mut sum = blocks[0][i];
            for block in &blocks[1..] {
                sum = self.add::<S>(sum, block[i]);
            }
            for block in &mut *blocks {
                block[i] = self.add::<S>(block[i], sum);
            }
        });
    }
}

/// Permutes each state in `columns`, a vector of them at a time.
#[inline(always)]
pub fn permute_each<S: Simd, const WIDTH: usize>(
    token: S,
    instance: &Poseidon2<WIDTH>,
    constants: &Constants,
    columns: &mut Columns,
) {
    let field = Modulo { p: instance.p };
    let [square, one] = [instance.montgomery_square(), 1].map(|factor| S::u64s::splat(token, factor.into()));
    for first in (0..columns[0].len()).step_by(S::u32s::LEN) {
        let middle = first + S::u64s::LEN;
        let (even, odd) = (first..middle, middle..middle + S::u64s::LEN);
        let mut state = [S::u32s::splat(token, 0); WIDTH];
        for (own, column) in state.iter_mut().zip(&*columns) {
            *own = field.joined::<S>(
                field.product_above::<S>(S::u64s::from_slice(token, &column[even.clone()]), square),
                field.product_above::<S>(S::u64s::from_slice(token, &column[odd.clone()]), square),
            );
        }
        permute::<S, WIDTH>(instance, &constants.folded, &mut state);
        for (own, column) in state.iter().zip(&mut *columns) {
            // An element below p, over 2^32, is below p again.
            let pairs: S::u64s = own.bitcast();
            field.product::<S>(pairs, one).store_slice(&mut column[even.clone()]);
            field.product::<S>(pairs >> 32, one).store_slice(&mut column[odd.clone()]);
        }
    }
}

#[inline(always)]
fn permute<S: Simd, const WIDTH: usize>(
    instance: &Poseidon2<WIDTH>,
    mut constants: &[u32],
    state: &mut [S::u32s; WIDTH],
) {
    const ENOUGH: &str = "there is a constant for each S-box";
    let field = Modulo { p: instance.p };
    field.mix_outer::<S, WIDTH>(state);
    for round in 0..FULL_ROUNDS {
        if round == FULL_ROUNDS / 2 {
            for &constant in constants.split_off(..instance.partial_rounds).expect(ENOUGH) {
                partial_round::<S, WIDTH>(instance, constant, state);
            }
        }
        for (x, &constant) in state.iter_mut().zip(constants.split_off(..WIDTH).expect(ENOUGH)) {
            *x = field.s_box::<S>(*x, constant, instance.degree);
        }
        field.mix_outer::<S, WIDTH>(state);
    }
}

#[inline(always)]
fn partial_round<S: Simd, const WIDTH: usize>(
    instance: &Poseidon2<WIDTH>,
    constant: u32,
    state: &mut [S::u32s; WIDTH],
) {
    let field = Modulo { p: instance.p };
    state[0] = field.s_box::<S>(state[0], constant, instance.degree);
    // The S-box comes last in the sum, which need not wait for it until then.
    let mut halves = [state[1], state[2]];
    for i in 3..WIDTH {
        halves[i % 2] = field.add::<S>(halves[i % 2], state[i]);
    }
    let sum = field.add::<S>(field.add::<S>(halves[0], halves[1]), state[0]);
    unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23] {
        if let Some(&entry) = instance.diagonal.get(i) {
            state[i] = field.plus_multiple::<S>(sum, state[i], entry);
        }
    });
}
