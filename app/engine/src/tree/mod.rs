//! Merkle trees: roots, inclusion proofs, and verifying proofs.

mod base64;
mod batch;
mod block;
mod build;
mod cells;
mod digest;
mod elements;
mod fold;
mod format;
mod gather;
mod held;
mod kept;
mod leaf_digests;
mod leaves;
mod parser;
mod paths;
mod pieces;
mod prover;
mod read_error;
mod records;
mod request;
mod sniff;
mod spec;
mod text;
mod verify;
mod warning;

pub use self::digest::Digest;
pub use self::format::LeafFormat;
pub use self::kept::KeptTree;
pub use self::leaves::Leaves;
pub use self::prover::Prover;
pub use self::request::{Consistency, Proof, Tree, TreeRequest};
pub use self::spec::{TreeScheme, TreeSpec};
pub use self::verify::ProofRequest;
