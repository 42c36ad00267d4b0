//! LMS and HSS (RFC 8554), and XMSS and XMSS^MT (RFC 8391), with the sets and the key derivation of NIST SP 800-208.
//!
//! All four are one structure: a stack of Merkle trees over Winternitz keys, in which each tree signs the one below it
//! and the lowest signs messages. They differ in their [`Suite`], and in how keys and signatures are laid out.
//!
//! Everything here is a pure function of a seed and an index. The engine keeps an index from being used twice.

mod claim;
mod cost;
mod family;
pub mod gpu;
mod hash;
pub mod jobs;
pub mod lesson;
mod private_key;
mod public_key;
mod reader;
mod scheme;
mod set;
mod subtrees;
mod suite;
mod tree;

pub use self::claim::{Claim, Climb, Layer};
pub use self::hash::{Function, Hasher, Node};
pub use self::private_key::{Link, PrivateKey};
pub use self::public_key::{PublicKey, UnusableKey};
pub use self::reader::Refusal;
pub use self::scheme::Scheme;
pub use self::set::{Family, SETS, Set};
pub use self::subtrees::Subtrees;
pub use self::suite::Suite;
pub use self::tree::SecretTree;
