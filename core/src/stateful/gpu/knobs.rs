//! The knobs of the stateful kernels: their values without tuning, and how to tune them.

use crate::gpu::{
    CHUNK, CONSTANT_MEMORY, DeviceInfo, GRAPH, Group, INT64, KECCAK_UNROLL, Knob, MIXED_ADDS, Method,
    PADDING, SHUFFLES, STREAMS, Settings, TURNS, Tuning,
};
use crate::stateful::{Function, Set, Subtrees};

pub(crate) static CHAIN_THREADS: Knob = Knob::threads("chain.threads");
pub(super) static CHAIN_PTX: Knob = Knob::ptx("chain.ptx");
pub(super) static CHAIN_INLINE: Knob = Knob::inline("chain.inline");
pub(super) static CHAIN_REGISTERS: Knob = Knob::registers("chain.registers");
pub(super) static LEAF_THREADS: Knob = Knob::threads("leaf.threads");
pub(super) static LEAF_PTX: Knob = Knob::ptx("leaf.ptx");
pub(super) static LEAF_INLINE: Knob = Knob::inline("leaf.inline");

/// The knobs that only the stateful schemes have.
pub static KNOBS: &[&Knob] =
    &[&CHAIN_THREADS, &CHAIN_PTX, &CHAIN_INLINE, &CHAIN_REGISTERS, &LEAF_THREADS, &LEAF_PTX, &LEAF_INLINE];

/// A chunk's chains for each multiprocessor, and the most that their ends take.
const CHUNK_CHAINS: usize = 32_768;
const CHUNK_BYTES: usize = 128 << 20;

type Wanted = (&'static Knob, usize);

pub(in crate::stateful) fn for_subtrees(set: &Set, device: &DeviceInfo) -> Settings {
    let own = leaf_defaults(set).chain([(&PADDING, 1), (&SHUFFLES, 0)]);
    with_chains(own, set, 1 << Subtrees::HEIGHT, device)
}

pub(in crate::stateful) fn for_signing(set: &Set, device: &DeviceInfo) -> Settings {
    with_chains([].into_iter(), set, 1, device)
}

pub(in crate::stateful) fn for_verifying(set: &Set, device: &DeviceInfo) -> Settings {
    with_chains(leaf_defaults(set), set, set.layers as usize, device)
}

fn leaf_defaults(set: &Set) -> impl Iterator<Item = Wanted> {
    let inline = (set.function == Function::Sha256).then_some((&LEAF_INLINE, 0));
    [(&LEAF_THREADS, 64), (&LEAF_PTX, 1)].into_iter().chain(inline)
}

/// An item has so many one-time `keys`.
fn with_chains(own: impl Iterator<Item = Wanted>, set: &Set, keys: usize, device: &DeviceInfo) -> Settings {
    let chains = (device.multiprocessors * CHUNK_CHAINS).min(CHUNK_BYTES / set.n);
    // In WGSL the warps of XMSS keep in step, and those of a larger block share the fetching of more code.
    let threads = if device.features.wgsl && !set.is_lms() { 256 } else { 128 };
    let common = [
        (&CHUNK, chains / (keys * set.chains())),
        (&STREAMS, 4),
        (&GRAPH, 1),
        (&TURNS, 0),
        (&CONSTANT_MEMORY, 1),
        (&CHAIN_THREADS, threads.min(device.limits.threads as usize)),
        (&CHAIN_PTX, 1),
        (&CHAIN_REGISTERS, 0),
    ];
    let of_hash: &[Wanted] = match set.function {
        // A step of LMS is one compression. That of XMSS has three places that hash, which is too much code.
        Function::Sha256 => {
            &[(&CHAIN_INLINE, set.is_lms().into()), (&MIXED_ADDS, device.features.separate_multiplier.into())]
        }
        Function::Sha512 => &[(&INT64, 1)],
        Function::Shake128 | Function::Shake256 => &[(&KECCAK_UNROLL, 2), (&INT64, 0)],
    };
    let all = own.chain(common).chain(of_hash.iter().copied());
    all.map(|(knob, value)| (knob, knob.nearest_offered(value, &device.features))).collect()
}

/// `leaf_kernels` is what the name starts with of the job's kernel that follows its chains.
pub(in crate::stateful) fn tuning(defaults: &Settings, leaf_kernels: &'static str) -> Tuning {
    let off = [&CHAIN_PTX, &LEAF_PTX, &CONSTANT_MEMORY, &GRAPH, &PADDING, &INT64].map(|knob| (knob, 0));
    let plain = off.into_iter().chain([(&STREAMS, 1), (&KECCAK_UNROLL, 1), (&CHAIN_INLINE, 0)]);
    let whole = Group {
        name: "whole job",
        grid: Some(&CHUNK),
        code: vec![&STREAMS, &GRAPH, &TURNS],
        ..Group::default()
    };
    let chains = Group {
        name: "chains",
        kernels: Some("stateful/walk"),
        shape: vec![(&CHAIN_THREADS, u32::MAX), (&CHAIN_REGISTERS, u32::MAX)],
        code: vec![&CHAIN_PTX, &CHAIN_INLINE, &CONSTANT_MEMORY, &KECCAK_UNROLL, &INT64, &MIXED_ADDS],
        seeds: vec![defaults.clone()],
        ..Group::default()
    };
    let leaves = Group {
        name: "leaves",
        kernels: Some(leaf_kernels),
        shape: vec![(&LEAF_THREADS, u32::MAX)],
        code: vec![&LEAF_PTX, &LEAF_INLINE, &PADDING, &SHUFFLES],
        ..Group::default()
    };
    Tuning {
        naive: defaults.clone().overridden_by(&plain.collect()),
        groups: vec![whole, chains, leaves],
        methods: vec![
            Method::new("constant memory", "HERO-Sign", &[(&CONSTANT_MEMORY, 1)]),
            Method::new("PTX", "HERO-Sign", &[(&CHAIN_PTX, 1), (&LEAF_PTX, 1)]),
            Method::new("mixed additions", "HERO-Sign", &[(&MIXED_ADDS, 1)]),
            Method::new("a chain's fixed rounds done once", "ours", &[(&CHAIN_INLINE, 1)]),
            Method::new("unrolled rounds", "MARS", &[(&KECCAK_UNROLL, 2)]),
            Method::new("64-bit integers", "ours", &[(&INT64, 1)]),
            Method::new("bank padding", "HERO-Sign", &[(&PADDING, 1)]),
            Method::new("several streams", "HERO-Sign", &[(&STREAMS, 4)]),
            Method::new("graphs", "HERO-Sign", &[(&GRAPH, 1)]),
        ],
    }
}
