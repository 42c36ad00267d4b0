//! Goldilocks arithmetic in vector lanes.
//!
//! What is to be multiplied is [`Packed`] in 64 bits. Everything linear is done on [`Limbs`], whose sums need no reduction.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;

use super::scalar::{EPSILON, P, root7_by};
use crate::primitive::Columns;
use crate::simd::unrolled;

/// The low half of a word.
const LOW: u64 = 0xffff_ffff;

/// In each lane any 64-bit number, which stands for its residue.
#[derive(Clone, Copy)]
pub struct Packed<S: Simd>(S::u64s);

/// In each lane `low + 2^32 high`, of which both are signed and below 2^57 in size.
#[derive(Clone, Copy)]
pub struct Limbs<S: Simd> {
    low: S::u64s,
    high: S::u64s,
}

/// Replaces the states in `$columns`, a vector of them at a time, by `$permuted`.
macro_rules! permute_in_lanes {
    ($simd:expr, $columns:expr, $state:ident => $permuted:expr) => {{
        let vectors = $simd.wide_vectors().expect("the caller has checked for lanes");
        $crate::simd::with_vectors!(vectors, token => {
            $crate::primitive::goldilocks::simd::for_each_vector(token, $columns, #[inline(always)] |$state| $permuted)
        })
    }};
}
pub(in crate::primitive) use permute_in_lanes;

/// The body of [`permute_in_lanes`].
#[inline(always)]
pub fn for_each_vector<S: Simd, const WIDTH: usize>(
    token: S,
    columns: &mut Columns,
    permute: impl Fn([Limbs<S>; WIDTH]) -> [Limbs<S>; WIDTH],
) {
    // No code is made for narrow vectors, which are never chosen.
    if const { S::u64s::LEN >= 4 } {
        for first in (0..columns[0].len()).step_by(S::u64s::LEN) {
            let lanes = first..first + S::u64s::LEN;
            let mut state = [Packed::<S>(S::u64s::splat(token, 0)).split(); WIDTH];
            for (own, column) in state.iter_mut().zip(&*columns) {
                *own = Packed(S::u64s::from_slice(token, &column[lanes.clone()])).split();
            }
            for (own, column) in permute(state).iter().zip(&mut *columns) {
                let any = own.plus(0).0;
                any.min(any - P).store_slice(&mut column[lanes.clone()]);
            }
        }
    }
}

impl<S: Simd> Packed<S> {
    /// The same `element` in every lane.
    #[inline(always)]
    pub fn all_like(self, element: u64) -> Self {
        Self(S::u64s::splat(self.0.token(), element))
    }

    #[inline(always)]
    pub fn split(self) -> Limbs<S> {
        Limbs { low: self.0 & LOW, high: self.0 >> 32 }
    }

    /// The 128-bit product: two words whose low halves are its lowest quarters, and its high half.
    #[inline(always)]
    fn wide_product(self, other: Self) -> [S::u64s; 3] {
        let (a, b) = (self.split(), other.split());
        let lowest = a.low * b.low;
        let middle = a.high * b.low + (lowest >> 32);
        let second = a.low * b.high + (middle & LOW);
        [lowest, second, a.high * b.high + (middle >> 32) + (second >> 32)]
    }

    /// `low + 2^64 high`, as `goldilocks::reduce` reduces it, short of the canonical form.
    #[inline(always)]
    fn reduced(low: S::u64s, high: S::u64s) -> Self {
        let top = high >> 32;
        let less_top = low.simd_lt(top).select(low - top - EPSILON, low - top);
        Self(add_with_carry::<S>(less_top, (high << 32) - (high & LOW)))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let [lowest, second, high] = self.wide_product(other);
        Self::reduced((lowest & LOW) | (second << 32), high)
    }

    /// The square, whose two middle products are one: `low² + 2^33 low high + 2^64 high²`.
    #[inline(always)]
    fn squared(self) -> Self {
        let Limbs { low, high } = self.split();
        let (lowest, middle) = (low * low, low * high);
        Self::reduced(lowest + (middle << 33), high * high + ((middle + (lowest >> 33)) >> 31))
    }

    /// The product, with limbs below 2^34.
    #[inline(always)]
    pub fn times_to_limbs(self, other: Self) -> Limbs<S> {
        let [lowest, second, high] = self.wide_product(other);
        Limbs { low: (lowest & LOW) - (high & LOW) - (high >> 32), high: (second & LOW) + (high & LOW) }
    }

    #[inline(always)]
    pub fn power7(self) -> Limbs<S> {
        let square = self.squared();
        square.squared().times_to_limbs(square.times(self))
    }
}

/// Adds its constant to each element of `state`, and takes the seventh power or root.
///
/// `N` elements go through each step together, since one S-box is a longer chain than a CPU can look past.
#[inline(always)]
pub fn box_each<S: Simd, const N: usize>(state: &mut [Limbs<S>], constants: &[u64], takes_root: bool) {
    for (group, constants) in state.as_chunks_mut::<N>().0.iter_mut().zip(constants.as_chunks::<N>().0) {
        let mut sums = [group[0].plus(constants[0]); N];
        for i in 1..N {
            sums[i] = group[i].plus(constants[i]);
        }
        if takes_root {
            let roots = root7_by(
                sums,
                #[inline(always)]
                |a, b| times_each(a, b),
            );
            for i in 0..N {
                group[i] = roots[i].split();
            }
        } else {
            let squares = squared_each(sums);
            let (cubes, fourths) = (times_each(squares, sums), squared_each(squares));
            for i in 0..N {
                group[i] = cubes[i].times_to_limbs(fourths[i]);
            }
        }
    }
}

#[inline(always)]
fn times_each<S: Simd, const N: usize>(mut a: [Packed<S>; N], b: [Packed<S>; N]) -> [Packed<S>; N] {
    for i in 0..N {
        a[i] = a[i].times(b[i]);
    }
    a
}

#[inline(always)]
fn squared_each<S: Simd, const N: usize>(mut a: [Packed<S>; N]) -> [Packed<S>; N] {
    for x in &mut a {
        *x = x.squared();
    }
    a
}

/// Squares many elements again and again, in registers, and returns how many products that made.
#[inline(always)]
pub fn repeat_squaring<S: Simd>(token: S) -> usize {
    const ROUNDS: usize = 1024;
    let mut elements = std::hint::black_box([Packed::<S>(S::u64s::splat(token, 7)); 4]);
    for _ in 0..ROUNDS {
        elements = squared_each(elements);
    }
    ROUNDS * std::hint::black_box(elements).len() * S::u64s::LEN
}

/// `b` must be below p, so that one correction is enough.
#[inline(always)]
fn add_with_carry<S: Simd>(a: S::u64s, b: S::u64s) -> S::u64s {
    let sum = a + b;
    sum.simd_lt(b).select(sum + EPSILON, sum)
}

#[inline(always)]
fn signed_shift<S: Simd>(x: S::u64s, bits: u32) -> S::u64s {
    (x.bitcast::<S::i64s>() >> bits).bitcast()
}

impl<S: Simd> Limbs<S> {
    /// The sum with any `constant`, ready to be multiplied.
    #[inline(always)]
    pub fn plus(self, constant: u64) -> Packed<S> {
        // This multiple of p makes both limbs positive.
        const BIAS: [u64; 2] = [((1 << 32) + 1) << 26, ((1 << 32) - 2) << 26];
        let (low, high) = (self.low + (BIAS[0] + (constant & LOW)), self.high + (BIAS[1] + (constant >> 32)));
        let top = high >> 32;
        Packed(add_with_carry::<S>(high << 32, low + (top << 32) - top))
    }

    /// The same elements, with limbs below 2^33.
    #[inline(always)]
    pub fn carried(self) -> Self {
        let (carry, top) = (signed_shift::<S>(self.low, 32), signed_shift::<S>(self.high, 32));
        Self { low: (self.low & LOW) - top, high: (self.high & LOW) + carry + top }
    }

    /// The elements over 2^`bits`, for a few bits. 1 / 2^32 is 1 − 2^32.
    #[inline(always)]
    pub fn halved(self, bits: u32) -> Self {
        if bits == 0 {
            return self;
        }
        let (low_rest, high_rest) = ((self.low << (32 - bits)) & LOW, (self.high << (32 - bits)) & LOW);
        Self {
            low: signed_shift::<S>(self.low, bits) + low_rest + high_rest,
            high: signed_shift::<S>(self.high, bits) - low_rest,
        }
    }

    /// `self + factor × other`, for a constant `factor` below 64 in size, in shifts and additions.
    #[inline(always)]
    pub fn plus_multiple(mut self, factor: i32, other: Self) -> Self {
        unrolled!(bit in [0 1 2 3 4 5] {
            if factor.abs() >> bit & 1 == 1 {
                let term = Self { low: other.low << bit as u32, high: other.high << bit as u32 };
                self = if factor < 0 { self - term } else { self + term };
            }
        });
        self
    }
}

impl<S: Simd> Add for Limbs<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl<S: Simd> Sub for Limbs<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { low: self.low - other.low, high: self.high - other.high }
    }
}

