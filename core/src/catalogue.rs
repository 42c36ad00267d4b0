//! The one list of schemes and their operations. Help, benchmarks and the conformance suite all read it.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::blake3::Blake3;
use crate::cost::HashCalls;
use crate::family::{BatchLimit, Fact, Family, FamilyInfo, JobVisitor};
use crate::ggm::{self, GgmKind};
use crate::gpu::{Knob, SHARED_KNOBS};
use crate::job::Operation;
use crate::merkle::suite::{Bitcoin, OpenZeppelin, Padding, Rfc6962, Sponge, Ssz, TwoToOne};
use crate::merkle::{Edge, TreeKind};
use crate::primitive::{Primitive, Table, monty31, poseidon, poseidon2, rpo, t3};
use crate::slh_dsa::{HashFamily, Params, Scheme, Size};
use crate::stateful;

const fn fips(name: &'static str, family: HashFamily, size: Size, oid: &'static str) -> Scheme {
    Scheme { name, params: Params::new(family, size), oid: Some(oid) }
}

const fn sphincs(name: &'static str, size: Size) -> Scheme {
    Scheme { name, params: Params::new(HashFamily::SphincsSha256, size), oid: None }
}

const fn draft(name: &'static str, family: HashFamily, size: Size) -> Scheme {
    Scheme { name, params: Params::new(family, size), oid: None }
}

/// The stateless signature schemes, but for the drafts.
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

/// The sets of SP 800-230's initial public draft. A final text with other parameters would get other names.
pub static DRAFT_SCHEMES: [Scheme; 6] = [
    draft("slh-dsa-sha2-128-24-ipd", HashFamily::Sha2, Size::Limited128),
    draft("slh-dsa-sha2-192-24-ipd", HashFamily::Sha2, Size::Limited192),
    draft("slh-dsa-sha2-256-24-ipd", HashFamily::Sha2, Size::Limited256),
    draft("slh-dsa-shake-128-24-ipd", HashFamily::Shake, Size::Limited128),
    draft("slh-dsa-shake-192-24-ipd", HashFamily::Shake, Size::Limited192),
    draft("slh-dsa-shake-256-24-ipd", HashFamily::Shake, Size::Limited256),
];

/// Every kind of Merkle tree.
pub static TREES: [TreeKind; 14] = [
    TreeKind::new("bitcoin", &Bitcoin, Edge::Duplicate),
    TreeKind::new("rfc6962", &Rfc6962, Edge::Promote).with_consistency_proofs(),
    TreeKind::new("ssz", &Ssz, Edge::Pad).with_mixed_in_length(),
    TreeKind::new(
        "poseidon-plonky2",
        &Sponge::new(&poseidon::PERMUTATION, Padding::NoneOrUnhashed),
        Edge::Pad,
    ),
    TreeKind::new("poseidon2-plonky3", &Sponge::new(&poseidon2::PERMUTATION_8, Padding::None), Edge::Zero),
    TreeKind::new("poseidon2-miden", &Sponge::new(&poseidon2::PERMUTATION_12, Padding::Miden), Edge::Pad),
    TreeKind::new("rpo-miden", &Sponge::new(&rpo::PERMUTATION, Padding::Miden), Edge::Pad),
    TreeKind::new("poseidon-t3", &TwoToOne(&t3::POSEIDON_PERMUTATION), Edge::Pad),
    TreeKind::new("rescue-t3", &TwoToOne(&t3::RESCUE_PERMUTATION), Edge::Pad),
    TreeKind::new("openzeppelin", &OpenZeppelin, Edge::SortedHeap),
    TreeKind::new("poseidon2-babybear", &BABYBEAR, Edge::Zero),
    TreeKind::new("poseidon2-babybear-w24", &BABYBEAR.with_rows_by(&monty31::BABYBEAR_24), Edge::Zero),
    TreeKind::new("poseidon2-koalabear", &KOALABEAR, Edge::Zero),
    TreeKind::new("poseidon2-koalabear-w24", &KOALABEAR.with_rows_by(&monty31::KOALABEAR_24), Edge::Zero),
];

const BABYBEAR: Sponge = Sponge::new(&monty31::BABYBEAR_16, Padding::None);
const KOALABEAR: Sponge = Sponge::new(&monty31::KOALABEAR_16, Padding::None);

/// The warning that is shown wherever an insecure tree is used.
pub const INSECURE_TREES: &str = "the t3 trees are insecure: their 64-bit digests are only for teaching";

/// Every kind of GGM tree.
pub static GGM_TREES: [GgmKind; 3] = [
    GgmKind { name: "ggm-sha3-256", suite: &ggm::suite::SHA3 },
    GgmKind { name: "ggm-spongent-128", suite: &ggm::suite::SPONGENT },
    GgmKind { name: "ggm-chacha20", suite: &ggm::suite::CHACHA20 },
];

