//! A real LMS key that everybody knows, and what follows when one of its indices is used again.

use super::suite::lms;
use super::tree::WithSimd;
use super::{Claim, Node, PrivateKey, PublicKey, Scheme, SecretTree};
use crate::shape::heap;
use crate::simd::Simd;

/// The key's scheme.
pub const SCHEME: &str = "lms-sha256-m24-h5-w4";
/// The height of its tree.
pub const HEIGHT: usize = 5;
/// The values in a chain.
pub const LENGTH: usize = 16;

/// The key whose seed is the bytes 0, 1, 2 and so on. It keeps no index, which a real one must.
pub struct ToyKey {
    private: PrivateKey,
    tree: SecretTree,
    /// The root at 1, and the children of `i` at `2i` and `2i + 1`.
    heap: Vec<Node>,
}

impl Default for ToyKey {
    fn default() -> Self {
        let scheme = Scheme::named(SCHEME).expect("SP 800-208 has it");
        let seed = Vec::from_iter(0..scheme.seed_bytes() as u8);
        let private = PrivateKey::new(scheme, &seed).expect("the seed has the scheme's length");
        let tree = private.tree(0, 0);
        Self { heap: heap(&WithSimd(&tree, Simd::best()), HEIGHT, 0), private, tree }
    }
}

impl ToyKey {
    /// Its public half.
    pub fn public_key(&self) -> PublicKey {
        self.private.public_key(self.heap[1])
    }

    /// A node of the tree. Level 0 has the hashes of the one-time public keys.
    pub fn node(&self, level: usize, index: usize) -> Node {
        self.heap[(1 << HEIGHT >> level) + index]
    }

    /// Signs `message` with the one-time key of that `index`, whether or not it has signed before.
    pub fn sign(&self, index: usize, message: &[u8]) -> Vec<u8> {
        let digest = self.private.message_hasher(&self.heap[1], index as u64).chain(message).finish();
        let mut part = self.tree.sign_once(Simd::best(), index as u32, &digest);
        part.extend((0..HEIGHT).flat_map(|level| self.node(level, index >> level ^ 1).to_vec()));
        self.private.signature(index as u64, &[], &part)
    }
}

/// Whether `signature` is valid for `message`.
pub fn verify(key: &PublicKey, message: &[u8], signature: &[u8]) -> bool {
    Claim::new(key, signature).is_ok_and(|claim| {
        let digest = claim.message_hasher().chain(message).finish();
        let climb = claim.into_climbs(digest).remove(0);
        climb.layers[0].root_over(Simd::best(), &digest) == climb.root
    })
}

/// What anybody learns from signatures that were made with one index.
pub struct Forger {
    key: PublicKey,
    /// One of the signatures. A forgery has its index and its authentication path.
    template: Vec<u8>,
    index: u32,
    /// The digits that each signature signed.
    pub seen: Vec<Vec<u32>>,
    /// For each chain, the earliest place that was revealed, and the value there.
    pub earliest: Vec<(u32, Node)>,
}

/// A signature that was made without the key.
pub struct Forgery {
    /// How many randomisers were tried.
    pub tries: u32,
    /// The digits that it signs.
    pub digits: Vec<u32>,
    /// Its bytes.
    pub signature: Vec<u8>,
}

impl Forger {
    /// From at least one message with its signature.
    pub fn new(key: PublicKey, signed: &[(Vec<u8>, Vec<u8>)]) -> Self {
        let set = key.top.set;
        let (mut seen, mut index) = (Vec::new(), 0);
        let mut earliest = vec![(u32::MAX, Node::default()); set.chains()];
        for (message, signature) in signed {
            let claim = Claim::new(&key, signature).expect("the key made it");
            let digest = claim.message_hasher().chain(message).finish();
            let (layer, digits) = (claim.into_climbs(digest).remove(0).layers.remove(0), set.digits(&digest));
            for ((known, &digit), value) in earliest.iter_mut().zip(&digits).zip(layer.values.chunks(set.n)) {
                if digit < known.0 {
                    *known = (digit, Node::new(value));
                }
            }
            index = layer.leaf;
            seen.push(digits);
        }
        Self { key, template: signed[0].1.clone(), index, seen, earliest }
    }

    /// The share of all digests that the revealed values can sign.
    pub fn chance(&self) -> f64 {
        let (of_digest, of_checksum) = self.earliest.split_at(2 * self.key.top.set.n);
        // For each checksum: the chance of having it so far, with every digit at a known place.
        let mut by_checksum = vec![1.0];
        for &(known, _) in of_digest {
            let mut next = vec![0.0; by_checksum.len() + LENGTH - 1];
            for (checksum, chance) in by_checksum.into_iter().enumerate() {
                for digit in known as usize..LENGTH {
                    next[checksum + LENGTH - 1 - digit] += chance / LENGTH as f64;
                }
            }
            by_checksum = next;
        }
        let can_sign = |checksum: usize| {
            let mut lowest_first = of_checksum.iter().rev().zip(0..);
            lowest_first.all(|(&(known, _), place)| checksum / LENGTH.pow(place) % LENGTH >= known as usize)
        };
        by_checksum.into_iter().enumerate().filter(|&(checksum, _)| can_sign(checksum)).map(|own| own.1).sum()
    }

    /// Tries one randomiser after another, until the digest of `message` needs only values that are known.
    pub fn forge(&self, message: &[u8], max_tries: u32) -> Option<Forgery> {
        let (suite, set) = (&self.key.top, self.key.top.set);
        (1..=max_tries).find_map(|tries| {
            let mut randomiser = vec![0; set.n];
            randomiser[..4].copy_from_slice(&tries.to_be_bytes());
            let digits =
                set.digits(&lms::message_hasher(suite, self.index, &randomiser).chain(message).finish());
            if digits.iter().zip(&self.earliest).any(|(needed, (known, _))| needed < known) {
                return None;
            }
            let mut values = Vec::from_iter(self.earliest.iter().map(|known| known.1));
            suite.walk(Simd::best(), self.index, &mut values, |chain| self.earliest[chain].0..digits[chain]);
            // These follow the index and a type code.
            let (mut signature, replaced) =
                (self.template.clone(), [randomiser, Node::concat(&values)].concat());
            signature[8..][..replaced.len()].copy_from_slice(&replaced);
            Some(Forgery { tries, digits, signature })
        })
    }
}

/// The calls of the hash's compression function that make a key of one tree.
pub fn keygen_compressions(scheme: Scheme) -> f64 {
    let set = scheme.bottom();
    let for_a_leaf = set.secret_calls() + set.chain_calls() + set.leaf_calls() + set.node_calls();
    for_a_leaf.total() * scheme.capacity() as f64
}
