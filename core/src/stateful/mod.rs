//! The reference for LMS and HSS (RFC 8554), and for XMSS and XMSS^MT (RFC 8391), with the sets and the key derivation
//! of NIST SP 800-208.
//!
//! Everything here is a pure function of a seed and an index. Nothing keeps an index from being used twice, so none of
//! it may be offered to users without a key's state around it.

mod hash;
pub mod lms;
mod winternitz;
pub mod xmss;

pub use self::hash::{Function, Hasher, Node};
use crate::shape::{Path, Tree, fold};

/// Why a signature is invalid, or a public key unusable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Refusal {
    #[error("the public key has an unknown type code, or is not of the length that its type has")]
    PublicKey,
    #[error("the signature is cut short")]
    Short,
    #[error("the signature has bytes after its end")]
    Trailing,
    #[error("the signature's type codes or levels are not those of its key")]
    OtherType,
    #[error("the signature's index is outside its tree")]
    Index,
    #[error("the signature does not match the message and key")]
    Mismatch,
}

/// The part of a key or a signature that has not been read yet.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Refusal> {
        self.0.split_off(..count).ok_or(Refusal::Short)
    }

    /// A big-endian number of at most 8 bytes.
    fn number(&mut self, bytes: usize) -> Result<u64, Refusal> {
        Ok(self.bytes(bytes)?.iter().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    fn word(&mut self) -> Result<u32, Refusal> {
        self.number(4).map(|word| word as u32)
    }

    fn nodes(&mut self, count: usize, n: usize) -> Result<Vec<Node>, Refusal> {
        Ok(self.bytes(count * n)?.chunks(n).map(Node::new).collect())
    }

    fn end(self) -> Result<(), Refusal> {
        self.0.is_empty().then_some(()).ok_or(Refusal::Trailing)
    }
}

/// The root of `tree`, and the path of `leaf` in it.
fn root_and_path(tree: &impl Tree<Node = Node>, height: u32, leaf: u32) -> (Node, Vec<Node>) {
    let mut siblings = vec![Node::new(&[]); height as usize];
    let root = fold(tree, height as usize, 0, Some(Path { leaf, siblings: &mut siblings }));
    (root, siblings)
}
