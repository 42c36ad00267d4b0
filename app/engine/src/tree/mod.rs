//! Merkle trees: roots, proofs, and checking proofs.

mod build;
mod elements;
mod kept;
mod leaves;
mod prover;
mod request;
mod sniff;
mod spec;
mod text;
mod top;
mod verify;

pub use self::kept::KeptTree;
pub use self::leaves::{LeafFormat, Leaves};
#[cfg(feature = "unstable-jobs")]
pub(crate) use self::prover::Prover;
pub use self::request::{Consistency, Digest, Proof, Tree, TreeRequest};
pub use self::spec::{TreeScheme, TreeSpec};
pub use self::verify::ProofRequest;