/// Of the stateful schemes, one of each family whose key takes a CPU about a second at most.
const QUICK_STATEFUL: [&str; 4] =
    ["lms-sha256-m32-h10-w8", "hss-sha256-m32-h10-w8-h5-w4", "xmss-sha2-10-256", "xmssmt-sha2-20-2-256"];

/// The names of the formats of a file of leaves.
pub const LEAF_FORMATS: [&str; 7] = ["hex", "elements", "lines", "binary", "base64", "json", "npy"];

/// Every knob.
pub static KNOBS: LazyLock<Vec<&Knob>> = LazyLock::new(|| {
    let of_families = Entry::usual().flat_map(|entry| entry.family().knobs);
    unique_by_name(SHARED_KNOBS.iter().chain(of_families).copied(), |knob| knob.name)
});

/// Every kind of hash call that some scheme makes, by name.
pub fn primitives() -> Vec<&'static Primitive> {
    primitives_of(Entry::usual())
}

/// Every kind of hash call that one of `schemes` makes, by name.
pub fn primitives_of(schemes: impl IntoIterator<Item = Entry>) -> Vec<&'static Primitive> {
    let mut all = Vec::new();
    for entry in schemes {
        all.extend(entry.unit_calls(entry.operations()[0]).iter().map(|(primitive, _)| primitive));
    }
    all.sort_by_key(|primitive| primitive.name);
    all.dedup();
    all
}

/// The constants of every hash, for a backend to write into its kernels' source.
pub fn tables() -> &'static [Table] {
    static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
        let of_primitives = primitives().into_iter().map(|primitive| primitive.tables);
        let of_permutations = TREES.iter().filter_map(|kind| Some(kind.suite.permutation()?.tables));
        unique_by_name(of_primitives.chain(of_permutations).flat_map(|tables| tables()), |table| table.name)
    });
    &TABLES
}

fn unique_by_name<T>(items: impl Iterator<Item = T>, name: fn(&T) -> &'static str) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.filter(|item| seen.insert(name(item))).collect()
}

/// A scheme of any family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// SLH-DSA or SPHINCS+: one of [`SCHEMES`] or [`DRAFT_SCHEMES`].
    Signature(&'static Scheme),
    /// LMS, HSS, XMSS or XMSS^MT.
    Stateful(stateful::Scheme),
    /// A Merkle tree: one of [`TREES`].
    Tree(&'static TreeKind),
    /// BLAKE3's plain hash.
    Blake3(Blake3),
    /// A GGM tree: one of [`GGM_TREES`].
    Ggm(&'static GgmKind),
}

/// The one place that matches on a family: evaluates `$body` with the entry's own [`Family`] as `$scheme`.
macro_rules! dispatch {
    ($entry:expr, |$scheme:ident| $body:expr) => {
        match $entry {
            Entry::Signature($scheme) => $body,
            Entry::Stateful($scheme) => $body,
            Entry::Tree($scheme) => $body,
            Entry::Blake3($scheme) => $body,
            Entry::Ggm($scheme) => $body,
        }
    };
}

impl Entry {
    /// The schemes that are measured when none is named: all but the drafts, and most of the stateful ones.
    pub fn usual() -> impl Iterator<Item = Self> {
        let stateful = QUICK_STATEFUL.into_iter().filter_map(stateful::Scheme::named);
        SCHEMES
            .iter()
            .map(Self::Signature)
            .chain(stateful.map(Self::Stateful))
            .chain(TREES.iter().map(Self::Tree))
            .chain([Self::Blake3(Blake3)])
            .chain(GGM_TREES.iter().map(Self::Ggm))
    }

    /// The usual schemes, and then the drafts, which take a CPU too long to be measured unasked.
    pub fn listed() -> impl Iterator<Item = Self> {
        Self::usual().chain(DRAFT_SCHEMES.iter().map(Self::Signature))
    }

    /// The listed schemes, and then the rest. HSS has too many names to list, and only [`find`] knows them all.
    pub fn all() -> impl Iterator<Item = Self> {
        let rest = stateful::Scheme::all().filter(|scheme| !QUICK_STATEFUL.contains(&&*scheme.set(0).name));
        Self::listed().chain(rest.map(Self::Stateful))
    }

    /// The name that users give, in its usual spelling.
    pub fn name(self) -> String {
        dispatch!(self, |scheme| scheme.name())
    }

    /// What it has in common with the rest of its family.
    pub fn family(self) -> &'static FamilyInfo {
        dispatch!(self, |scheme| scheme.info())
    }

    /// What it can do, and so what can be measured. The first is what it is chiefly for.
    pub fn operations(self) -> &'static [Operation] {
        self.family().operations
    }

    /// Fails unless it has that `operation`.
    pub fn check_operation(self, operation: Operation) -> Result<(), String> {
        if self.operations().contains(&operation) {
            return Ok(());
        }
        let names = Vec::from_iter(self.operations().iter().map(|own| own.name()));
        Err(format!("{} has no operation {}, only {}", self.name(), operation.name(), names.join(", ")))
    }

    /// Whether the scheme makes signatures.
    pub fn signs(self) -> bool {
        self.operations().contains(&Operation::Sign)
    }

    /// See [`Family::visit_job`].
    pub fn visit_job<V: JobVisitor>(self, operation: Operation, visitor: V) -> V::Output {
        dispatch!(self, |scheme| scheme.visit_job(operation, visitor))
    }

    /// Hands `visitor` every kind of job that the scheme runs. Operations that share a job each give it.
    pub fn visit_every_job<V: JobVisitor + Copy>(self, visitor: V) -> Vec<V::Output> {
        let mut outputs = Vec::from_iter(self.operations().iter().map(|&own| self.visit_job(own, visitor)));
        outputs.extend(dispatch!(self, |scheme| scheme.visit_helper_jobs(visitor)));
        outputs
    }

    /// See [`Family::unit_calls`].
    pub fn unit_calls(self, operation: Operation) -> HashCalls {
        dispatch!(self, |scheme| scheme.unit_calls(operation))
    }

    /// See [`Family::unit_bytes`].
    pub fn unit_bytes(self, operation: Operation, message_bytes: usize) -> usize {
        dispatch!(self, |scheme| scheme.unit_bytes(operation, message_bytes))
    }

    /// See [`Family::batch_limit`].
    pub fn batch_limit(self, operation: Operation) -> Option<BatchLimit> {
        dispatch!(self, |scheme| scheme.batch_limit(operation))
    }

    /// See [`Family::facts`].
    pub fn facts(self) -> Vec<(&'static str, Fact)> {
        dispatch!(self, |scheme| scheme.facts())
    }

    /// See [`Family::has_raw_keys`].
    pub fn has_raw_keys(self) -> bool {
        dispatch!(self, |scheme| scheme.has_raw_keys())
    }

    /// See [`Family::is_insecure`].
    pub fn is_insecure(self) -> bool {
        dispatch!(self, |scheme| scheme.is_insecure())
    }

    /// The scheme's name, with a warning if it is insecure.
    pub fn label(self) -> String {
        format!("{}{}", self.name(), if self.is_insecure() { " (insecure)" } else { "" })
    }
}

