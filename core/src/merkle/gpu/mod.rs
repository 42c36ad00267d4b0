//! Merkle trees on a GPU: the knobs, the kernels, and the plans that launch them.

pub(super) mod defaults;
mod kernels;
pub mod knobs;
pub(super) mod layout;
pub(super) mod mixed;
pub(super) mod plans;
mod resident;
mod rows;

pub use self::kernels::gather_paths;
use self::knobs::*;
pub use self::plans::passes;
pub use self::resident::ResidentSubtrees;
use crate::gpu::{
    CONSTANT_MEMORY, GRAPH, Group, INT64, Knob, MIXED_ADDS, Method, PADDING, SHUFFLES, Settings, Tuning,
};

pub(super) fn tuning(defaults: &Settings) -> Tuning {
    let with = |settings: &[(&'static Knob, u32)]| settings.iter().copied().collect::<Settings>();
    // The papers' kernel: a thread to a node, and a launch to a level.
    let level_by_level =
        with(&[(&STRETCH, 2), (&BLOCK_LEVELS, 0), (&TOP_LEVELS, 1), (&INLINE, defaults[&CONSTANT_MEMORY])]);
    let off = [&CONSTANT_MEMORY, &COALESCE, &PTX, &REGISTERS, &PADDING, &SHUFFLES, &INT64, &GRAPH]
        .map(|knob| (knob, 0));
    // Copies take longer than hashing, and would hide every difference.
    let fold = Group {
        name: "fold",
        kernels: Some("merkle/"),
        shape: [&STRETCH, &BLOCK_LEVELS, &THREADS].map(|knob| (knob, u32::MAX)).into(),
        code: vec![
            &TOP_LEVELS,
            &COALESCE,
            &PTX,
            &INLINE,
            &REGISTERS,
            &CONSTANT_MEMORY,
            &PADDING,
            &SHUFFLES,
            &INT64,
            &MIXED_ADDS,
            &GRAPH,
        ],
        ..Group::default()
    };
    Tuning {
        naive: defaults.clone().overridden_by(&with(&off)).overridden_by(&level_by_level),
        groups: vec![fold],
        methods: vec![
            Method::new("constant memory", "Poseidon paper", &[(&CONSTANT_MEMORY, 1)]),
            Method::new("levels fused in a block", "MARS", &[(&BLOCK_LEVELS, 3), (&TOP_LEVELS, 4)]),
            Method::new("bank padding", "HERO-Sign", &[(&PADDING, 1)]),
            Method::new("shuffles", "MARS", &[(&SHUFFLES, 8)]),
            Method::new(
                "load stretching",
                "MARS",
                &[&STRETCH, &BLOCK_LEVELS].map(|knob| (knob, defaults[knob])),
            ),
            Method::new("coalesced rows", "ours", &[(&COALESCE, 1)]),
            Method::new("PTX", "HERO-Sign", &[(&PTX, 1)]),
            Method::new("mixed additions", "HERO-Sign", &[(&MIXED_ADDS, 1)]),
            Method::new("64-bit integers", "ours", &[(&INT64, 1)]),
            Method::new("graphs", "HERO-Sign", &[(&GRAPH, 1)]),
            Method::new("one called hash", "ours", &[(&INLINE, 0)]),
        ],
    }
}
