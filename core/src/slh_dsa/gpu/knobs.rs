//! The knobs of the SLH-DSA kernels. `docs/kernels.md` says where each method comes from.

use crate::gpu::{CHUNK, Features, GRAPH, Knob, STREAMS, TURNS};

const BLOCK_SIZES: &[u32] = &[32, 64, 128, 256, 512];
const GRID_SIZES: &[u32] = &[0, 128, 256, 512, 1024, 2048, 4096, 8192];
const STRETCHES: &[u32] = &[1, 2, 4, 8, 16, 32, 64, 128, 256, 512];
const TREE_COUNTS: &[u32] = &[1, 2, 3, 4, 6, 8, 11, 16, 32, 64, 128, 256];

const fn ptx(name: &'static str) -> Knob {
    Knob::switch(name, "inline PTX, which shares additions between two pipes, or plain code")
        .up_to(|has| has.ptx.into())
}

const fn inline(name: &'static str) -> Knob {
    Knob::switch(name, "a specialised SHA-256 at each place that hashes, or one copy that is called")
        .up_to(with_hints)
}

const fn registers(name: &'static str) -> Knob {
    Knob::new(
        name,
        &[0, 64, 80, 96, 128],
        "fit as many blocks as this many registers a thread would; 0 is no cap",
    )
    .up_to(with_hints)
}

fn with_hints(has: &Features) -> u32 {
    if has.compiler_hints { u32::MAX } else { 0 }
}

macro_rules! knobs {
    ($($name:ident = $knob:expr;)*) => {
        $(pub(super) static $name: Knob = $knob;)*

        /// Every knob that some SLH-DSA job has.
        pub static KNOBS: &[&Knob] = &[&CHUNK, &STREAMS, &GRAPH, &TURNS, $(&$name),*];
    };
}

knobs! {
    CONSTANT_MEMORY = Knob::switch("constant_memory", "round constants in constant memory, not global")
        .up_to(with_hints);
    KECCAK_UNROLL = Knob::new("keccak_unroll", &[1, 2, 11], "Keccak rounds in one pass of their loop");
    PADDING = Knob::switch("padding", "pad shared memory by a word every 128 bytes, against bank conflicts");
    SHUFFLES = Knob::new("shuffles", &[0, 4, 8, 32], "lanes of a warp that fold by shuffles, not shared memory")
        .up_to(|has| has.shuffle_lanes);
    INT64 = Knob::switch("int64", "WGSL's 64-bit integers, or pairs of words")
        .up_to(|has| has.wgsl_int64.into());

    FORS_STRETCH = Knob::new("fors.stretch", STRETCHES, "load stretching: the leaves that a thread folds alone");
    FORS_TREES = Knob::new("fors.trees", TREE_COUNTS, "trees side by side in a block");
    FORS_FUSION = Knob::new("fors.fusion", &[1, 2, 3, 4], "sets of such trees that share a block's barriers");
    FORS_UNROLL = Knob::new("fors.unroll", &[1, 2, 4], "leaves in one pass of a thread's loop")
        .up_to(with_hints);
    FORS_GRID = Knob::new("fors.grid", GRID_SIZES, "the most blocks in the grid; 0 is no limit");
    FORS_PTX = ptx("fors.ptx");
    FORS_INLINE = inline("fors.inline");
    FORS_REGISTERS = registers("fors.registers");

    LAYERS_AT_ONCE = Knob::switch("layers_at_once", "build all hypertree layers together, then sign with them");
    WOTS_SPREAD = Knob::switch("wots.spread", "a thread to each chain, not to each leaf");
    WOTS_THREADS = Knob::new("wots.threads", BLOCK_SIZES, "threads in a block");
    WOTS_PTX = ptx("wots.ptx");
    WOTS_INLINE = inline("wots.inline");
    WOTS_REGISTERS = registers("wots.registers");
    XMSS_STRETCH = Knob::new("xmss.stretch", &[1, 2, 4, 8, 16], "load stretching, above the WOTS+ leaves");
    XMSS_TREES = Knob::new("xmss.trees", TREE_COUNTS, "trees side by side in a block");

    VERIFY_SLOTS = Knob::new("verify.slots", &[1, 2, 4, 8, 16, 32], "signatures whose chains share a block");
    VERIFY_SORT = Knob::switch("verify.sort", "sort a block's chains by length, so that a warp's end together");
    VERIFY_THREADS = Knob::new("verify.threads", BLOCK_SIZES, "threads in a block");
    VERIFY_PTX = ptx("verify.ptx");
}
