//! What crosses the queue, as postcard. It has no place for a private key, a seed or a path, so none can be
//! sent by mistake, and no worker can be asked to open one. Any change here needs a new version in the subjects.

use bytes::Bytes;
use hashgrove::{Error, Prehash};
use serde::{Deserialize, Serialize};

/// A job. A chunk is up to 256 of them, end to end.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Sign {
        key: NamedKey,
        what: What,
        deterministic: bool,
        randomness: Option<Bytes>,
    },
    Verify {
        key: VerifyingKey,
        what: What,
        signature: Bytes,
    },
    Build {
        tree: Tree,
        leaves: Leaves,
        indices: Option<Vec<u64>>,
        at: Option<Vec<u64>>,
        old_size: Option<u64>,
    },
    VerifyProof {
        tree: Tree,
        root: Bytes,
        size: u64,
        index: u64,
        leaf: Bytes,
        path: Vec<Bytes>,
    },
    VerifyConsistency {
        scheme: String,
        old: (u64, Bytes),
        new: (u64, Bytes),
        path: Vec<Bytes>,
    },
}

/// A file in a worker's folder of keys.
#[derive(Serialize, Deserialize)]
pub struct NamedKey {
    pub name: String,
    pub scheme: Option<String>,
    /// The fingerprint of the submitter's own key file of this name, if it has one.
    pub fingerprint: Option<[u8; 32]>,
}

#[derive(Serialize, Deserialize)]
pub enum VerifyingKey {
    Named(NamedKey),
    Public { scheme: String, bytes: Bytes },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct What {
    pub message: Bytes,
    pub context: Option<Bytes>,
    /// The function's name, if one is named, after [`DIGEST`] if the message is its digest already.
    pub prehash: Option<String>,
    pub internal: bool,
}

const DIGEST: &str = "digest:";

impl What {
    pub fn prehash_field(prehash: Option<Prehash>, is_digest: bool) -> Option<String> {
        let name = prehash.map(|prehash| prehash.to_string());
        if is_digest { Some(format!("{DIGEST}{}", name.unwrap_or_default())) } else { name }
    }

    pub fn is_digest(&self) -> bool {
        self.prehash.as_ref().is_some_and(|name| name.starts_with(DIGEST))
    }

    pub fn prehash(&self) -> Result<Option<Prehash>, Error> {
        let name = self.prehash.as_deref().map(|name| name.strip_prefix(DIGEST).unwrap_or(name));
        name.filter(|name| !name.is_empty()).map(str::parse).transpose()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Tree {
    pub scheme: String,
    pub hashed: bool,
    pub height: Option<u32>,
    pub mix_length: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub enum Leaves {
    List(Vec<Bytes>),
    /// The bytes of a file of leaves.
    Contents {
        bytes: Bytes,
        format: String,
        leaf_bytes: Option<usize>,
    },
}

/// A worker's message about one chunk. The submitter confirms each with [`GO_ON`] or [`ENOUGH`].
#[derive(Serialize, Deserialize)]
pub enum Note {
    /// The chunk has been delivered before, and is about to be run alone.
    Retry,
    /// The next bytes of an [`Answer`]. Two workers may be sending theirs, so each `delivery` has a random number.
    Part { delivery: u64, offset: usize, total: usize, bytes: Bytes },
}

pub const GO_ON: &[u8] = b"+";
pub const ENOUGH: &[u8] = b"-";
/// Above what a [`Note::Part`] takes besides its bytes.
pub const PART_OVERHEAD: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// Random, for the life of its process.
    pub worker: u64,
    pub devices: String,
    /// A reply for each order, or none if the chunk made no sense.
    pub replies: Vec<Reply>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Signature(Bytes),
    /// A JSON object.
    Fields(String),
    Valid,
    Invalid(String),
    Failed(String),
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let bytes = postcard::experimental::serialized_size(value).unwrap_or_default();
    postcard::to_extend(value, Vec::with_capacity(bytes)).expect("every length is known, and a vector grows")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Machines are not all upgraded at once.
    #[test]
    fn version_1_keeps_its_bytes() {
        let bytes = |text: &'static str| Bytes::from(text);
        let key = || NamedKey { name: "k".into(), scheme: Some("s".into()), fingerprint: None };
        let what = || What { message: bytes("m"), context: Some(bytes("c")), prehash: None, internal: true };
        let tree = || Tree { scheme: "s".into(), hashed: true, height: Some(2), mix_length: None };
        let build =
            |leaves| Order::Build { tree: tree(), leaves, indices: None, at: Some(vec![3]), old_size: None };
        let public = VerifyingKey::Public { scheme: "s".into(), bytes: bytes("p") };
        let (root, leaf, path) = (bytes("r"), bytes("l"), vec![bytes("p")]);
        let orders = [
            (
                Order::Sign { key: key(), what: what(), deterministic: true, randomness: None },
                "\0\x01k\x01\x01s\0\x01m\x01\x01c\0\x01\x01\0",
            ),
            (
                Order::Verify { key: public, what: what(), signature: bytes("g") },
                "\x01\x01\x01s\x01p\x01m\x01\x01c\0\x01\x01g",
            ),
            (build(Leaves::List(vec![bytes("l")])), "\x02\x01s\x01\x01\x02\0\0\x01\x01l\0\x01\x01\x03\0"),
            (
                build(Leaves::Contents { bytes: bytes("l"), format: "f".into(), leaf_bytes: None }),
                "\x02\x01s\x01\x01\x02\0\x01\x01l\x01f\0\0\x01\x01\x03\0",
            ),
            (
                Order::VerifyProof { tree: tree(), root, size: 5, index: 4, leaf, path },
                "\x03\x01s\x01\x01\x02\0\x01r\x05\x04\x01l\x01\x01p",
            ),
            (
                Order::VerifyConsistency {
                    scheme: "s".into(),
                    old: (1, bytes("o")),
                    new: (2, bytes("n")),
                    path: vec![],
                },
                "\x04\x01s\x01\x01o\x02\x01n\0",
            ),
        ];
        orders.iter().for_each(|(order, expected)| assert_eq!(encode(order), expected.as_bytes()));

        let text = || "t".to_owned();
        let replies = vec![
            Reply::Signature(bytes("g")),
            Reply::Fields(text()),
            Reply::Valid,
            Reply::Invalid(text()),
            Reply::Failed(text()),
        ];
        let answer = Answer { worker: 7, devices: "d".into(), replies };
        assert_eq!(encode(&answer), b"\x07\x01d\x05\0\x01g\x01\x01t\x02\x03\x01t\x04\x01t");
        let part = Note::Part { delivery: 7, offset: 1, total: 2, bytes: bytes("b") };
        assert_eq!(encode(&[Note::Retry, part]), b"\0\x01\x07\x01\x02\x01b");
    }
}
