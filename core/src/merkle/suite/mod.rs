//! How a tree hashes its leaves and nodes. No other code knows one hash from another.

mod algebraic;
mod keccak;
mod sha256;

pub use self::algebraic::{Padding, Sponge, TwoToOne};
pub use self::keccak::OpenZeppelin;
pub use self::sha256::{Bitcoin, Rfc6962, Ssz};
use crate::cost::HashCalls;
use crate::gpu::Knob;
use crate::primitive::{Field, Permutation};
use crate::simd::Simd;

/// A leaf's or a node's hash, as users see it. One that is shorter is followed by zeros.
pub type Digest = [u8; 32];

/// The descriptor of a Merkle tree's hash.
pub trait Suite: Sync {
    /// The bytes of a digest.
    fn digest_bytes(&self) -> usize;

    /// What a leaf may be.
    fn leaf_shape(&self) -> LeafShape;

    /// The digest of `leaf`, which must be of that shape.
    fn leaf(&self, leaf: &[u8]) -> Digest;

    /// The parent of two digests.
    fn node(&self, left: &Digest, right: &Digest) -> Digest;

    /// Whether the two methods below may be called with `simd`.
    fn has_lanes_in(&self, simd: Simd) -> bool {
        self.permutation().map_or(simd.bits() > 0, |permutation| permutation.has_lanes_in(simd))
    }

    /// As [`leaf`](Self::leaf), for many in SIMD lanes. Only leaves of [bytes](LeafShape::Bytes) differ in length.
    fn leaves_in_lanes(&self, _: Simd, leaves: &[&[u8]], digests: &mut [Digest]) {
        digests.iter_mut().zip(leaves).for_each(|(digest, leaf)| *digest = self.leaf(leaf));
    }

    /// As [`node`](Self::node), for many in SIMD lanes.
    fn nodes_in_lanes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]);

    /// The hash calls in a leaf of so many `bytes`.
    fn leaf_calls(&self, bytes: usize) -> HashCalls;

    /// The hash calls in a node.
    fn node_calls(&self) -> HashCalls;

    /// What the Merkle kernels are compiled with.
    fn kernel(&self) -> SuiteKernel;

    /// The permutation that makes its nodes, if its leaves and digests are field elements.
    fn permutation(&self) -> Option<&'static Permutation> {
        None
    }

    /// The field of that permutation.
    fn field(&self) -> Option<&'static Field> {
        self.permutation().map(|permutation| permutation.field)
    }

    /// The sponge that hashes its leaves, if they are [rows](LeafShape::Row).
    fn sponge(&self) -> Option<&Sponge> {
        None
    }

    /// The root of a tree without leaves, if the hash's own standard defines one.
    fn empty_root(&self) -> Option<Digest> {
        None
    }

    /// Whether a leaf is a row of values in Solidity's ABI encoding, and so whole words of 32 bytes.
    fn has_abi_leaves(&self) -> bool {
        false
    }

    /// Whether users write a digest with its bytes in the reverse of the order that binary files have.
    fn is_displayed_reversed(&self) -> bool {
        false
    }
}

impl dyn Suite {
    /// The digest of each of `leaves`, by the fastest way in `simd`.
    pub fn leaves(&self, simd: Simd, leaves: &[&[u8]], digests: &mut [Digest]) {
        if self.has_lanes_in(simd) && leaves.len() >= WORTH_LANES {
            return self.leaves_in_lanes(simd, leaves, digests);
        }
        digests.iter_mut().zip(leaves).for_each(|(digest, leaf)| *digest = self.leaf(leaf));
    }

    /// The parent of each pair of `children`, by the fastest way in `simd`.
    pub fn nodes(&self, simd: Simd, children: &[[Digest; 2]], parents: &mut [Digest]) {
        if self.has_lanes_in(simd) && children.len() >= WORTH_LANES {
            return self.nodes_in_lanes(simd, children, parents);
        }
        parents.iter_mut().zip(children).for_each(|(parent, [left, right])| *parent = self.node(left, right));
    }
}

/// Fewer hashes than this are done sooner one by one.
const WORTH_LANES: usize = 3;

/// What a suite takes as a leaf.
#[derive(Clone, Copy, PartialEq)]
pub enum LeafShape {
    /// A digest, which is not hashed again.
    Digest,
    /// Exactly so many bytes.
    Fixed(usize),
    /// Any number of field elements, but as many as in the tree's other leaves.
    Row {
        /// The length that benchmarks use.
        usual_bytes: usize,
    },
    /// A leaf is any bytes.
    Bytes {
        /// The one length that is hashed as its subtree is folded.
        fused_bytes: usize,
        /// The file, without its extension, with which a kernel hashes [the others](super::LeafDigests).
        file: &'static str,
    },
}

/// A suite's part in the Merkle kernels, and in their default settings.
pub struct SuiteKernel {
    /// The suite's kernel files: `SUITE`, and any that it includes by a name.
    pub includes: Vec<(&'static str, &'static str)>,
    /// The compile-time constants that those files need.
    pub constants: Vec<(&'static str, u32)>,
    /// The knobs that only this hash has, with their defaults.
    pub knobs: Vec<(&'static Knob, usize)>,
    /// Whether it gains from a specialised copy of its hash at each call site.
    pub inlines: bool,
    /// The default cap on a thread's registers, or 0 for none.
    pub registers: usize,
    /// Whether a hash takes so long that a device needs many threads, each with few leaves.
    pub is_slow: bool,
    /// The most leaves that a thread can fold alone within lavapipe's limit on loops.
    pub max_stretch: u32,
}

/// `bytes`, which are at most 32, and then zeros.
pub fn digest_of(bytes: &[u8]) -> Digest {
    let mut digest = Digest::default();
    digest[..bytes.len()].copy_from_slice(bytes);
    digest
}
