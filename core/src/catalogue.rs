//! The one list of schemes and their operations. Help, benchmarks and the conformance suite all read it.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use crate::ggm::{self, GgmKind};
use crate::gpu::{Knob, SHARED_KNOBS};
use crate::merkle::{self, Edge, Padding, Permutation, Suite, TreeKind};
use crate::slh_dsa::{self, HashFamily, Params, Size};
use crate::stateful;

/// A named instance of a signature scheme.
#[derive(Debug, Eq)]
pub struct Scheme {
    /// The name that users give, in its usual spelling.
    pub name: &'static str,
    /// The parameter set.
    pub params: Params,
    /// The object identifier in its key files (RFC 9909). Without one, key files are raw bytes.
    pub oid: Option<&'static str>,
}

/// Each exists once, in [`SCHEMES`], and a batch compares that of every request.
impl PartialEq for Scheme {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Hash for Scheme {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

const fn fips(name: &'static str, family: HashFamily, size: Size, oid: &'static str) -> Scheme {
    Scheme { name, params: Params::new(family, size), oid: Some(oid) }
}

const fn sphincs(name: &'static str, size: Size) -> Scheme {
    Scheme { name, params: Params::new(HashFamily::SphincsSha256, size), oid: None }
}

/// Every signature scheme.
pub static SCHEMES: [Scheme; 18] = [
    fips("slh-dsa-sha2-128s", HashFamily::Sha2, Size::Small128, "2.16.840.1.101.3.4.3.20"),
    fips("slh-dsa-sha2-128f", HashFamily::Sha2, Size::Fast128, "2.16.840.1.101.3.4.3.21"),
    fips("slh-dsa-sha2-192s", HashFamily::Sha2, Size::Small192, "2.16.840.1.101.3.4.3.22"),
    fips("slh-dsa-sha2-192f", HashFamily::Sha2, Size::Fast192, "2.16.840.1.101.3.4.3.23"),
    fips("slh-dsa-sha2-256s", HashFamily::Sha2, Size::Small256, "2.16.840.1.101.3.4.3.24"),
    fips("slh-dsa-sha2-256f", HashFamily::Sha2, Size::Fast256, "2.16.840.1.101.3.4.3.25"),
    fips("slh-dsa-shake-128s", HashFamily::Shake, Size::Small128, "2.16.840.1.101.3.4.3.26"),
    fips("slh-dsa-shake-128f", HashFamily::Shake, Size::Fast128, "2.16.840.1.101.3.4.3.27"),
    fips("slh-dsa-shake-192s", HashFamily::Shake, Size::Small192, "2.16.840.1.101.3.4.3.28"),
    fips("slh-dsa-shake-192f", HashFamily::Shake, Size::Fast192, "2.16.840.1.101.3.4.3.29"),
    fips("slh-dsa-shake-256s", HashFamily::Shake, Size::Small256, "2.16.840.1.101.3.4.3.30"),
    fips("slh-dsa-shake-256f", HashFamily::Shake, Size::Fast256, "2.16.840.1.101.3.4.3.31"),
    sphincs("sphincs-sha256-128s-simple", Size::Small128),
    sphincs("sphincs-sha256-128f-simple", Size::Fast128),
    sphincs("sphincs-sha256-192s-simple", Size::Small192),
    sphincs("sphincs-sha256-192f-simple", Size::Fast192),
    sphincs("sphincs-sha256-256s-simple", Size::Small256),
    sphincs("sphincs-sha256-256f-simple", Size::Fast256),
];

/// Every kind of Merkle tree.
pub static TREES: [TreeKind; 9] = [
    TreeKind::new("bitcoin", Suite::Bitcoin, Edge::Duplicate),
    TreeKind::new("rfc6962", Suite::Rfc6962, Edge::Promote),
    TreeKind::new("ssz", Suite::Ssz, Edge::Pad),
    TreeKind::new(
        "poseidon-plonky2",
        Suite::Sponge(Permutation::Poseidon, Padding::NoneOrUnhashed),
        Edge::Pad,
    ),
    TreeKind::new("poseidon2-plonky3", Suite::Sponge(Permutation::Poseidon2Of8, Padding::None), Edge::Zero),
    TreeKind::new("poseidon2-miden", Suite::Sponge(Permutation::Poseidon2Of12, Padding::Miden), Edge::Pad),
    TreeKind::new("rpo-miden", Suite::Sponge(Permutation::Rpo, Padding::Miden), Edge::Pad),
    TreeKind::new("poseidon-t3", Suite::T3(Permutation::PoseidonT3), Edge::Pad),
    TreeKind::new("rescue-t3", Suite::T3(Permutation::RescueT3), Edge::Pad),
];

/// The warning that is shown wherever an insecure tree is used.
pub const INSECURE_TREES: &str = "the t3 trees are insecure: their 64-bit digests are only for teaching";

/// Every kind of GGM tree.
pub static GGM_TREES: [GgmKind; 3] = [
    GgmKind { name: "ggm-sha3-256", suite: ggm::Suite::Sha3 },
    GgmKind { name: "ggm-spongent-128", suite: ggm::Suite::Spongent },
    GgmKind { name: "ggm-chacha20", suite: ggm::Suite::ChaCha20 },
];

/// Of the stateful schemes, one of each family whose key takes a CPU about a second at most.
const QUICK_STATEFUL: [&str; 4] =
    ["lms-sha256-m32-h10-w8", "hss-sha256-m32-h10-w8-h5-w4", "xmss-sha2-10-256", "xmssmt-sha2-20-2-256"];

/// Every knob.
pub static KNOBS: LazyLock<Vec<&Knob>> = LazyLock::new(|| {
    let of_signatures = [slh_dsa::gpu::knobs::KNOBS, stateful::gpu::knobs::KNOBS].concat();
    [SHARED_KNOBS, &of_signatures, merkle::gpu::knobs::KNOBS, ggm::gpu::KNOBS].concat()
});

/// A scheme of any family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// One of [`SCHEMES`].
    Signature(&'static Scheme),
    /// LMS, HSS, XMSS or XMSS^MT.
    Stateful(stateful::Scheme),
    /// One of [`TREES`].
    Tree(&'static TreeKind),
    /// One of [`GGM_TREES`].
    Ggm(&'static GgmKind),
}

impl Entry {
    /// Those that are measured when none is named: all but most of the stateful ones.
    pub fn usual() -> impl Iterator<Item = Self> {
        let stateful = QUICK_STATEFUL.into_iter().filter_map(stateful::Scheme::named);
        SCHEMES
            .iter()
            .map(Self::Signature)
            .chain(stateful.map(Self::Stateful))
            .chain(TREES.iter().map(Self::Tree))
            .chain(GGM_TREES.iter().map(Self::Ggm))
    }

    /// Those, and then the rest. HSS has too many names to list, and only [`find`] knows them all.
    pub fn all() -> impl Iterator<Item = Self> {
        let rest = stateful::Scheme::all().filter(|scheme| !QUICK_STATEFUL.contains(&&*scheme.set(0).name));
        Self::usual().chain(rest.map(Self::Stateful))
    }

    /// The name that users give, in its usual spelling.
    pub fn name(self) -> String {
        match self {
            Self::Signature(scheme) => scheme.name.into(),
            Self::Stateful(scheme) => scheme.to_string(),
            Self::Tree(kind) => kind.name.into(),
            Self::Ggm(kind) => kind.name.into(),
        }
    }

    /// Whether it makes signatures.
    pub fn signs(self) -> bool {
        matches!(self, Self::Signature(_) | Self::Stateful(_))
    }

    /// What it can do, and so what can be measured. The first is what it is chiefly for.
    pub fn operations(self) -> &'static [Operation] {
        use Operation::*;
        match self {
            Self::Signature(_) => &[Sign, Keygen, SignOneKey, Verify, Fors],
            Self::Stateful(_) => &[Root, Keygen, Sign, SignOneKey, Verify],
            Self::Tree(_) => &[Root],
            Self::Ggm(_) => &[Expand],
        }
    }

    /// Whether it is only for teaching and for comparing with its paper, which must be said wherever it appears.
    pub fn is_insecure(self) -> bool {
        matches!(self, Self::Tree(kind) if matches!(kind.suite, Suite::T3(_)))
    }

    /// Its name, with any such warning.
    pub fn label(self) -> String {
        format!("{}{}", self.name(), if self.is_insecure() { " (insecure)" } else { "" })
    }
}

impl Scheme {
    /// Whether a later standard has replaced it.
    pub fn is_superseded(&self) -> bool {
        self.params.family == HashFamily::SphincsSha256
    }
}

/// A kind of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Making keys.
    Keygen,
    /// Signing, each message under its own key unless that is stateful.
    Sign,
    /// Signing, all messages under one key.
    SignOneKey,
    /// Verifying, each signature under its own key.
    Verify,
    /// The FORS signature and public key alone.
    Fors,
    /// Building a Merkle tree, or that of a stateful key.
    Root,
    /// Expanding a GGM tree.
    Expand,
}

impl Operation {
    /// Every kind.
    pub const ALL: &[Self] =
        &[Self::Keygen, Self::Sign, Self::SignOneKey, Self::Verify, Self::Fors, Self::Root, Self::Expand];

