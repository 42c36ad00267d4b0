//! Prime fields and their permutations, as the trees see them.

use super::{Primitive, Table};
use crate::simd::Simd;

/// The most elements in any permutation's state.
pub const MAX_WIDTH: usize = 24;

/// The states that [`Permutation::permute_each`] takes.
pub const PERMUTED_AT_ONCE: usize = 16;

/// Several states of a permutation: for each place in a state, its element in every one.
pub type Columns = [[u64; PERMUTED_AT_ONCE]];

/// A prime field of at most 64 bits. An element is written as its little-endian bytes, in canonical form.
#[derive(Debug)]
pub struct Field {
    /// The modulus, p.
    pub modulus: u64,
    /// The modulus as messages show it.
    pub modulus_text: &'static str,
    /// The bytes of an element: 4 or 8.
    pub element_bytes: usize,
    /// Elements at which carries and borrows happen, for known-answer tests.
    pub edge_cases: &'static [u64],
    /// Whether provers keep an element x in Montgomery form, as 2^32 x.
    pub has_montgomery_form: bool,
}

/// A permutation of a fixed number of field elements.
#[derive(Debug)]
pub struct Permutation {
    /// The field that the state's elements are in.
    pub field: &'static Field,
    /// The elements in its state, at most [`MAX_WIDTH`].
    pub width: usize,
    /// What its cost is counted in: itself, or multiplications of two full elements where those take nearly all its time.
    pub primitive: &'static Primitive,
    /// How many of those it takes.
    pub calls: usize,
    /// Whether its S-box is a root, which takes a kernel many passes of a loop.
    pub takes_roots: bool,
    /// Permutes `width` canonical elements.
    pub permute: fn(&mut [u64]),
    /// Does the same to several states in vector lanes. It requires [`has_lanes_in`](Self::has_lanes_in).
    pub permute_each: fn(Simd, &mut Columns),
    /// The permutation's kernel file, without the extension.
    pub file: &'static str,
    /// The compile-time constants that this file needs, besides `WIDTH`.
    pub constants: &'static [(&'static str, u32)],
    /// The tables that it needs.
    pub tables: fn() -> Vec<Table>,
}

impl Permutation {
    /// Whether `simd` is faster at it than the reference.
    pub fn has_lanes_in(&self, simd: Simd) -> bool {
        // A vector of 128 bits has too few lanes of 64.
        simd.bits() >= 32 * self.field.element_bytes
    }
}

impl Field {
    /// The numbers that `bytes` hold, canonical or not. A partial one at the end is left out.
    #[inline]
    pub fn elements(&self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks_exact(self.element_bytes).map(|element| match element.try_into() {
            Ok(wide) => u64::from_le_bytes(wide),
            Err(_) => u32::from_le_bytes(element.try_into().expect("an element has 4 bytes or 8")).into(),
        })
    }

    /// The bytes of `element`.
    #[inline]
    pub fn bytes_of(&self, element: u64) -> impl Iterator<Item = u8> + use<> {
        element.to_le_bytes().into_iter().take(self.element_bytes)
    }

    /// Writes `element` into a `slot` of its length.
    #[inline]
    pub fn write(&self, element: u64, slot: &mut [u8]) {
        match slot.first_chunk_mut() {
            Some(wide) => *wide = element.to_le_bytes(),
            None => slot[..4].copy_from_slice(&(element as u32).to_le_bytes()),
        }
    }

    /// Fails unless every element in `bytes` is below p.
    pub fn check_canonical(&self, bytes: &[u8]) -> Result<(), String> {
        // A search that does not stop early is one that the compiler vectorises.
        let (wide, narrow) = (bytes.as_chunks().0.iter(), bytes.as_chunks().0.iter());
        let is_canonical = match u32::try_from(self.modulus) {
            Ok(modulus) => narrow.fold(true, |all, &own| all & (u32::from_le_bytes(own) < modulus)),
            Err(_) => wide.fold(true, |all, &own| all & (u64::from_le_bytes(own) < self.modulus)),
        };
        if is_canonical {
            return Ok(());
        }
        match self.elements(bytes).position(|element| element >= self.modulus) {
            Some(index) => Err(self.not_canonical(index)),
            None => Ok(()),
        }
    }

    /// Takes each element in `bytes` out of Montgomery form, which the field must [have](Self::has_montgomery_form).
    pub fn leave_montgomery_form(&self, bytes: &mut [u8]) {
        let modulus = self.modulus as u32;
        // p is 1 + c 2^k for a k above 16, so 2 − p is its inverse modulo 2^32.
        let inverse = 2u32.wrapping_sub(modulus);
        for slot in bytes.as_chunks_mut().0 {
            let quotient = u32::from_le_bytes(*slot).wrapping_mul(inverse);
            let negated = (((u64::from(quotient) * u64::from(modulus)) >> 32) as u32).wrapping_neg();
            *slot = negated.min(negated.wrapping_add(modulus)).to_le_bytes();
        }
    }

    /// The message for an element that is not below p. `index` counts from 0.
    pub fn not_canonical(&self, index: usize) -> String {
        format!("element {} is not below p = {}", index + 1, self.modulus_text)
    }
}

/// `state` as the array that a permutation of width `N` takes.
pub(super) fn whole_state<const N: usize>(state: &mut [u64]) -> &mut [u64; N] {
    state.try_into().expect("a permutation is given as many elements as its width")
}
