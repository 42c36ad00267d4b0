//! XMSS and XMSS^MT (RFC 8391 section 4). The first is the second with one layer.

mod params;
mod suite;

use zeroize::Zeroizing;

use self::params::DIGIT_BITS;
pub use self::params::Params;
use self::suite::{LAST_STEP, Suite, Use, start, widened};
use super::{Hasher, Node, Reader, Refusal, root_and_path, winternitz};
use crate::shape::{Tree, climb, fold};

/// The seeds of all of a key's trees.
pub struct PrivateKey {
    params: Params,
    /// SK.seed, SK.prf and PK.seed.
    seeds: Zeroizing<Vec<u8>>,
}

/// One of those trees.
pub struct Subtree<'a> {
    suite: Suite,
    secret_seed: &'a [u8],
}

impl Tree for Subtree<'_> {
    type Node = Node;
    const SERIAL_LEVELS: usize = 1;

    fn leaf(&self, index: u32) -> Node {
        self.suite.leaf(index, self.chain_values(index, |_| LAST_STEP))
    }

    fn node(&self, level: usize, index: u32, children: &[Node; 2]) -> Node {
        self.suite.node(level, index, children)
    }
}

impl Subtree<'_> {
    /// The value at `place(chain)` in each chain of a leaf.
    fn chain_values(&self, leaf: u32, place: impl Fn(usize) -> u32) -> Vec<Node> {
        let mut values = self.suite.secrets(self.secret_seed, leaf);
        self.suite.walk(leaf, &mut values, |chain| 0..place(chain));
        values
    }

    /// Builds it, and gives its root and the path of `leaf`.
    pub fn root_and_path(&self, leaf: u32) -> (Node, Vec<Node>) {
        root_and_path(self, self.suite.params.tree_height(), leaf)
    }

    /// A layer's part of a signature: that by `leaf` of a digest or a lower root. A second would give its key away.
    pub fn sign(&self, leaf: u32, digest: &Node, path: &[Node]) -> Vec<u8> {
        let digits = winternitz::digits(digest, DIGIT_BITS);
        self.chain_values(leaf, |chain| digits[chain])
            .iter()
            .chain(path)
            .flat_map(|node| node.iter())
            .copied()
            .collect()
    }
}

/// For each layer from the bottom, the tree that signature `index` goes through, and its leaf there.
fn way_up(params: Params, public_seed: Node, index: u64) -> impl Iterator<Item = (Suite, u32)> {
    let height = params.tree_height();
    (0..params.layers).map(move |layer| {
        let place = index >> (layer * height);
        (Suite { params, public_seed, layer, tree: place >> height }, (place % (1 << height)) as u32)
    })
}

impl PrivateKey {
    /// From SK.seed, SK.prf and PK.seed, if they are of the right length.
    pub fn new(params: Params, seeds: &[u8]) -> Option<Self> {
        (seeds.len() == 3 * params.n).then(|| Self { params, seeds: seeds.to_vec().into() })
    }

    fn seed(&self, which: usize) -> &[u8] {
        &self.seeds[which * self.params.n..][..self.params.n]
    }

    /// For each layer from the bottom, the tree that signature `index` goes through, and its leaf there.
    pub fn subtrees(&self, index: u64) -> impl Iterator<Item = (Subtree<'_>, u32)> {
        way_up(self.params, Node::new(self.seed(2)), index)
            .map(|(suite, leaf)| (Subtree { suite, secret_seed: self.seed(0) }, leaf))
    }

    /// Builds the top tree.
    pub fn public_key(&self) -> PublicKey {
        let (top, _) = self.subtrees(0).last().expect("there is a layer");
        let root = fold(&top, self.params.tree_height() as usize, 0, None);
        PublicKey { params: self.params, root, public_seed: top.suite.public_seed }
    }

    /// What signature `index` starts with, before its layers, and the hasher that takes its message.
    pub fn start_signature(&self, public: &PublicKey, index: u64) -> (Vec<u8>, Hasher) {
        let randomiser = start(&self.params, Use::Prf, &[self.seed(1), &widened(index, 32)]).finish();
        (
            [&*widened(index, self.params.index_bytes()), &randomiser].concat(),
            public.message_hasher(index, &randomiser),
        )
    }
}

/// Sections 4.1.7 and 4.2.2.
#[derive(Clone, Copy, PartialEq)]
pub struct PublicKey {
    params: Params,
    root: Node,
    public_seed: Node,
}

impl PublicKey {
    /// The key that is all of `bytes`. They do not say whether it is of XMSS^MT.
    pub fn from_bytes(bytes: &[u8], is_multi_tree: bool) -> Result<Self, Refusal> {
        let (code, rest) = bytes.split_first_chunk().ok_or(Refusal::PublicKey)?;
        let is_own = |params: &Params| {
            (params.type_code.to_be_bytes(), params.layers > 1, 2 * params.n)
                == (*code, is_multi_tree, rest.len())
        };
        let params = Params::all().find(is_own).ok_or(Refusal::PublicKey)?;
        Ok(Self { params, root: Node::new(&rest[..params.n]), public_seed: Node::new(&rest[params.n..]) })
    }

    /// Its set.
    pub fn params(&self) -> Params {
        self.params
    }

    /// As the standard lays it out.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.params.type_code.to_be_bytes()[..], &self.root, &self.public_seed].concat()
    }

    fn message_hasher(&self, index: u64, randomiser: &Node) -> Hasher {
        start(&self.params, Use::Message, &[randomiser, &self.root, &widened(index, self.params.n)])
    }
}

/// A signature that has the form of one under its key.
pub struct Claim {
    key: PublicKey,
    index: u64,
    randomiser: Node,
    /// Each layer's chain values, and then its path.
    nodes: Vec<Node>,
}

impl Claim {
    /// Sections 4.1.8 and 4.2.3.
    pub fn new(key: PublicKey, signature: &[u8]) -> Result<Self, Refusal> {
        let (params, mut reader) = (key.params, Reader(signature));
        let (index, randomiser) = (reader.number(params.index_bytes())?, Node::new(reader.bytes(params.n)?));
        let nodes =
            reader.nodes(params.layers as usize * params.chains() + params.height as usize, params.n)?;
        reader.end()?;
        (index >> params.height == 0).then_some(Self { key, index, randomiser, nodes }).ok_or(Refusal::Index)
    }

    /// Takes the message.
    pub fn message_hasher(&self) -> Hasher {
        self.key.message_hasher(self.index, &self.randomiser)
    }

    /// Algorithm 17: whether it is a signature of that `digest`.
    pub fn verify(self, digest: &Node) -> Result<(), Refusal> {
        let PublicKey { params, root, public_seed } = self.key;
        let layers = self.nodes.chunks(self.nodes.len() / params.layers as usize);
        let reached = way_up(params, public_seed, self.index).zip(layers).fold(
            *digest,
            |below, ((suite, leaf), nodes)| {
                let ((values, path), digits) =
                    (nodes.split_at(params.chains()), winternitz::digits(&below, DIGIT_BITS));
                let mut ends = values.to_vec();
                suite.walk(leaf, &mut ends, |chain| digits[chain]..LAST_STEP);
                climb(suite.leaf(leaf, ends), leaf, path, |level, index, children| {
                    suite.node(level, index, children)
                })
            },
        );
        (reached == root).then_some(()).ok_or(Refusal::Mismatch)
    }
}
