//! The parameter sets (SP 800-208 sections 4 and 5, RFC 8391 section 5).

use std::sync::LazyLock;

use super::Function;
use crate::winternitz::Winternitz;

/// The bytes of a tree's address: `I` in LMS, and in XMSS its layer and its number there.
pub(super) const ADDRESS_BYTES: usize = 16;

/// A way to lay out keys and signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// One LMS tree, bare.
    Lms,
    /// One to eight levels of LMS trees, each with a set of its own.
    Hss,
    /// One XMSS tree.
    Xmss,
    /// Layers of XMSS trees, all alike.
    XmssMt,
}

impl Family {
    /// All four families.
    pub const ALL: [Self; 4] = [Self::Lms, Self::Hss, Self::Xmss, Self::XmssMt];

    /// What the names of its schemes start with.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lms => "lms",
            Self::Hss => "hss",
            Self::Xmss => "xmss",
            Self::XmssMt => "xmssmt",
        }
    }

    /// The object identifier in its public key files (RFC 9802). Bare LMS has none.
    pub fn oid(self) -> Option<&'static str> {
        match self {
            Self::Lms => None,
            Self::Hss => Some("1.2.840.113549.1.9.16.3.17"),
            Self::Xmss => Some("1.3.6.1.5.5.7.6.34"),
            Self::XmssMt => Some("1.3.6.1.5.5.7.6.35"),
        }
    }
}

/// One set.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Set {
    /// The name that users give.
    pub name: String,
    /// Never HSS, whose trees are those of LMS.
    pub family: Family,
    /// The hash.
    pub function: Function,
    /// The bytes of a node.
    pub n: usize,
    /// The height of one tree.
    pub height: u32,
    /// `d`, which only XMSS^MT has more than one of.
    pub layers: u32,
    /// The bits in a Winternitz digit.
    pub digit_bits: u32,
    /// What its public keys start with: for LMS, the code of its tree and that of its one-time keys.
    pub type_codes: Vec<u8>,
}

/// Every parameter set of LMS, XMSS and XMSS^MT.
pub static SETS: LazyLock<Vec<Set>> = LazyLock::new(|| {
    const SINGLE: &[(u32, u32)] = &[(10, 1), (16, 1), (20, 1)];
    const MULTI: &[(u32, u32)] = &[(20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12)];
    lms_sets().chain(xmss_sets(Family::Xmss, SINGLE)).chain(xmss_sets(Family::XmssMt, MULTI)).collect()
});

fn lms_sets() -> impl Iterator<Item = Set> {
    /// The hashes of LMS, in the order of their type codes.
    const HASHES: [(Function, usize, &str); 4] = [
        (Function::Sha256, 32, "sha256"),
        (Function::Sha256, 24, "sha256"),
        (Function::Shake256, 32, "shake"),
        (Function::Shake256, 24, "shake"),
    ];
    let shapes = [5, 10, 15, 20, 25].into_iter().flat_map(|height| [1u32, 2, 4, 8].map(|w| (height, w)));
    HASHES.into_iter().zip(0u32..).flat_map(move |((function, n, hash_name), hash)| {
        shapes.clone().map(move |(height, w)| Set {
            name: format!("lms-{hash_name}-m{n}-h{height}-w{w}"),
            family: Family::Lms,
            function,
            n,
            height,
            layers: 1,
            digit_bits: w,
            type_codes: [4 + 5 * hash + height / 5, 1 + 4 * hash + w.ilog2()].map(u32::to_be_bytes).concat(),
        })
    })
}

/// `shapes` has the whole height and the layers, in the order of their type codes. Each family counts those from 1.
fn xmss_sets(family: Family, shapes: &'static [(u32, u32)]) -> impl Iterator<Item = Set> {
    /// Likewise.
    const HASHES: [(Function, usize, &str); 7] = [
        (Function::Sha256, 32, "sha2"),
        (Function::Sha512, 64, "sha2"),
        (Function::Shake128, 32, "shake"),
        (Function::Shake256, 64, "shake"),
        (Function::Sha256, 24, "sha2"),
        (Function::Shake256, 32, "shake256"),
        (Function::Shake256, 24, "shake256"),
    ];
    let sets = HASHES.into_iter().flat_map(move |hash| shapes.iter().map(move |&shape| (hash, shape)));
    sets.zip(1u32..).map(move |(((function, n, hash_name), (height, layers)), type_code)| Set {
        name: match layers {
            1 => format!("xmss-{hash_name}-{height}-{}", 8 * n),
            _ => format!("xmssmt-{hash_name}-{height}-{layers}-{}", 8 * n),
        },
        family,
        function,
        n,
        height: height / layers,
        layers,
        digit_bits: 4,
        type_codes: type_code.to_be_bytes().into(),
    })
}

impl Set {
    pub(super) fn is_lms(&self) -> bool {
        self.family == Family::Lms
    }

    fn winternitz(&self) -> Winternitz {
        Winternitz::new(self.n, self.digit_bits)
    }

    /// The digit of `digest` that each chain signs.
    pub(super) fn digits(&self, digest: &[u8]) -> Vec<u32> {
        let mut digits = vec![0; self.chains()];
        self.winternitz().digits(digest, &mut digits);
        digits
    }

    /// The chains of a one-time key.
    pub fn chains(&self) -> usize {
        self.winternitz().chains()
    }

    /// The steps of a chain.
    pub(super) fn steps(&self) -> u32 {
        self.winternitz().steps()
    }

    /// The bytes of one tree's part in a signature: a value from each chain, and then a path.
    pub fn part_bytes(&self) -> usize {
        (self.chains() + self.height as usize) * self.n
    }

    /// What the index takes of a signature.
    pub(super) fn index_bytes(&self) -> usize {
        if self.layers == 1 { 4 } else { (self.layers * self.height).div_ceil(8) as usize }
    }

    /// The bytes of a signature in the set's own family.
    pub fn signature_bytes(&self) -> usize {
        let codes = if self.is_lms() { self.type_codes.len() } else { 0 };
        self.index_bytes() + codes + self.n + self.layers as usize * self.part_bytes()
    }

    /// Likewise of a public key.
    pub(super) fn public_key_bytes(&self) -> usize {
        self.type_codes.len() + self.n + if self.is_lms() { ADDRESS_BYTES } else { self.n }
    }
}
