//! The knobs of the Merkle kernels.

use crate::gpu::Knob;

pub(super) static STRETCH: Knob = Knob::new(
    "tree.stretch",
    &[2, 4, 8, 16, 32, 64],
    "load stretching: the leaves that a thread folds alone",
);
pub(super) static BLOCK_LEVELS: Knob =
    Knob::new("tree.block_levels", &[0, 1, 2, 3, 4, 5], "the levels above those that the same launch folds");
pub(super) static TOP_LEVELS: Knob =
    Knob::new("tree.top_levels", &[1, 2, 3, 4, 6], "the levels that each later launch folds");
pub(crate) static THREADS: Knob = Knob::threads("tree.threads");
pub(super) static COALESCE: Knob = Knob::switch(
    "tree.coalesce",
    "neighbouring threads load a wide row together, through shared memory, or each loads its own",
);
pub(super) static PTX: Knob = Knob::ptx("tree.ptx");
pub(super) static INLINE: Knob = Knob::inline("tree.inline");
pub(super) static REGISTERS: Knob = Knob::registers("tree.registers");

/// The knobs that only Merkle trees have.
pub static KNOBS: &[&Knob] =
    &[&STRETCH, &BLOCK_LEVELS, &TOP_LEVELS, &THREADS, &COALESCE, &PTX, &INLINE, &REGISTERS];
