//! What the rest of the program knows of a hash function. Each primitive's own file defines its descriptors.

use std::hash::{Hash, Hasher};
use std::hint::black_box;

/// A kind of hash call, in which costs and ceilings are counted.
#[derive(Debug)]
pub struct Primitive {
    /// The primitive's name in reports.
    pub name: &'static str,
    /// Roughly what a call takes on one core of a recent CPU: enough to tell a small job from a large one.
    pub cpu_seconds: f64,
    /// Roughly what a call takes on a GPU, in SHA-256 compressions.
    pub gpu_work: f64,
    /// The kernel that makes nothing but such calls, in registers.
    pub rate_kernel: &'static str,
    /// The compile-time constants that this kernel needs.
    pub constants: &'static [(&'static str, u32)],
    /// The second way of making a call in WGSL, if there is one.
    pub wgsl_variant: Option<WgslVariant>,
    /// The constants that its kernel files need.
    pub tables: fn() -> Vec<Table>,
    /// Makes some thousands of calls on this core, in registers, and returns their number.
    pub repeat_on_cpu: fn() -> usize,
}

/// A second way to write a primitive in WGSL, which is faster on some devices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WgslVariant {
    /// The variant with native 64-bit integers, in place of pairs of words.
    Int64,
    /// The variant in which the multiplier does some of the additions.
    MixedAdds,
}

/// A named list of constants, which a backend writes into its kernels' source.
pub struct Table {
    /// The name that kernels know it by.
    pub name: &'static str,
    /// The table's entries.
    pub values: Vec<u64>,
    /// Whether WGSL reads it from a uniform buffer: a constant array holds no 64-bit entries, and is slow to index in a loop.
    pub is_uniform: bool,
}

impl Table {
    pub(super) fn new<T: Into<u64>>(name: &'static str, values: impl IntoIterator<Item = T>) -> Self {
        let values = Vec::from_iter(values.into_iter().map(T::into));
        Self { name, is_uniform: values.iter().any(|&value| value > u32::MAX.into()), values }
    }
}

impl PartialEq for Primitive {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Primitive {}

impl Hash for Primitive {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// Applies `call` many times, and returns how often. It alternates between states, so that calls can overlap.
pub(super) fn repeat<State: Copy>(state: State, call: impl Fn(&mut State)) -> usize {
    const ROUNDS: usize = 256;
    let mut states = [state; 4];
    for _ in 0..ROUNDS {
        states.iter_mut().for_each(&call);
    }
    ROUNDS * black_box(&states).len()
}

/// How many values [`repeat_in_lanes`] has.
pub(super) const REPEATED_LANES: usize = 256;

/// As [`repeat`], for a `call` that hashes each of many values.
pub(super) fn repeat_in_lanes<const N: usize>(call: impl Fn(&mut [[u8; N]])) -> usize {
    const ROUNDS: usize = 32;
    let mut values = [[1; N]; REPEATED_LANES];
    (0..ROUNDS).for_each(|_| call(&mut values));
    ROUNDS * black_box(&values).len()
}