    /// The name that users give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Keygen => "keygen",
            Self::Sign => "sign",
            Self::SignOneKey => "sign-one-key",
            Self::Verify => "verify",
            Self::Fors => "fors",
            Self::Root => "root",
            Self::Expand => "expand",
        }
    }

    /// What its rate counts, in the plural.
    pub fn items(self) -> &'static str {
        match self {
            Self::Keygen => "keys",
            Self::Sign | Self::SignOneKey | Self::Fors => "signatures",
            Self::Verify => "verifications",
            Self::Root | Self::Expand => "leaves",
        }
    }
}

/// A name that is not in the catalogue.
#[derive(Debug, thiserror::Error)]
pub enum UnknownScheme {
    /// Perhaps a slip.
    #[error("unknown scheme {name:?}; the nearest names are {}", nearest.join(", "))]
    #[expect(missing_docs, reason = "the message says it")]
    Near { name: String, nearest: Vec<String> },
    /// One that starts as those of HSS do.
    #[error(
        "unknown scheme {0:?}; HSS is hss-{{sha256,shake}}-m{{32,24}} and then -h{{5,10,15,20,25}}-w{{1,2,4,8}} for \
         each of 1 to 8 levels, as in hss-sha256-m32-h10-w8-h5-w4"
    )]
    Hss(String),
}

