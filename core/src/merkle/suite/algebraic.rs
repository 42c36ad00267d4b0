//! The suites that are built on a permutation of field elements, of any field.

use super::{Digest, LeafShape, Suite, SuiteKernel, digest_of};
use crate::cost::HashCalls;
use crate::gpu::INT64;
use crate::primitive::{Columns, Field, MAX_WIDTH, PERMUTED_AT_ONCE, Permutation};
use crate::simd::Simd;

const SPONGE_DIGEST_BYTES: usize = 32;
/// The elements of a leaf in benchmarks.
const USUAL_LEAF_ELEMENTS: usize = 8;

/// A sponge in overwrite mode, whose capacity is a digest. A node is the start of the permutation of its children.
pub struct Sponge {
    /// The permutation that hashes rows.
    pub rows: &'static Permutation,
    nodes: &'static Permutation,
    padding: Padding,
}

/// A compression of two elements to one: the first element of the permutation of 0, left and right. A leaf is two
/// elements, and is hashed as a node is.
pub struct TwoToOne(pub &'static Permutation);

/// What a sponge does about a leaf's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Padding {
    /// Nothing: a short last block leaves the rest of the state as it was. Safe only at one fixed length.
    None,
    /// No padding, and a leaf that fits in a digest is its own: Plonky2's `hash_or_noop`.
    NoneOrUnhashed,
    /// The length modulo the rate starts in the capacity, and zeros fill the last block.
    Miden,
}

impl Sponge {
    /// The sponge that hashes rows and nodes with one `permutation`.
    pub const fn new(permutation: &'static Permutation, padding: Padding) -> Self {
        Self { rows: permutation, nodes: permutation, padding }
    }

    /// The same, but with a wider permutation for `rows`.
    pub const fn with_rows_by(self, rows: &'static Permutation) -> Self {
        Self { rows, ..self }
    }

    /// The field of its elements.
    pub fn field(&self) -> &'static Field {
        self.rows.field
    }

    /// The elements of a row that one permutation absorbs.
    pub fn rate(&self) -> usize {
        self.rows.width - SPONGE_DIGEST_BYTES / self.field().element_bytes
    }

    /// Whether a row of so many bytes is not hashed at all.
    pub fn is_own_digest(&self, leaf_bytes: usize) -> bool {
        self.padding == Padding::NoneOrUnhashed && leaf_bytes <= SPONGE_DIGEST_BYTES
    }

    /// Whether a GPU hashes rows of so many bytes as it folds them. A kernel has one permutation, WGSL's reads whole
    /// pairs of words, and a longer row is worth a thread of its own.
    pub fn is_fused(&self, leaf_bytes: usize) -> bool {
        let permutations = leaf_bytes.div_ceil(self.rate() * self.field().element_bytes);
        std::ptr::eq(self.rows, self.nodes) && leaf_bytes.is_multiple_of(8) && permutations <= 2
    }

    /// What the kernel that hashes the other rows is compiled with.
    pub fn row_kernel(&self) -> SuiteKernel {
        kernel(self.rows, self.rate(), 0, self.padding)
    }
}

impl Suite for Sponge {
    fn digest_bytes(&self) -> usize {
        SPONGE_DIGEST_BYTES
    }

    fn leaf_shape(&self) -> LeafShape {
        LeafShape::Row { usual_bytes: USUAL_LEAF_ELEMENTS * self.field().element_bytes }
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        if self.is_own_digest(leaf.len()) {
            return digest_of(leaf);
        }
        let Self { rows: Permutation { field, width, permute, .. }, padding, .. } = self;
        let (rate, state) = (self.rate(), &mut [0; MAX_WIDTH][..*width]);
        if *padding == Padding::Miden {
            state[rate] = (leaf.len() / field.element_bytes % rate) as u64;
        }
        for block in leaf.chunks(rate * field.element_bytes) {
            if *padding == Padding::Miden {
                state[..rate].fill(0);
            }
            overwrite(field, state, block);
            permute(state);
        }
        squeeze(field, state.iter().copied(), SPONGE_DIGEST_BYTES)
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        let (field, state) = (self.field(), &mut [0; MAX_WIDTH][..self.nodes.width]);
        overwrite(field, state, [*left, *right].as_flattened());
        (self.nodes.permute)(state);
        squeeze(field, state.iter().copied(), SPONGE_DIGEST_BYTES)
    }

    fn leaves_in_lanes(&self, simd: Simd, leaves: &[&[u8]], digests: &mut [Digest]) {
        let (Self { rows: permutation, padding, .. }, length) = (self, leaves[0].len());
        if self.is_own_digest(length) {
            return digests.iter_mut().zip(leaves).for_each(|(digest, leaf)| *digest = digest_of(leaf));
        }
        let (field, rate) = (permutation.field, self.rate());
        let block_bytes = rate * field.element_bytes;
        hash_in_groups(permutation, digests, SPONGE_DIGEST_BYTES, |first, states| {
            if *padding == Padding::Miden {
                states[rate].fill((length / field.element_bytes % rate) as u64);
            }
            for at in (0..length).step_by(block_bytes) {
                if *padding == Padding::Miden {
                    states[..rate].as_flattened_mut().fill(0);
                }
                overwrite_each(
                    field,
                    states,
                    leaves[first..].iter().map(|leaf| &leaf[at..length.min(at + block_bytes)]),
                );
                (permutation.permute_each)(simd, states);
            }
        });
    }

    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        hash_in_groups(self.nodes, parents, SPONGE_DIGEST_BYTES, |first, states| {
            overwrite_each(self.field(), states, children[first..].iter().map(|pair| pair.as_flattened()));
            (self.nodes.permute_each)(simd, states);
        });
    }

    fn leaf_calls(&self, bytes: usize) -> HashCalls {
        if self.is_own_digest(bytes) {
            return HashCalls::default();
        }
        calls(self.rows, bytes.div_ceil(self.rate() * self.field().element_bytes))
    }

    fn node_calls(&self) -> HashCalls {
        calls(self.nodes, 1)
    }

    /// Told that it may take 96 registers, the compiler overlaps more multiplications.
    fn kernel(&self) -> SuiteKernel {
        let rate = self.nodes.width - SPONGE_DIGEST_BYTES / self.field().element_bytes;
        SuiteKernel { registers: 96, ..kernel(self.nodes, rate, 0, self.padding) }
    }

    fn permutation(&self) -> Option<&'static Permutation> {
        Some(self.nodes)
    }

    fn sponge(&self) -> Option<&Sponge> {
        Some(self)
    }
}

