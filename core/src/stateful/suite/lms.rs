//! The hashes of LMS (RFC 8554 sections 4 and 5).

use super::{ADDRESS_BYTES, Suite};
use crate::stateful::{Hasher, Node, Set};

/// Where a chain's number would stand, these say what else a hash is for.
const ONE_TIME_KEY: u16 = 0x8080;
const MESSAGE: u16 = 0x8181;
const LEAF: u16 = 0x8282;
const INNER_NODE: u16 = 0x8383;
/// The standard leaves these three open. They follow its test cases.
pub const RANDOMISER: u16 = 0xfffd;
pub const CHILD_SEED: u16 = 0xfffe;
pub const CHILD_IDENTIFIER: u16 = 0xffff;

/// What every hash starts with: `I`, a number and a purpose.
pub const HEAD_BYTES: usize = ADDRESS_BYTES + 6;

/// The tree whose `I` is the start of `identifier`.
pub fn suite(set: &'static Set, identifier: &[u8]) -> Suite {
    Suite { set, address: std::array::from_fn(|i| identifier[i]), public_seed: Node::default() }
}

/// `number` is a leaf's, or a node's counted from the root.
fn start(suite: &Suite, number: u32, purpose: u16) -> Hasher {
    suite.set.function.start(suite.set.n, &[&suite.address, &number.to_be_bytes(), &purpose.to_be_bytes()])
}

/// Appendix A.
pub fn derive(suite: &Suite, seed: &Node, leaf: u32, purpose: u16) -> Node {
    step(suite, leaf, purpose.into(), 0xff, seed)
}

pub fn step(suite: &Suite, leaf: u32, chain: usize, step: u32, value: &Node) -> Node {
    start(suite, leaf, chain as u16).chain(&[step as u8]).chain(value).finish()
}

pub fn leaf(suite: &Suite, index: u32, ends: &[Node]) -> Node {
    let key = ends.iter().fold(start(suite, index, ONE_TIME_KEY), |hasher, end| hasher.chain(end)).finish();
    start(suite, (1 << suite.set.height) + index, LEAF).chain(&key).finish()
}

pub fn node(suite: &Suite, level: u32, index: u32, [left, right]: &[Node; 2]) -> Node {
    start(suite, (1 << suite.set.height >> level) + index, INNER_NODE).chain(left).chain(right).finish()
}

pub fn message_hasher(suite: &Suite, leaf: u32, randomiser: &[u8]) -> Hasher {
    start(suite, leaf, MESSAGE).chain(randomiser)
}

/// Section 5.3.
pub fn public_key(suite: &Suite, root: &Node) -> Vec<u8> {
    [&suite.set.type_codes[..], &suite.address, root].concat()
}
