//! LMS: a Merkle tree over LM-OTS keys (RFC 8554 sections 4 and 5).

pub mod hss;
mod params;

use std::ops::Range;

use zeroize::Zeroizing;

pub use self::params::Params;
use super::{Hasher, Node, Reader, Refusal, root_and_path, winternitz};
use crate::shape::{Tree, climb, fold, walk_chains};

/// The bytes of `I`, which makes each tree's hashes its own.
pub const IDENTIFIER_BYTES: usize = 16;

/// Where a chain's number would stand, these say what else a hash is for.
const ONE_TIME_KEY: u16 = 0x8080;
const MESSAGE: u16 = 0x8181;
const LEAF: u16 = 0x8282;
const INNER_NODE: u16 = 0x8383;
const RANDOMISER: u16 = 0xfffd;

/// What all of one tree's hashes start with.
#[derive(Clone, Copy, PartialEq)]
struct Suite {
    params: Params,
    identifier: [u8; IDENTIFIER_BYTES],
}

impl Suite {
    /// `number` is a leaf's, or a node's counted from the root.
    fn start(&self, number: u32, purpose: u16) -> Hasher {
        self.params.hash(&[&self.identifier, &number.to_be_bytes(), &purpose.to_be_bytes()])
    }

    fn last_step(&self) -> u32 {
        (1 << self.params.w) - 1
    }

    fn walk(&self, leaf: u32, values: &mut [Node], steps: impl Fn(usize) -> Range<u32>) {
        walk_chains(values, self.last_step(), steps, |chain, step, value| {
            self.start(leaf, chain as u16).chain(&[step as u8]).chain(value).finish()
        });
    }

    /// From the ends of its chains.
    fn leaf(&self, index: u32, ends: &[Node]) -> Node {
        let key = ends.iter().fold(self.start(index, ONE_TIME_KEY), |hasher, end| hasher.chain(end)).finish();
        self.start((1 << self.params.height) + index, LEAF).chain(&key).finish()
    }

    fn node(&self, level: usize, index: u32, [left, right]: &[Node; 2]) -> Node {
        self.start((1 << self.params.height >> level) + index, INNER_NODE).chain(left).chain(right).finish()
    }
}

/// A tree's seed.
pub struct PrivateKey {
    suite: Suite,
    seed: Zeroizing<Vec<u8>>,
}

impl Tree for PrivateKey {
    type Node = Node;
    const SERIAL_LEVELS: usize = 2;

    fn leaf(&self, index: u32) -> Node {
        self.suite.leaf(index, &self.chain_values(index, |_| self.suite.last_step()))
    }

    fn node(&self, level: usize, index: u32, children: &[Node; 2]) -> Node {
        self.suite.node(level, index, children)
    }
}

impl PrivateKey {
    /// From `I` and then `SEED`, if they are of the right length.
    pub fn new(params: Params, seed: &[u8]) -> Option<Self> {
        let (&identifier, seed) = seed.split_first_chunk().filter(|(_, seed)| seed.len() == params.n)?;
        Some(Self { suite: Suite { params, identifier }, seed: seed.to_vec().into() })
    }

    /// Appendix A.
    fn derive(&self, leaf: u32, purpose: u16) -> Node {
        self.suite.start(leaf, purpose).chain(&[0xff]).chain(&self.seed).finish()
    }

    /// The value at `place(chain)` in each chain of a leaf.
    fn chain_values(&self, leaf: u32, place: impl Fn(usize) -> u32) -> Vec<Node> {
        let mut values: Vec<_> =
            (0..self.suite.params.chains()).map(|chain| self.derive(leaf, chain as u16)).collect();
        self.suite.walk(leaf, &mut values, |chain| 0..place(chain));
        values
    }

    /// Builds the whole tree.
    pub fn public_key(&self) -> PublicKey {
        PublicKey { suite: self.suite, root: fold(self, self.suite.params.height as usize, 0, None) }
    }

    /// Builds it too, and gives the path of `leaf` as well.
    pub fn public_key_and_path(&self, leaf: u32) -> (PublicKey, Vec<Node>) {
        let (root, path) = root_and_path(self, self.suite.params.height, leaf);
        (PublicKey { suite: self.suite, root }, path)
    }

