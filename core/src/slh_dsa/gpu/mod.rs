//! SLH-DSA on a GPU: how items are laid out, which knobs there are, and the plans.

mod defaults;
mod kernels;
pub mod knobs;
pub(super) mod layout;
mod plans;
mod tuning;

use super::{Params, cost};
use crate::cost::HashCalls;

/// What a plan does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Keygen,
    Sign,
    /// Signing, with the trees of this layer and above left out.
    SignBelow(usize),
    /// Whole trees of this layer, each with the signature of its root.
    CacheTree(usize),
    Fors,
    /// One FORS tree, as far as its root.
    ForsRoot,
    Verify,
}

impl Work {
    pub(super) fn hash_calls(self, params: &Params) -> HashCalls {
        match self {
            Self::Keygen => cost::keygen(params),
            Self::Sign => cost::sign(params),
            Self::SignBelow(layer) => cost::sign_below(params, layer),
            Self::CacheTree(_) => cost::cache_tree(params),
            Self::Fors => cost::fors(params),
            Self::ForsRoot => cost::fors_tree(params),
            Self::Verify => cost::verify(params),
        }
    }
}
