//! Cards that the user need not have.

use hashgrove_tuner::Limits;
use hashgrove_tuner::occupancy::Multiprocessor;

use crate::device::{CUDA_LIMITS, PaperDevice};

/// A card, as its maker describes it.
#[derive(Clone, Copy)]
pub struct Card {
    /// What it is called.
    pub name: &'static str,
    /// What it has in common with the cards that run kernels alike.
    pub architecture: &'static str,
    /// How many multiprocessors it has.
    pub multiprocessors: usize,
    /// What each of those has. wgpu does not tell.
    pub multiprocessor: Option<Multiprocessor>,
}

/// One card of each generation that CUDA runs on, and any card through wgpu. The limits on blocks and the units of
/// shared memory are those of the toolkit's `cuda_occupancy.h`.
pub static CARDS: [Card; 7] = [
    nvidia("H100 or H200", "sm_90", 132, [64, 32, 228]),
    nvidia("A100", "sm_80", 108, [64, 32, 164]),
    nvidia("RTX 5090", "sm_120", 170, [48, 24, 100]),
    nvidia("RTX 4090", "sm_89", 128, [48, 24, 100]),
    nvidia("RTX 3090", "sm_86", 82, [48, 16, 100]),
    nvidia("T4", "sm_75", 40, [32, 16, 64]),
    Card {
        name: "Any GPU through wgpu",
        architecture: "baseline WebGPU",
        multiprocessors: 32,
        multiprocessor: None,
    },
];

const fn nvidia(
    name: &'static str,
    architecture: &'static str,
    multiprocessors: usize,
    [warps, blocks, shared_kibibytes]: [u32; 3],
) -> Card {
    let is_turing = matches!(architecture.as_bytes(), b"sm_75");
    let multiprocessor = Multiprocessor {
        warps,
        blocks,
        registers: 65_536,
        partitions: 4,
        shared_bytes: shared_kibibytes << 10,
        reserved_shared_bytes: if is_turing { 0 } else { 1024 },
        shared_unit_bytes: if is_turing { 256 } else { 128 },
    };
    Card { name, architecture, multiprocessors, multiprocessor: Some(multiprocessor) }
}

impl Card {
    /// What its plans must stay within.
    pub fn limits(&self) -> Limits {
        match self.multiprocessor {
            Some(_) => CUDA_LIMITS,
            None => Limits {
                threads: 256,
                shared_bytes: 16 << 10,
                blocks: 65_535,
                buffer_bytes: 128 << 20,
                warp_lanes: 0,
                ..CUDA_LIMITS
            },
        }
    }

    pub(crate) fn device(&self) -> PaperDevice {
        PaperDevice::new(self.architecture, self.multiprocessors, self.multiprocessor, self.limits())
    }
}
