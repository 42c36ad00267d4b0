//! The knobs of the SLH-DSA kernels. `docs/kernels.md` says where each method comes from.

use crate::gpu::{CHUNK, Feature, GRAPH, Knob, STREAMS, TURNS};

const BLOCK_SIZES: &[u32] = &[32, 64, 128, 256, 512];
const REGISTER_CAPS: &[u32] = &[0, 64, 80, 96, 128];
const STRETCHES: &[u32] = &[1, 2, 4, 8, 16, 32, 64, 128, 256, 512];
const TREE_COUNTS: &[u32] = &[1, 2, 3, 4, 6, 8, 11, 16, 32, 64, 128, 256];
const PTX: &str = "inline PTX, which shares additions between two pipes, or plain C++";
const INLINE: &str = "a specialised SHA-256 at each place that hashes, or one copy that is called";
const REGISTERS: &str = "the most registers in a thread; 0 leaves it to the compiler";

macro_rules! knobs {
    ($($name:ident = $knob:expr;)*) => {
        $(pub(super) static $name: Knob = $knob;)*

        /// Every knob that some SLH-DSA job has.
        pub static KNOBS: &[&Knob] = &[&CHUNK, &STREAMS, &GRAPH, &TURNS, $(&$name),*];
    };
}

knobs! {
    CONSTANT_MEMORY = Knob::switch("constant_memory", None, "round constants in constant memory, not global");
    KECCAK_UNROLL = Knob::new("keccak_unroll", &[1, 2, 11], "Keccak rounds in one pass of their loop");
    PADDING = Knob::switch("padding", None, "pad shared memory by a word every 128 bytes, against bank conflicts");
    SHUFFLES = Knob::switch("shuffles", Some(Feature::Shuffles), "fold within a warp by shuffles, not shared memory");

    FORS_STRETCH = Knob::new("fors.stretch", STRETCHES, "load stretching: the leaves that a thread folds alone");
    FORS_TREES = Knob::new("fors.trees", TREE_COUNTS, "trees side by side in a block");
    FORS_FUSION = Knob::new("fors.fusion", &[1, 2, 3, 4], "sets of such trees that share a block's barriers");
    FORS_UNROLL = Knob::new("fors.unroll", &[1, 2, 4], "leaves in one pass of a thread's loop");
    FORS_GRID = Knob::new("fors.grid", &[0, 128, 512, 2048, 8192], "the most blocks in the grid; 0 is no limit");
    FORS_PTX = Knob::switch("fors.ptx", Some(Feature::Ptx), PTX);
    FORS_INLINE = Knob::switch("fors.inline", None, INLINE);
    FORS_REGISTERS = Knob::new("fors.registers", REGISTER_CAPS, REGISTERS);

    LAYERS_AT_ONCE = Knob::switch("layers_at_once", None, "build all hypertree layers together, then sign with them");
    WOTS_SPREAD = Knob::switch("wots.spread", None, "a thread to each chain, not to each leaf");
    WOTS_THREADS = Knob::new("wots.threads", BLOCK_SIZES, "threads in a block");
    WOTS_PTX = Knob::switch("wots.ptx", Some(Feature::Ptx), PTX);
    WOTS_INLINE = Knob::switch("wots.inline", None, INLINE);
    WOTS_REGISTERS = Knob::new("wots.registers", REGISTER_CAPS, REGISTERS);
    XMSS_STRETCH = Knob::new("xmss.stretch", &[1, 2, 4, 8, 16], "load stretching, above the WOTS+ leaves");
    XMSS_TREES = Knob::new("xmss.trees", TREE_COUNTS, "trees side by side in a block");

    VERIFY_SLOTS = Knob::new("verify.slots", &[1, 2, 4, 8, 16, 32], "signatures whose chains share a block");
    VERIFY_SORT = Knob::switch("verify.sort", None, "sort a block's chains by length, so that a warp's end together");
    VERIFY_THREADS = Knob::new("verify.threads", BLOCK_SIZES, "threads in a block");
    VERIFY_PTX = Knob::switch("verify.ptx", Some(Feature::Ptx), PTX);
}
