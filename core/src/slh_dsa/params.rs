//! Parameter sets (FIPS 205 section 11, and the draft of SP 800-230), under the standard's names.

use crate::winternitz::Winternitz;

/// The largest `n`.
pub const MAX_N: usize = 32;
/// The largest `len`, which is that of 2-bit digits.
pub const MAX_LEN: usize = Winternitz::new(MAX_N, 2).chains();
/// The largest `k`.
pub const MAX_K: usize = 35;
/// The largest `m`.
pub const MAX_M: usize = 49;

/// How a set instantiates the scheme's hash functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HashFamily {
    /// FIPS 205 section 11.2: SHA-256, and SHA-512 above security category 1.
    Sha2,
    /// FIPS 205 section 11.1: SHAKE256.
    Shake,
    /// SPHINCS+ v3.0, `sha256-simple`: SHA-256 in every category.
    SphincsSha256,
}

/// A row of FIPS 205 table 2: bits of security, with small or with fast signatures. Or one of SP 800-230, for 2^24 signatures.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Size {
    Small128,
    Fast128,
    Small192,
    Fast192,
    Small256,
    Fast256,
    Limited128,
    Limited192,
    Limited256,
}

/// One parameter set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Params {
    /// The hash functions.
    pub family: HashFamily,
    /// The bytes in a seed or a node.
    pub n: usize,
    /// The layers of the hypertree.
    pub d: usize,
    /// The height of an XMSS tree.
    pub h_prime: usize,
    /// The height of a FORS tree.
    pub a: usize,
    /// The trees of a FORS key.
    pub k: usize,
    /// The bits in a Winternitz digit, from 2 to 5.
    pub lg_w: u32,
    /// A key is secure for 2 to this many signatures.
    pub lg_capacity: u32,
}

impl Params {
    /// The set of that family and size.
    pub const fn new(family: HashFamily, size: Size) -> Self {
        let (n, d, h_prime, a, k, lg_w, lg_capacity) = match size {
            Size::Small128 => (16, 7, 9, 12, 14, 4, 64),
            Size::Fast128 => (16, 22, 3, 6, 33, 4, 64),
            Size::Small192 => (24, 7, 9, 14, 17, 4, 64),
            Size::Fast192 => (24, 22, 3, 8, 33, 4, 64),
            Size::Small256 => (32, 8, 8, 14, 22, 4, 64),
            Size::Fast256 => (32, 17, 4, 9, 35, 4, 64),
            Size::Limited128 => (16, 1, 22, 24, 6, 2, 24),
            Size::Limited192 => (24, 1, 21, 25, 9, 3, 24),
            Size::Limited256 => (32, 1, 21, 25, 12, 2, 24),
        };
        Self { family, n, d, h_prime, a, k, lg_w, lg_capacity }
    }

    /// Whether it has one layer, and trees so [tall](super::tall) that they are built in parts.
    pub const fn is_tall(&self) -> bool {
        self.d == 1
    }

    /// The signatures that a key is secure for, if a signer could reach that many.
    pub const fn capacity(&self) -> Option<u64> {
        1u64.checked_shl(self.lg_capacity)
    }

    /// How its WOTS+ keys cut a message into digits.
    pub const fn winternitz(&self) -> Winternitz {
        Winternitz::new(self.n, self.lg_w)
    }

    /// The chains of a WOTS+ key: `len` in the standard.
    pub const fn chains(&self) -> usize {
        self.winternitz().chains()
    }

    /// The bits that choose a tree in the bottom layer: `h - h'`.
    pub const fn tree_bits(&self) -> usize {
        (self.d - 1) * self.h_prime
    }

    /// The bytes of a message digest.
    pub const fn m(&self) -> usize {
        (self.k * self.a).div_ceil(8) + self.tree_bits().div_ceil(8) + self.h_prime.div_ceil(8)
    }

    /// Whether H and T use SHA-512.
    pub const fn uses_sha512(&self) -> bool {
        matches!(self.family, HashFamily::Sha2) && self.n > 16
    }

    /// Whether the set uses SHA-512 or Keccak.
    pub const fn has_64_bit_hash(&self) -> bool {
        self.uses_sha512() || matches!(self.family, HashFamily::Shake)
    }

    /// Whether messages take a context and a pre-hash function, which FIPS 205 added.
    pub const fn has_contexts(&self) -> bool {
        !matches!(self.family, HashFamily::SphincsSha256)
    }

    /// The nodes of a FORS signature: a secret and a path for each tree.
    pub const fn fors_nodes(&self) -> usize {
        self.k * (1 + self.a)
    }

    /// The nodes of an XMSS signature: a WOTS+ signature and a path.
    pub const fn xmss_nodes(&self) -> usize {
        self.chains() + self.h_prime
    }

    /// The bytes of a cached XMSS tree: its nodes as a heap, and the WOTS+ signature of its root.
    pub const fn cached_tree_bytes(&self) -> usize {
        ((2 << self.h_prime) + self.chains()) * self.n
    }

    /// The bytes of SK.seed, SK.prf and PK.seed, from which a key is made.
    pub const fn seed_bytes(&self) -> usize {
        3 * self.n
    }

    /// The bytes of a raw private key.
    pub const fn private_key_bytes(&self) -> usize {
        4 * self.n
    }

    /// The bytes of a raw public key.
    pub const fn public_key_bytes(&self) -> usize {
        2 * self.n
    }

    /// The bytes of a signature: R, a FORS signature, and an XMSS signature for each layer.
    pub const fn signature_bytes(&self) -> usize {
        (1 + self.fors_nodes() + self.d * self.xmss_nodes()) * self.n
    }
}

#[cfg(test)]
mod tests {
    use super::Size::*;
    use super::{HashFamily, Params};

    #[test]
    fn derived_sizes_are_those_of_table_2() {
        let sets = [Small128, Fast128, Small192, Fast192, Small256, Fast256]
            .map(|size| Params::new(HashFamily::Sha2, size));
        let sizes = sets.map(|params| (params.m(), params.signature_bytes()));
        assert_eq!(sizes, [(30, 7856), (34, 17088), (39, 16224), (42, 35664), (47, 29792), (49, 49856)]);
    }

    #[test]
    fn derived_sizes_are_those_of_sp_800_230() {
        let sets = [Limited128, Limited192, Limited256].map(|size| Params::new(HashFamily::Shake, size));
        assert_eq!(
            sets.map(|params| (params.m(), params.signature_bytes())),
            [(21, 3856), (32, 7752), (41, 14944)]
        );
    }
}
