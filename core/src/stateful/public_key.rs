//! Public keys, as the standards lay them out.

use super::reader::Reader;
use super::scheme::MAX_LEVELS;
use super::set::ADDRESS_BYTES;
use super::suite::{lms, xmss};
use super::{Family, Node, Refusal, SETS, Scheme, Set, Suite};

/// Why bytes are not a public key of the family that they were given as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum UnusableKey {
    #[error("this is a bare LMS key, not an HSS key, which starts with a count of levels; its scheme is lms")]
    IsBare,
    #[error("this is an HSS key, which starts with a count of levels, not a bare LMS key; its scheme is hss")]
    IsHss,
    #[error("this is no public key of {}: its type code is unknown, or its length is not that type's", .0.name())]
    Unknown(Family),
}

impl UnusableKey {
    /// A hint for a key of its `own` family that was `given_as` one of another, if those two are easily confused.
    pub fn mix_up(own: Family, given_as: Family) -> Option<Self> {
        match (own, given_as) {
            (Family::Lms, Family::Hss) => Some(Self::IsBare),
            (Family::Hss, Family::Lms) => Some(Self::IsHss),
            _ => None,
        }
    }
}

/// The top tree's root, and what is needed to reach it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PublicKey {
    /// The standard that the key belongs to.
    pub family: Family,
    /// How many trees a signature goes through.
    pub(super) levels: usize,
    /// The top tree.
    pub top: Suite,
    /// The root of the key's highest tree.
    pub root: Node,
}

impl PublicKey {
    /// The key that is all of `bytes`, which do not tell XMSS from XMSS^MT.
    pub fn from_bytes(family: Family, bytes: &[u8]) -> Result<Self, UnusableKey> {
        let read_as = |family| {
            let mut reader = Reader(bytes);
            Self::read(family, &mut reader).ok().filter(|_| reader.0.is_empty())
        };
        let mix_up = |own| read_as(own).and(UnusableKey::mix_up(own, family));
        read_as(family)
            .ok_or_else(|| Family::ALL.into_iter().find_map(mix_up).unwrap_or(UnusableKey::Unknown(family)))
    }

    pub(super) fn read(family: Family, reader: &mut Reader) -> Result<Self, Refusal> {
        if family == Family::Hss {
            let levels = Some(reader.number(4)? as usize).filter(|levels| (1..=MAX_LEVELS).contains(levels));
            return Ok(Self {
                family,
                levels: levels.ok_or(Refusal::OtherType)?,
                ..Self::read(Family::Lms, reader)?
            });
        }
        let codes = reader.bytes(if family == Family::Lms { 8 } else { 4 })?;
        let set = SETS.iter().find(|set| set.family == family && set.type_codes == codes);
        let set = set.ok_or(Refusal::OtherType)?;
        let (top, root) = if set.is_lms() {
            (lms::suite(set, reader.bytes(ADDRESS_BYTES)?), reader.bytes(set.n)?)
        } else {
            let (root, seed) = (reader.bytes(set.n)?, reader.bytes(set.n)?);
            (xmss::suite(set, Node::new(seed), set.layers - 1, 0), root)
        };
        Ok(Self { family, levels: set.layers as usize, top, root: Node::new(root) })
    }

    /// The reverse of [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { top, root, .. } = self;
        match self.family {
            Family::Lms => lms::public_key(top, root),
            Family::Hss => [&(self.levels as u32).to_be_bytes()[..], &lms::public_key(top, root)].concat(),
            Family::Xmss | Family::XmssMt => [&top.set.type_codes[..], root, &top.public_seed].concat(),
        }
    }

    /// Whether it can be a key of `scheme`. One of HSS does not name its lower levels.
    pub fn is_of(&self, scheme: Scheme) -> bool {
        (self.family, self.levels, self.top.set) == (scheme.family, scheme.levels(), scheme.set(0))
    }

    /// The name of the key's scheme, as far as the key tells it.
    pub fn scheme_name(&self) -> String {
        let name = self.top.set.name.replacen("lms", self.family.name(), 1);
        match (self.family, self.levels) {
            (Family::Hss, levels @ 2..) => format!("{name}-… ({levels} levels)"),
            _ => name,
        }
    }

    /// The most bytes that a valid signature has.
    pub fn longest_signature(&self) -> usize {
        let own = self.top.set.signature_bytes();
        if self.family != Family::Hss {
            return own;
        }
        let lower = SETS.iter().filter(|set| set.is_lms());
        let lower = lower.map(|set: &Set| set.public_key_bytes() + set.signature_bytes()).fold(0, usize::max);
        4 + own + (self.levels - 1) * lower
    }
}
