//! The knobs of the GGM kernel: their values without tuning, and how to tune them.

use crate::ggm::Expand;
use crate::gpu::{
    CHUNK, DeviceInfo, GRAPH, Group, INT64, KECCAK_UNROLL, Knob, Method, STREAMS, Settings, TURNS, Tuning,
};
use crate::job::{FlatJob, Job};

pub(super) static LEVELS: Knob =
    Knob::new("ggm.levels", &[1, 2, 3, 4, 5, 6], "the last levels, which a thread expands depth-first");
pub(super) static TOP_LEVELS: Knob =
    Knob::new("ggm.top_levels", &[1, 2, 3, 4], "the levels that each earlier launch expands");
pub(super) static SLICES: Knob =
    Knob::new("ggm.slices", &[2, 8, 32], "the Spongent hashes that a thread makes at once, bit-sliced");
pub static THREADS: Knob = Knob::threads("ggm.threads");
pub(super) static PTX: Knob = Knob::ptx("ggm.ptx");
pub(super) static REGISTERS: Knob = Knob::registers("ggm.registers");

/// The knobs that only GGM trees have.
pub static KNOBS: &[&Knob] = &[&LEVELS, &TOP_LEVELS, &SLICES, &THREADS, &PTX, &REGISTERS];

/// A chunk's leaves for each multiprocessor, and the most that they take.
const CHUNK_LEAVES: usize = 32_768;
const CHUNK_BYTES: usize = 64 << 20;

pub fn defaults(job: &Expand, device: &DeviceInfo) -> Settings {
    let suite = job.kind.suite;
    let levels = if device.features.wgsl { suite.top_levels } else { suite.levels };
    let mut own = [&[(&LEVELS, levels), (&TOP_LEVELS, suite.top_levels)], suite.knobs].concat();
    if suite.is_bit_sliced {
        own.push((&SLICES, 32));
    }
    let chunk =
        (device.multiprocessors * CHUNK_LEAVES / job.units_per_item()).min(CHUNK_BYTES / job.result_bytes());
    let common = [
        (&CHUNK, chunk),
        (&STREAMS, 4),
        (&GRAPH, 1),
        (&TURNS, 0),
        (&THREADS, 128),
        (&PTX, 1),
        (&REGISTERS, 0),
    ];
    own.iter()
        .chain(&common)
        .map(|&(knob, value)| (knob, knob.nearest_offered(value, &device.features)))
        .collect()
}

pub fn tuning(defaults: &Settings) -> Tuning {
    let with = |settings: &[(&'static Knob, u32)]| settings.iter().copied().collect::<Settings>();
    // The paper's kernel: a launch to a level, and a thread to a parent.
    let naive =
        with(&[(&LEVELS, 1), (&TOP_LEVELS, 1), (&SLICES, 2), (&PTX, 0), (&GRAPH, 0), (&KECCAK_UNROLL, 1)]);
    // Copies take longer than hashing, and would hide every difference.
    let expand = Group {
        name: "expand",
        kernels: Some("ggm/"),
        shape: vec![(&LEVELS, u32::MAX), (&THREADS, u32::MAX)],
        code: vec![&SLICES, &TOP_LEVELS, &PTX, &REGISTERS, &KECCAK_UNROLL, &INT64, &GRAPH],
        seeds: vec![defaults.clone()],
        ..Group::default()
    };
    Tuning {
        naive: defaults.clone().overridden_by(&naive),
        groups: vec![expand],
        methods: vec![
            Method::new("bit slicing", "ours", &[(&SLICES, 32)]),
            Method::new("last levels depth-first", "ours", &[(&LEVELS, defaults[&LEVELS].max(2))]),
            Method::new("upper levels fused", "ours", &[(&TOP_LEVELS, defaults[&TOP_LEVELS].max(2))]),
            Method::new("PTX", "HERO-Sign", &[(&PTX, 1)]),
            Method::new("unrolled rounds", "MARS", &[(&KECCAK_UNROLL, 2)]),
            Method::new("graphs", "HERO-Sign", &[(&GRAPH, 1)]),
        ],
    }
}
