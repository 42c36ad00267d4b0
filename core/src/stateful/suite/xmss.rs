//! The hashes of XMSS (RFC 8391 sections 2.5 to 4.1). Each call has a key and masks of its own, made from its address.

use super::Suite;
use crate::stateful::{Hasher, Node, Set};

/// What a hash is for.
#[derive(Clone, Copy)]
pub enum Use {
    ChainStep = 0,
    Parent = 1,
    Message = 2,
    Prf = 3,
    Secret = 4,
}

/// An address's `type`, and the three words after it.
#[derive(Clone, Copy)]
pub enum Place {
    Chain { leaf: u32, chain: u32, step: u32 },
    LTree { leaf: u32, level: u32, index: u32 },
    Tree { level: u32, index: u32 },
}

pub const WHOLE_ADDRESS_BYTES: usize = 32;

/// Tree `number` of `layer`, which is counted from the bottom.
pub fn suite(set: &'static Set, public_seed: Node, layer: u32, number: u64) -> Suite {
    Suite { set, address: (u128::from(layer) << 96 | u128::from(number) << 32).to_be_bytes(), public_seed }
}

/// What the number takes that keeps one use of the hash from another.
pub fn prefix_bytes(set: &Set) -> usize {
    prefix_bytes_for(set.n)
}

pub const fn prefix_bytes_for(n: usize) -> usize {
    if n == 24 { 4 } else { n }
}

pub fn prefix(set: &Set, purpose: Use) -> Node {
    widened(purpose as u64, prefix_bytes(set))
}

fn start(set: &Set, purpose: Use, parts: &[&[u8]]) -> Hasher {
    parts.iter().fold(set.function.start(set.n, &[&prefix(set, purpose)]), |hasher, part| hasher.chain(part))
}

/// `toByte`.
pub fn widened(number: u64, bytes: usize) -> Node {
    let mut wide = [0; 64];
    wide[56..].copy_from_slice(&number.to_be_bytes());
    Node::new(&wide[64 - bytes..])
}

#[inline(always)]
pub fn address(suite: &Suite, place: Place, key_or_mask: u32) -> [u8; WHOLE_ADDRESS_BYTES] {
    let words = match place {
        Place::Chain { leaf, chain, step } => [0, leaf, chain, step, key_or_mask],
        Place::LTree { leaf, level, index } => [1, leaf, level, index, key_or_mask],
        Place::Tree { level, index } => [2, 0, level, index, key_or_mask],
    };
    let mut address = [0; WHOLE_ADDRESS_BYTES];
    address[..12].copy_from_slice(&suite.address[..12]);
    address[12..].copy_from_slice(words.map(u32::to_be_bytes).as_flattened());
    address
}

/// Algorithms 2 and 7: the hash of masked `inputs`, under the key of that place.
fn masked_hash(suite: &Suite, purpose: Use, place: Place, inputs: &[Node]) -> Node {
    let prf =
        |which| start(suite.set, Use::Prf, &[&suite.public_seed, &address(suite, place, which)]).finish();
    let keyed = start(suite.set, purpose, &[&prf(0)]);
    inputs.iter().zip(1..).fold(keyed, |hasher, (input, mask)| hasher.chain(&input.xor(&prf(mask)))).finish()
}

/// SP 800-208 section 7.2.1.
pub fn secret(suite: &Suite, seed: &Node, leaf: u32, chain: u32) -> Node {
    let address = address(suite, Place::Chain { leaf, chain, step: 0 }, 0);
    start(suite.set, Use::Secret, &[seed, &suite.public_seed, &address]).finish()
}

pub fn step(suite: &Suite, leaf: u32, chain: usize, step: u32, value: &Node) -> Node {
    masked_hash(suite, Use::ChainStep, Place::Chain { leaf, chain: chain as u32, step }, &[*value])
}

/// Algorithm 8: through an L-tree, in which an odd node moves up.
pub fn leaf(suite: &Suite, leaf: u32, mut nodes: Vec<Node>) -> Node {
    for level in 0..nodes.len().next_power_of_two().ilog2() {
        let parent = |(pair, index): (&[Node], u32)| match pair {
            [lone] => *lone,
            _ => masked_hash(suite, Use::Parent, Place::LTree { leaf, level, index }, pair),
        };
        nodes = nodes.chunks(2).zip(0..).map(parent).collect();
    }
    nodes[0]
}

/// The parent of two nodes. Its address holds the level of the children.
pub fn node(suite: &Suite, level: u32, index: u32, children: &[Node; 2]) -> Node {
    masked_hash(suite, Use::Parent, Place::Tree { level: level - 1, index }, children)
}

pub fn randomiser(set: &Set, secret_prf: &[u8], index: u64) -> Node {
    start(set, Use::Prf, &[secret_prf, &widened(index, 32)]).finish()
}

pub fn message_hasher(set: &Set, root: &Node, index: u64, randomiser: &[u8]) -> Hasher {
    start(set, Use::Message, &[randomiser, root, &widened(index, set.n)])
}