/// `name` in its usual spelling: in lower case, with `-` for `_` and `/`.
pub fn usual_spelling(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(['_', '/'], "-")
}

/// Finds a scheme by any spelling of its name.
pub fn find(name: &str) -> Result<Entry, UnknownScheme> {
    const LONGER_THAN_ANY_NAME: usize = 100;
    static BY_NAME: LazyLock<HashMap<String, Entry>> =
        LazyLock::new(|| Entry::all().map(|entry| (entry.name(), entry)).collect());

    let name: String = name.chars().take(LONGER_THAN_ANY_NAME).collect();
    let wanted = usual_spelling(&name);
    let found =
        BY_NAME.get(&wanted).copied().or_else(|| stateful::Scheme::named(&wanted).map(Entry::Stateful));
    found.ok_or_else(|| {
        if wanted.starts_with("hss") {
            return UnknownScheme::Hss(name);
        }
        let mut nearest: Vec<_> = Entry::all().map(Entry::name).collect();
        nearest.sort_by_cached_key(|known| (!known.contains(&wanted), strsim::levenshtein(known, &wanted)));
        nearest.truncate(3);
        UnknownScheme::Near { name, nearest }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_and_separators() {
        assert_eq!(find("SLH_DSA/SHA2-128f").unwrap().name(), "slh-dsa-sha2-128f");
        assert_eq!(find("XMSSMT-SHA2_20/2_256").unwrap().name(), "xmssmt-sha2-20-2-256");
    }

    #[test]
    fn an_unknown_name_gets_the_nearest() {
        let refusal = |name| find(name).unwrap_err().to_string();
        assert!(refusal("slhdsa-shake-192f").contains("are slh-dsa-shake-192f,"));
        assert!(refusal("sphincs-sha256-256f").contains("are sphincs-sha256-256f-simple,"));
        assert!(refusal("hss-sha256-m32-h10").contains("1 to 8 levels"));
    }
}
