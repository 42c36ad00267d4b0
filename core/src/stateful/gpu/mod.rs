//! The stateful schemes on a GPU: the knobs, the rows, and the plans that launch the kernels.

pub mod knobs;
pub(super) mod layout;
pub(super) mod plans;
