//! The names of the stateful schemes.

use std::fmt;
use std::str::FromStr;

use hashgrove_core::catalogue::{self, Entry};
use hashgrove_core::stateful::{Family, Scheme};
use hashgrove_io::input_error;

use crate::Error;

/// A stateful signature scheme with all its parameters, such as `lms-sha256-m32-h20-w8`,
/// `hss-sha256-m32-h10-w8-h5-w4`, `xmss-sha2-10-256` or `xmssmt-sha2-20-2-256`.
///
/// ```
/// let scheme: hashgrove::StatefulScheme = "XMSSMT-SHA2_20/2_256".parse()?;
/// assert_eq!((scheme.capacity(), scheme.signature_len()), (1 << 20, 4963));
/// # Ok::<(), hashgrove::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StatefulScheme(pub(crate) Scheme);

/// All that must be known of a raw public key, which names its own parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StatefulFamily {
    /// One LMS tree, bare.
    Lms,
    /// One to eight levels of LMS trees. Keys and signatures start with a count, even for one level.
    Hss,
    /// One XMSS tree.
    Xmss,
    /// XMSS^MT.
    XmssMt,
}

impl StatefulScheme {
    /// Every scheme of LMS, XMSS and XMSS^MT. Those of HSS are too many to list.
    pub fn all() -> impl Iterator<Item = Self> {
        Scheme::all().map(Self)
    }

    /// The standard that the scheme belongs to.
    pub fn family(self) -> StatefulFamily {
        StatefulFamily::of(self.0.family)
    }

    /// How many signatures a key can make. A key of 64 levels or more stops at 2<sup>64</sup> − 1.
    pub fn capacity(self) -> u64 {
        self.0.capacity()
    }

    /// The bytes of a seed: `I` and `SEED` for LMS and HSS, or SK.seed, SK.prf and PK.seed.
    pub fn seed_len(self) -> usize {
        self.0.seed_bytes()
    }

    /// The bytes of a raw public key.
    pub fn public_key_len(self) -> usize {
        self.0.public_key_bytes()
    }

    /// The bytes of a signature.
    pub fn signature_len(self) -> usize {
        self.0.signature_bytes()
    }
}

impl StatefulFamily {
    pub(crate) fn of(family: Family) -> Self {
        match family {
            Family::Lms => Self::Lms,
            Family::Hss => Self::Hss,
            Family::Xmss => Self::Xmss,
            Family::XmssMt => Self::XmssMt,
        }
    }

    pub(crate) fn in_core(self) -> Family {
        Family::ALL
            .into_iter()
            .find(|&family| Self::of(family) == self)
            .expect("each has its counterpart in the core")
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Family::ALL.into_iter().map(Self::of)
    }
}

impl FromStr for StatefulScheme {
    type Err = Error;

    /// Ignores letter case, and takes `_` and `/` for `-`. The error suggests the nearest names.
    fn from_str(name: &str) -> Result<Self, Error> {
        match catalogue::find(name).map_err(input_error)? {
            Entry::Stateful(scheme) => Ok(Self(scheme)),
            other => Err(input_error(format!("{} is not a stateful signature scheme", other.name()))),
        }
    }
}

impl fmt::Display for StatefulScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for StatefulScheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// `lms`, `hss`, `xmss` or `xmssmt`.
impl fmt::Display for StatefulFamily {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.in_core().name())
    }
}