impl Suite for TwoToOne {
    fn digest_bytes(&self) -> usize {
        self.0.field.element_bytes
    }

    fn leaf_shape(&self) -> LeafShape {
        LeafShape::Fixed(2 * self.digest_bytes())
    }

    fn leaf(&self, leaf: &[u8]) -> Digest {
        let (field, state) = (self.0.field, &mut [0; MAX_WIDTH][..self.0.width]);
        overwrite(field, &mut state[1..], leaf);
        (self.0.permute)(state);
        squeeze(field, state.iter().copied(), self.digest_bytes())
    }

    fn node(&self, left: &Digest, right: &Digest) -> Digest {
        let (mut both, length) = (*left, self.digest_bytes());
        both[length..2 * length].copy_from_slice(&right[..length]);
        self.leaf(&both[..2 * length])
    }

    fn leaves_in_lanes(&self, simd: Simd, leaves: &[&[u8]], digests: &mut [Digest]) {
        hash_in_groups(self.0, digests, self.digest_bytes(), |first, states| {
            overwrite_each(self.0.field, &mut states[1..], leaves[first..].iter().copied());
            (self.0.permute_each)(simd, states);
        });
    }

    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        let length = self.digest_bytes();
        hash_in_groups(self.0, parents, length, |first, states| {
            for side in 0..2 {
                let digests = children[first..].iter().map(|pair| &pair[side][..length]);
                overwrite_each(self.0.field, &mut states[1 + side..], digests);
            }
            (self.0.permute_each)(simd, states);
        });
    }

    fn leaf_calls(&self, _: usize) -> HashCalls {
        calls(self.0, 1)
    }

    fn node_calls(&self) -> HashCalls {
        calls(self.0, 1)
    }

    fn kernel(&self) -> SuiteKernel {
        kernel(self.0, 2, 1, Padding::None)
    }

    fn permutation(&self) -> Option<&'static Permutation> {
        Some(self.0)
    }
}

/// Replaces the start of `state` by the elements in `bytes`.
fn overwrite(field: &Field, state: &mut [u64], bytes: &[u8]) {
    for (slot, element) in state.iter_mut().zip(field.elements(bytes)) {
        *slot = element;
    }
}

/// As [`overwrite`], for each of `states` from its own bytes.
fn overwrite_each<'a>(field: &Field, states: &mut Columns, bytes: impl Iterator<Item = &'a [u8]>) {
    for (lane, bytes) in bytes.take(PERMUTED_AT_ONCE).enumerate() {
        states.iter_mut().zip(field.elements(bytes)).for_each(|(column, element)| column[lane] = element);
    }
}

/// Squeezes `digests` of so many `bytes`, a group at a time. `absorb` gets a group's first index and its states, which are zeros.
fn hash_in_groups(
    permutation: &Permutation,
    digests: &mut [Digest],
    bytes: usize,
    absorb: impl Fn(usize, &mut Columns),
) {
    for (digests, first) in digests.chunks_mut(PERMUTED_AT_ONCE).zip((0..).step_by(PERMUTED_AT_ONCE)) {
        let states = &mut [[0; PERMUTED_AT_ONCE]; MAX_WIDTH][..permutation.width];
        absorb(first, states);
        for (lane, digest) in digests.iter_mut().enumerate() {
            *digest = squeeze(permutation.field, states.iter().map(|column| column[lane]), bytes);
        }
    }
}

/// The first so many `bytes` of `state`.
fn squeeze(field: &Field, state: impl Iterator<Item = u64>, bytes: usize) -> Digest {
    let mut digest = Digest::default();
    for (slot, element) in digest[..bytes].chunks_mut(field.element_bytes).zip(state) {
        field.write(element, slot);
    }
    digest
}

fn calls(permutation: &Permutation, count: usize) -> HashCalls {
    HashCalls::of(permutation.primitive, count * permutation.calls)
}

/// `first_input` is where in the state a leaf or a pair of children starts.
fn kernel(permutation: &Permutation, rate: usize, first_input: u32, padding: Padding) -> SuiteKernel {
    let constants = [
        ("WIDTH", permutation.width as u32),
        ("RATE", rate as u32),
        ("FIRST_INPUT", first_input),
        ("MIDEN_PADDING", (padding == Padding::Miden).into()),
        ("UNHASHED_SHORT_LEAVES", (padding == Padding::NoneOrUnhashed).into()),
    ];
    SuiteKernel {
        includes: vec![("SUITE", "merkle/suite/sponge"), ("PERMUTATION", permutation.file)],
        constants: [&constants, permutation.constants].concat(),
        knobs: vec![(&INT64, 1)],
        inlines: false,
        registers: 0,
        is_slow: true,
        max_stretch: if permutation.takes_roots { 8 } else { u32::MAX },
    }
}
