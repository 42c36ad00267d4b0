//! SLH-DSA on a GPU: how items are laid out, which knobs there are, and the plans.

mod defaults;
mod kernels;
pub mod knobs;
pub(super) mod layout;
mod plans;
mod tuning;

/// What a plan does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    Keygen,
    Sign,
    Fors,
    Verify,
}