    /// Takes the message that `leaf` is to sign.
    pub fn message_hasher(&self, leaf: u32) -> Hasher {
        self.suite.start(leaf, MESSAGE).chain(&self.derive(leaf, RANDOMISER))
    }

    /// The signature by `leaf` of a message's `digest`. A second digest would give that leaf's key away.
    pub fn sign(&self, leaf: u32, digest: &Node, path: &[Node]) -> Vec<u8> {
        let (params, digits) = (self.suite.params, winternitz::digits(digest, self.suite.params.w));
        let [tree_type, one_time_type] = params.type_codes().map(u32::to_be_bytes);
        let mut signature = [&leaf.to_be_bytes(), &one_time_type, &*self.derive(leaf, RANDOMISER)].concat();
        signature
            .extend(self.chain_values(leaf, |chain| digits[chain]).iter().flat_map(|value| value.iter()));
        signature.extend(tree_type.iter().chain(path.iter().flat_map(|sibling| sibling.iter())));
        signature
    }
}

/// Section 5.3.
#[derive(Clone, Copy, PartialEq)]
pub struct PublicKey {
    suite: Suite,
    root: Node,
}

impl PublicKey {
    /// The key that is all of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Refusal> {
        let mut reader = Reader(bytes);
        Self::read(&mut reader).and_then(|key| reader.end().map(|()| key)).or(Err(Refusal::PublicKey))
    }

    fn read(reader: &mut Reader) -> Result<Self, Refusal> {
        let codes = [reader.word()?, reader.word()?];
        let params = Params::all().find(|params| params.type_codes() == codes).ok_or(Refusal::OtherType)?;
        let identifier = reader.bytes(IDENTIFIER_BYTES)?.try_into().expect("that many were read");
        Ok(Self { suite: Suite { params, identifier }, root: Node::new(reader.bytes(params.n)?) })
    }

    /// Its set.
    pub fn params(&self) -> Params {
        self.suite.params
    }

    /// As the standard lays it out.
    pub fn to_bytes(&self) -> Vec<u8> {
        [self.params().type_codes().map(u32::to_be_bytes).as_flattened(), &self.suite.identifier, &self.root]
            .concat()
    }
}

/// A signature that has the form of one under its key.
pub struct Claim {
    key: PublicKey,
    leaf: u32,
    randomiser: Node,
    values: Vec<Node>,
    path: Vec<Node>,
}

impl Claim {
    /// Algorithm 6a, step 2.
    pub fn new(key: PublicKey, signature: &[u8]) -> Result<Self, Refusal> {
        let mut reader = Reader(signature);
        Self::read(key, &mut reader).and_then(|claim| reader.end().map(|()| claim))
    }

    fn read(key: PublicKey, reader: &mut Reader) -> Result<Self, Refusal> {
        let params @ Params { n, height, .. } = key.params();
        let [tree_type, one_time_type] = params.type_codes();
        let expect =
            |reader: &mut Reader, code| (reader.word()? == code).then_some(()).ok_or(Refusal::OtherType);
        let leaf = reader.word()?;
        expect(reader, one_time_type)?;
        let (randomiser, values) = (Node::new(reader.bytes(n)?), reader.nodes(params.chains(), n)?);
        expect(reader, tree_type)?;
        let path = reader.nodes(height as usize, n)?;
        (leaf >> height == 0).then_some(Self { key, leaf, randomiser, values, path }).ok_or(Refusal::Index)
    }

    /// Takes the message.
    pub fn message_hasher(&self) -> Hasher {
        self.key.suite.start(self.leaf, MESSAGE).chain(&self.randomiser)
    }

    /// Whether it is a signature of that `digest`.
    pub fn verify(mut self, digest: &Node) -> Result<(), Refusal> {
        let (suite, digits) = (self.key.suite, winternitz::digits(digest, self.key.params().w));
        suite.walk(self.leaf, &mut self.values, |chain| digits[chain]..suite.last_step());
        let leaf = suite.leaf(self.leaf, &self.values);
        let root =
            climb(leaf, self.leaf, &self.path, |level, index, children| suite.node(level, index, children));
        (root == self.key.root).then_some(()).ok_or(Refusal::Mismatch)
    }
}