/// A name that is not in the catalogue.
#[derive(Debug, thiserror::Error)]
pub enum UnknownScheme {
    /// Perhaps a slip.
    #[error("unknown scheme {name:?}; the nearest names are {}", nearest.join(", "))]
    #[expect(missing_docs, reason = "the message says it")]
    Near { name: String, nearest: Vec<String> },
    /// A name that starts like an HSS scheme's.
    #[error(
        "unknown scheme {0:?}; HSS is hss-{{sha256,shake}}-m{{32,24}} and then -h{{5,10,15,20,25}}-w{{1,2,4,8}} for \
         each of 1 to 8 levels, as in hss-sha256-m32-h10-w8-h5-w4"
    )]
    Hss(String),
    /// A name that only SPHINCS+ v3.1 has, or that its implementations use.
    #[error(
        "{0:?} is SPHINCS+ v3.1, which hashgrove lacks. It is another scheme than both sphincs-sha256-* (v3.0) and \
         slh-dsa-* (FIPS 205), under which its signatures are invalid"
    )]
    SphincsV31(String),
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
        if is_sphincs_v31(&wanted) {
            return UnknownScheme::SphincsV31(name);
        }
        let mut nearest: Vec<_> = Entry::all().map(Entry::name).collect();
        nearest.sort_by_cached_key(|known| (!known.contains(&wanted), strsim::levenshtein(known, &wanted)));
        nearest.truncate(3);
        UnknownScheme::Near { name, nearest }
    })
}

/// Version 3.1 renamed `sha256` to `sha2`, and `shake256` to `shake`. Libraries differ in the punctuation around those.
fn is_sphincs_v31(name: &str) -> bool {
    let bare: String = name.replace("plus", "").chars().filter(char::is_ascii_alphanumeric).collect();
    let sizes = bare.strip_prefix("sphincssha2").or(bare.strip_prefix("sphincsshake")).unwrap_or_default();
    let is_size = |bits| sizes.strip_prefix(bits).is_some_and(|rest| rest.starts_with(['s', 'f']));
    name.starts_with("sphincs") && name.contains("3.1") || ["128", "192", "256"].into_iter().any(is_size)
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

    #[test]
    fn sphincs_v31_is_not_steered_to_another_scheme() {
        let is_v31 = |name| matches!(find(name), Err(UnknownScheme::SphincsV31(_)));
        let names = [
            "SPHINCS+-SHA2-128f-simple",
            "sphincssha2256ssimple",
            "SphincsPlus-shake-256s-r3.1",
            "sphincs_shake_192f",
        ];
        assert!(names.into_iter().all(is_v31));
        assert!(!["SPHINCS+-SHA256-128f-simple", "sphincs-shake256-128f-simple"].into_iter().any(is_v31));
    }
}
