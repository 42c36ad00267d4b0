//! How one tree of XMSS calls its hash. Each call has a key and masks of its own, made from its address.

use std::ops::Range;

use super::Params;
use super::params::DIGIT_BITS;
use crate::shape::walk_chains;
use crate::stateful::{Hasher, Node};

pub const LAST_STEP: u32 = (1 << DIGIT_BITS) - 1;

/// What a hash is for.
#[derive(Clone, Copy)]
pub enum Use {
    ChainStep = 0,
    Parent = 1,
    Message = 2,
    Prf = 3,
    Secret = 4,
}

/// An address's `type`, and the three words after it (section 2.5).
#[derive(Clone, Copy)]
enum Place {
    Chain { leaf: u32, chain: u32, step: u32 },
    LTree { leaf: u32, level: u32, index: u32 },
    Tree { level: u32, index: u32 },
}

/// A hash for that `purpose`, started with these `parts`.
pub fn start(params: &Params, purpose: Use, parts: &[&[u8]]) -> Hasher {
    let prefix = params.function.start(params.n, &[&widened(purpose as u64, params.prefix_bytes())]);
    parts.iter().fold(prefix, |hasher, part| hasher.chain(part))
}

/// `toByte`.
pub fn widened(number: u64, bytes: usize) -> Node {
    let mut wide = [0; 64];
    wide[56..].copy_from_slice(&number.to_be_bytes());
    Node::new(&wide[64 - bytes..])
}

#[derive(Clone, Copy)]
pub struct Suite {
    pub params: Params,
    pub public_seed: Node,
    pub layer: u32,
    pub tree: u64,
}

impl Suite {
    fn address(&self, place: Place, key_or_mask: u32) -> [u8; 32] {
        let [kind, first, second, third] = match place {
            Place::Chain { leaf, chain, step } => [0, leaf, chain, step],
            Place::LTree { leaf, level, index } => [1, leaf, level, index],
            Place::Tree { level, index } => [2, 0, level, index],
        };
        let words =
            [self.layer, (self.tree >> 32) as u32, self.tree as u32, kind, first, second, third, key_or_mask];
        bytemuck::cast(words.map(u32::to_be_bytes))
    }

    /// Algorithms 2 and 7: the hash of masked `inputs`, under the key of that place.
    fn masked_hash(&self, purpose: Use, place: Place, inputs: &[Node]) -> Node {
        let prf =
            |which| start(&self.params, Use::Prf, &[&self.public_seed, &self.address(place, which)]).finish();
        let keyed = start(&self.params, purpose, &[&prf(0)]);
        inputs
            .iter()
            .zip(1..)
            .fold(keyed, |hasher, (input, mask)| hasher.chain(&input.xor(&prf(mask))))
            .finish()
    }

    /// SP 800-208 section 7.2.1: the start of each chain of a leaf.
    pub fn secrets(&self, secret_seed: &[u8], leaf: u32) -> Vec<Node> {
        let secret = |chain| {
            let address = self.address(Place::Chain { leaf, chain, step: 0 }, 0);
            start(&self.params, Use::Secret, &[secret_seed, &self.public_seed, &address]).finish()
        };
        (0..self.params.chains() as u32).map(secret).collect()
    }

    pub fn walk(&self, leaf: u32, values: &mut [Node], steps: impl Fn(usize) -> Range<u32>) {
        walk_chains(values, LAST_STEP, steps, |chain, step, value| {
            self.masked_hash(Use::ChainStep, Place::Chain { leaf, chain: chain as u32, step }, &[*value])
        });
    }

    /// Algorithm 8: from the ends of its chains, through an L-tree, in which an odd node moves up.
    pub fn leaf(&self, leaf: u32, mut nodes: Vec<Node>) -> Node {
        for level in 0..nodes.len().next_power_of_two().ilog2() {
            let parent = |(pair, index): (&[Node], u32)| match pair {
                [lone] => *lone,
                _ => self.masked_hash(Use::Parent, Place::LTree { leaf, level, index }, pair),
            };
            nodes = nodes.chunks(2).zip(0..).map(parent).collect();
        }
        nodes[0]
    }

    /// Its address has the level of the children.
    pub fn node(&self, level: usize, index: u32, children: &[Node; 2]) -> Node {
        self.masked_hash(Use::Parent, Place::Tree { level: level as u32 - 1, index }, children)
    }
}
