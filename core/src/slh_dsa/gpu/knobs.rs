//! The knobs of the SLH-DSA kernels. `docs/kernels.md` says where each method comes from.

use crate::gpu::Knob;
pub(super) use crate::gpu::{CONSTANT_MEMORY, INT64, KECCAK_UNROLL, MIXED_ADDS, PADDING, SHUFFLES};

const GRID_SIZES: &[u32] = &[0, 128, 256, 512, 1024, 2048, 4096, 8192];
const STRETCHES: &[u32] = &[1, 2, 4, 8, 16, 32, 64, 128, 256, 512];
const TREE_COUNTS: &[u32] = &[1, 2, 3, 4, 6, 8, 11, 16, 32, 64, 128, 256];

macro_rules! knobs {
    ($($name:ident = $knob:expr;)*) => {
        $(pub(super) static $name: Knob = $knob;)*

        /// The knobs that only SLH-DSA has.
        pub static KNOBS: &[&Knob] = &[$(&$name),*];
    };
}

knobs! {
    FORS_STRETCH = Knob::new("fors.stretch", STRETCHES, "load stretching: the leaves that a thread folds alone");
    FORS_TREES = Knob::new("fors.trees", TREE_COUNTS, "trees side by side in a block");
    FORS_FUSION = Knob::new("fors.fusion", &[1, 2, 3, 4], "sets of such trees that share a block's barriers");
    FORS_UNROLL = Knob::new("fors.unroll", &[1, 2, 4], "leaves in one pass of a thread's loop")
        .up_to(Knob::with_hints);
    FORS_GRID = Knob::new("fors.grid", GRID_SIZES, "the most blocks in the grid; 0 is no limit");
    FORS_PTX = Knob::ptx("fors.ptx");
    FORS_INLINE = Knob::inline("fors.inline");
    FORS_REGISTERS = Knob::registers("fors.registers");

    LAYERS_AT_ONCE = Knob::switch("layers_at_once", "build all hypertree layers together, then sign with them");
    WOTS_SPREAD = Knob::switch("wots.spread", "a thread to each chain, not to each leaf");
    WOTS_THREADS = Knob::threads("wots.threads");
    WOTS_PTX = Knob::ptx("wots.ptx");
    WOTS_INLINE = Knob::inline("wots.inline");
    WOTS_REGISTERS = Knob::registers("wots.registers");
    XMSS_STRETCH = Knob::new("xmss.stretch", &[1, 2, 4, 8, 16], "load stretching, above the WOTS+ leaves");
    XMSS_TREES = Knob::new("xmss.trees", TREE_COUNTS, "trees side by side in a block");

    VERIFY_SLOTS = Knob::new("verify.slots", &[1, 2, 4, 8, 16, 32], "signatures whose chains share a block");
    VERIFY_SORT = Knob::switch("verify.sort", "sort a block's chains by length, so that a warp's end together");
    VERIFY_THREADS = Knob::threads("verify.threads");
    VERIFY_PTX = Knob::ptx("verify.ptx");
}
