//! A signature, taken apart into what must be computed to verify it.

use super::reader::Reader;
use super::suite::{lms, xmss};
use super::{Family, Hasher, Node, PublicKey, Refusal, Set, Suite};
use crate::shape::climb;
use crate::simd::Simd;

/// One tree's part of a signature.
pub struct Layer<'a> {
    /// The tree.
    pub suite: Suite,
    /// The leaf that signed.
    pub leaf: u32,
    /// A value from each of its chains.
    pub values: &'a [u8],
    /// The authentication path in this layer's tree.
    pub path: &'a [u8],
}

impl Layer<'_> {
    /// RFC 8554 algorithm 6a, RFC 8391 algorithm 13: the root of the tree, if this is its signature of `digest`.
    pub fn root_over(&self, simd: Simd, digest: &Node) -> Node {
        let Self { suite, leaf, .. } = *self;
        let nodes = |bytes: &[u8]| Vec::from_iter(bytes.chunks(suite.set.n).map(Node::new));
        let (mut ends, digits) = (nodes(self.values), suite.set.digits(digest));
        suite.walk(simd, leaf, &mut ends, |chain| digits[chain]..suite.set.steps());
        let node = |level, index, children: &_| suite.node(level, index, children);
        climb(suite.leaf(leaf, ends), leaf, &nodes(self.path), node)
    }
}

/// The way from a digest to a root. Each layer signs the root that the one before it reached.
pub struct Climb<'a> {
    /// What the first layer signs.
    pub digest: Node,
    /// The signature's layers, as many as their set has.
    pub layers: Vec<Layer<'a>>,
    /// What the last should reach.
    pub root: Node,
}

impl Climb<'_> {
    /// The parameter set of the layers.
    pub fn set(&self) -> &'static Set {
        self.layers[0].suite.set
    }
}

/// A signature that has the form of one under its key.
pub struct Claim<'a> {
    /// In HSS, each level's signature of the key below it.
    above: Vec<Climb<'a>>,
    /// The key that signs the message: in HSS, the lowest level's.
    key: PublicKey,
    index: u64,
    randomiser: &'a [u8],
    layers: Vec<Layer<'a>>,
}

impl<'a> Claim<'a> {
    /// Fails if no message could make `signature` valid.
    pub fn new(key: &PublicKey, signature: &'a [u8]) -> Result<Self, Refusal> {
        let read_as = |family| {
            let mut reader = Reader(signature);
            let claim = Self::read(PublicKey { family, ..*key }, &mut reader)?;
            reader.end().map(|()| claim)
        };
        read_as(key.family).map_err(|refusal| match key.family {
            Family::Hss if read_as(Family::Lms).is_ok() => Refusal::IsBare,
            Family::Lms if read_as(Family::Hss).is_ok() => Refusal::IsHss,
            _ => refusal,
        })
    }

    fn read(key: PublicKey, reader: &mut Reader<'a>) -> Result<Self, Refusal> {
        match key.family {
            Family::Lms => Self::read_lms(key, reader),
            Family::Hss => Self::read_hss(key, reader),
            Family::Xmss | Family::XmssMt => Self::read_xmss(key, reader),
        }
    }

    /// RFC 8554 section 5.4.
    fn read_lms(key: PublicKey, reader: &mut Reader<'a>) -> Result<Self, Refusal> {
        let set = key.top.set;
        let (tree_code, one_time_code) = set.type_codes.split_at(4);
        let index = reader.number(set.index_bytes())?;
        reader.expect(one_time_code)?;
        let (randomiser, values) = (reader.bytes(set.n)?, reader.bytes(set.chains() * set.n)?);
        reader.expect(tree_code)?;
        let path = reader.bytes(set.height as usize * set.n)?;
        let layers = vec![Layer { suite: key.top, leaf: index as u32, values, path }];
        Self { above: Vec::new(), key, index, randomiser, layers }.if_index_fits()
    }

    /// RFC 8554 section 6.3.
    fn read_hss(key: PublicKey, reader: &mut Reader<'a>) -> Result<Self, Refusal> {
        reader.expect(&(key.levels as u32 - 1).to_be_bytes())?;
        let (mut above, mut claim) = (Vec::new(), Self::read_lms(key, reader)?);
        for _ in 1..key.levels {
            let lower = PublicKey::read(Family::Lms, reader)?;
            let digest = claim.message_hasher().chain(&lower.to_bytes()).finish();
            above.extend(claim.into_climbs(digest));
            claim = Self::read_lms(lower, reader)?;
        }
        Ok(Self { above, ..claim })
    }

    /// RFC 8391 sections 4.1.8 and 4.2.3.
    fn read_xmss(key: PublicKey, reader: &mut Reader<'a>) -> Result<Self, Refusal> {
        let Suite { set, public_seed, .. } = key.top;
        let (index, randomiser) = (reader.number(set.index_bytes())?, reader.bytes(set.n)?);
        let read_layer = |layer| {
            let (values, path) = reader.bytes(set.part_bytes())?.split_at(set.chains() * set.n);
            let place = index >> (layer * set.height);
            let suite = xmss::suite(set, public_seed, layer, place >> set.height);
            Ok(Layer { suite, leaf: (place % (1 << set.height)) as u32, values, path })
        };
        let layers = (0..set.layers).map(read_layer).collect::<Result<_, _>>()?;
        Self { above: Vec::new(), key, index, randomiser, layers }.if_index_fits()
    }

    fn if_index_fits(self) -> Result<Self, Refusal> {
        let set = self.key.top.set;
        (self.index >> (set.layers * set.height) == 0).then_some(self).ok_or(Refusal::Index)
    }

    /// Which of the key's one-time keys made it, counted across all levels. `None` if that takes over 64 bits.
    pub fn index(&self) -> Option<u64> {
        let above = self.above.iter().map(|climb| (climb.set().height, u64::from(climb.layers[0].leaf)));
        let mut levels = above.chain([(self.key.top.set.height, self.index)]);
        levels.try_fold(0u64, |index, (height, own)| index.checked_mul(1 << height)?.checked_add(own))
    }

    /// Takes the message.
    pub fn message_hasher(&self) -> Hasher {
        let PublicKey { top, root, .. } = &self.key;
        match top.set.is_lms() {
            true => lms::message_hasher(top, self.index as u32, self.randomiser),
            false => xmss::message_hasher(top.set, root, self.index, self.randomiser),
        }
    }

    /// The climbs to check: the signature is valid for `digest` if each of them reaches its root.
    pub fn into_climbs(mut self, digest: Node) -> Vec<Climb<'a>> {
        self.above.push(Climb { digest, layers: self.layers, root: self.key.root });
        self.above
    }
}