/// As `goldilocks::circulant`, in 54 products and not 144.
///
/// t^12 − 1 is (t^6 − 1)(t^6 + 1), so the sums and the differences of the two halves are each mixed apart; and the same
/// again for the sums. Both rows that this is used for leave whole numbers when they are halved so.
#[inline(always)]
pub fn circulant<S: Simd>(row: &[u32; 12], mut x: [Limbs<S>; 12]) -> [Limbs<S>; 12] {
    let mut row = row.map(u32::cast_signed);
    unrolled!(i in [0 1 2 3 4 5] {
        (x[i], x[6 + i]) = (x[i] + x[6 + i], x[i] - x[6 + i]);
        (row[i], row[6 + i]) = ((row[i] + row[6 + i]) / 2, (row[i] - row[6 + i]) / 2);
    });
    unrolled!(i in [0 1 2] {
        (x[i], x[3 + i]) = (x[i] + x[3 + i], x[i] - x[3 + i]);
        (row[i], row[3 + i]) = ((row[i] + row[3 + i]) / 2, (row[i] - row[3 + i]) / 2);
    });
    let mut mixed = [x[0].plus_multiple(-1, x[0]); 12];
    unrolled!(i in [0 1 2 3 4 5] {
        unrolled!(j in [0 1 2 3 4 5] {
            let sign = if i + j < 6 { 1 } else { -1 };
            mixed[6 + i] = mixed[6 + i].plus_multiple(sign * row[6 + j], x[6 + (i + j) % 6]);
        });
    });
    unrolled!(i in [0 1 2] {
        unrolled!(j in [0 1 2] {
            let sign = if i + j < 3 { 1 } else { -1 };
            mixed[i] = mixed[i].plus_multiple(row[j], x[(i + j) % 3]);
            mixed[3 + i] = mixed[3 + i].plus_multiple(sign * row[3 + j], x[3 + (i + j) % 3]);
        });
    });
    unrolled!(i in [0 1 2] { (mixed[i], mixed[3 + i]) = (mixed[i] + mixed[3 + i], mixed[i] - mixed[3 + i]); });
    unrolled!(i in [0 1 2 3 4 5] { (mixed[i], mixed[6 + i]) = (mixed[i] + mixed[6 + i], mixed[i] - mixed[6 + i]); });
    mixed
}
