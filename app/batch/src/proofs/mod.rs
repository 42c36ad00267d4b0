//! Files of proofs. `tree prove` writes a `verify_proof` job a line, and `tree verify` reads those and other programs'.

mod consistency;
mod stated;
mod verify;
mod write;

pub use self::consistency::{consistency_job, verify_consistency};
pub(crate) use self::stated::{ROW_FIELDS, check_row_fields};
pub use self::verify::{Trusted, Verdict, parse_leaf};
pub use self::write::{At, ProofFile};

/// Why a proof that is invalid would not be, were its root written the other way round.
const REVERSED_ROOT: &str =
    "it matches only with the root's bytes reversed; is the root in the other byte order?";
