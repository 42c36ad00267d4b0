//! What only some devices offer.

/// What only some devices offer. Each gives a knob more values than its first, or another default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// NVIDIA's assembly language.
    pub ptx: bool,
    /// What the WGSL kernels do in its place.
    pub wgsl: bool,
    /// WGSL's optional 64-bit integers.
    pub wgsl_int64: bool,
    /// Integer products on another pipe than rotations and logic, as NVIDIA's cards have them.
    pub separate_multiplier: bool,
    /// A say in register caps, inlining, unrolling and where constants are kept.
    pub compiler_hints: bool,
    /// Launches and chunks that run side by side.
    pub concurrency: bool,
    /// How many neighbouring threads are sure to share a warp, and so can exchange registers. 0 if none can.
    pub shuffle_lanes: u32,
}

impl Features {
    /// What every CUDA card has.
    pub const CUDA: Self = Self {
        ptx: true,
        wgsl: false,
        wgsl_int64: false,
        separate_multiplier: true,
        compiler_hints: true,
        concurrency: true,
        shuffle_lanes: 32,
    };
}
