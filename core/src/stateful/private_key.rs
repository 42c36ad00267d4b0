//! From a key's seed to its trees, and from their parts to a signature.

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::set::ADDRESS_BYTES;
use super::suite::{lms, xmss};
use super::{Family, Hasher, Node, PublicKey, Scheme, SecretTree};

/// The seed of all of a key's trees.
pub struct PrivateKey {
    /// The key's scheme.
    pub scheme: Scheme,
    seed: Zeroizing<Vec<u8>>,
}

/// What joins a tree to the one above it.
#[derive(Clone, PartialEq)]
pub struct Link {
    /// The lower tree's root.
    pub root: Node,
    /// The upper tree's part of every signature that goes through the lower: chain values, and then a path.
    pub part: Vec<u8>,
}

impl PrivateKey {
    /// `None` unless `seed` is of the scheme's length.
    pub fn new(scheme: Scheme, seed: &[u8]) -> Option<Self> {
        (seed.len() == scheme.seed_bytes()).then(|| Self { scheme, seed: seed.to_vec().into() })
    }

    /// What it was made from.
    pub fn seed(&self) -> &[u8] {
        &self.seed
    }

    /// A name that it shares with every key that has any of its one-time keys: those of the same hash and seed, whatever
    /// their heights and levels. It is one-way, and so gives nothing away.
    pub fn lineage(&self) -> [u8; 32] {
        let set = self.scheme.set(0);
        let hash = Sha256::new_with_prefix(format!("hashgrove lineage {} {}", self.hash_name(), set.n));
        let [seed, _, public_seed] = self.xmss_seeds();
        let hash = if set.is_lms() {
            hash.chain_update(&self.seed)
        } else {
            hash.chain_update(seed).chain_update(public_seed)
        };
        hash.finalize().into()
    }

    /// The standard and its hash function, as `lms-sha256` or `xmss-shake256`.
    fn hash_name(&self) -> String {
        let set = self.scheme.set(0);
        let function = set.name.split('-').nth(1).expect("a set's name has its function second");
        format!("{}-{function}", if set.is_lms() { "lms" } else { "xmss" })
    }

    /// SK.seed, SK.prf and PK.seed.
    fn xmss_seeds(&self) -> [&[u8]; 3] {
        let n = self.seed.len() / 3;
        [0, 1, 2].map(|which| &self.seed[which * n..][..n])
    }

    /// Tree `number` of `level`.
    pub fn tree(&self, level: usize, number: u64) -> SecretTree {
        let set = self.scheme.set(level);
        let (suite, seed) = if !set.is_lms() {
            let ([seed, _, public_seed], layer) = (self.xmss_seeds(), set.layers - 1 - level as u32);
            (xmss::suite(set, Node::new(public_seed), layer, number), Node::new(seed))
        } else if let Some(above) = level.checked_sub(1) {
            let height = self.scheme.set(above).height;
            let (parent, leaf) = (self.tree(above, number >> height), (number % (1 << height)) as u32);
            let derive = |purpose| lms::derive(&parent.suite, &parent.seed, leaf, purpose);
            (lms::suite(set, &derive(lms::CHILD_IDENTIFIER)), derive(lms::CHILD_SEED))
        } else {
            (lms::suite(set, &self.seed), Node::new(&self.seed[ADDRESS_BYTES..]))
        };
        SecretTree { suite, seed: Box::new(seed.into()) }
    }

    /// Given the top tree's `root`.
    pub fn public_key(&self, root: Node) -> PublicKey {
        PublicKey {
            family: self.scheme.family,
            levels: self.scheme.levels(),
            top: self.tree(0, 0).suite,
            root,
        }
    }

    /// Takes the message of signature `index`, under the top tree's `root`.
    pub fn message_hasher(&self, root: &Node, index: u64) -> Hasher {
        let (set, level) = (self.scheme.bottom(), self.scheme.levels() - 1);
        if !set.is_lms() {
            return xmss::message_hasher(set, root, index, &self.xmss_randomiser(index));
        }
        let (number, leaf) = self.scheme.place(level, index);
        self.tree(level, number).lms_message_hasher(leaf)
    }

    fn xmss_randomiser(&self, index: u64) -> Node {
        xmss::randomiser(self.scheme.set(0), self.xmss_seeds()[1], index)
    }

    /// Signature `index`: from the `links` of its trees, top first, and the lowest tree's `part`.
    pub fn signature(&self, index: u64, links: &[&Link], part: &[u8]) -> Vec<u8> {
        let (scheme, parts) = (self.scheme, links.iter().map(|link| &link.part[..]).chain([part]));
        let mut signature = Vec::with_capacity(scheme.signature_bytes());
        if !scheme.bottom().is_lms() {
            signature.extend(&*xmss::widened(index, scheme.bottom().index_bytes()));
            signature.extend(&*self.xmss_randomiser(index));
            parts.rev().for_each(|part| signature.extend(part));
            return signature;
        }
        if scheme.family == Family::Hss {
            signature.extend((links.len() as u32).to_be_bytes());
        }
        for (level, part) in parts.enumerate() {
            let ((number, leaf), set) = (scheme.place(level, index), scheme.set(level));
            let tree = self.tree(level, number);
            if let Some(above) = level.checked_sub(1) {
                signature.extend(lms::public_key(&tree.suite, &links[above].root));
            }
            let (tree_code, one_time_code) = set.type_codes.split_at(4);
            let (values, path) = part.split_at(set.chains() * set.n);
            let randomiser = tree.lms_randomiser(leaf);
            signature
                .extend([&leaf.to_be_bytes(), one_time_code, &randomiser, values, tree_code, path].concat());
        }
        signature
    }
}

impl SecretTree {
    fn lms_randomiser(&self, leaf: u32) -> Node {
        lms::derive(&self.suite, &self.seed, leaf, lms::RANDOMISER)
    }

    fn lms_message_hasher(&self, leaf: u32) -> Hasher {
        lms::message_hasher(&self.suite, leaf, &self.lms_randomiser(leaf))
    }

    /// What `leaf` signs to vouch for the tree below it, whose root is `root`.
    pub fn digest_of_child(&self, leaf: u32, child: &Self, root: &Node) -> Node {
        match self.suite.set.is_lms() {
            true => self.lms_message_hasher(leaf).chain(&lms::public_key(&child.suite, root)).finish(),
            false => *root,
        }
    }
}
