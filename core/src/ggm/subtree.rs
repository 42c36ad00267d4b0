//! Walking down a tree a node at a time, on the CPU.

use zeroize::Zeroizing;

use super::Suite;
use crate::simd::Simd;

/// A node, and how far below it the leaves are.
#[derive(Clone)]
pub struct Subtree {
    /// How it makes children.
    pub suite: &'static Suite,
    /// The levels below it.
    pub height: u32,
    /// The subtree's seed, padded with zeros.
    seed: Zeroizing<[u8; 32]>,
}

impl Subtree {
    /// `seed` must be of the suite's length.
    pub fn new(suite: &'static Suite, seed: &[u8], height: u32) -> Self {
        let mut own = Self { suite, height, seed: Default::default() };
        own.seed[..suite.seed_bytes].copy_from_slice(seed);
        own
    }

    /// The seed at the subtree's root.
    pub fn seed(&self) -> &[u8] {
        &self.seed[..self.suite.seed_bytes]
    }

    /// How many leaves it has.
    pub fn leaves(&self) -> u128 {
        1 << self.height
    }

    /// The subtree's left and right halves. It must not be a leaf.
    pub fn halves(&self) -> [Self; 2] {
        let (length, mut both) = (self.suite.seed_bytes, Zeroizing::new([0; 64]));
        (self.suite.children)(Simd::NONE, self.seed(), &mut both[..2 * length]);
        [0, length].map(|at| Self::new(self.suite, &both[at..at + length], self.height - 1))
    }

    /// The siblings of the nodes on the way to leaf `index`, from the root down, and then that leaf.
    pub fn walk_to(mut self, index: u64) -> (Vec<Self>, Self) {
        // Growing would leave copies behind that nobody wipes.
        let mut siblings = Vec::with_capacity(self.height as usize);
        for level in (0..self.height).rev() {
            let [left, right] = self.halves();
            let sibling;
            (self, sibling) = if index >> level & 1 == 0 { (left, right) } else { (right, left) };
            siblings.push(sibling);
        }
        (siblings, self)
    }
}
