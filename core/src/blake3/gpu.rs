//! BLAKE3 on a GPU: a thread to each chunk, and then a launch for each level of parents.
//!
//! Parents are a seventeenth of the work, and take no shared memory this way, so pieces of every height share two kernels.

use std::sync::Arc;

use super::{CHUNK_BYTES, PIECE_BYTES, Piece, Pieces};
use crate::cost::HashCalls;
use crate::gpu::{
    Buffer, CHUNK, DeviceInfo, GRAPH, Group, Kernel, Knob, LaneUse, Launch, MIXED_ADDS, Method, Plan, Role,
    STREAMS, Settings, Source, TURNS, Tuning, resident_blocks, send,
};
use crate::primitive::blake3::{BLOCK_BYTES, COMPRESSION};

pub static THREADS: Knob = Knob::threads("blake3.threads");
static PTX: Knob = Knob::ptx("blake3.ptx");
static REGISTERS: Knob = Knob::registers("blake3.registers");

/// The knobs that only BLAKE3 has.
pub static KNOBS: &[&Knob] = &[&THREADS, &PTX, &REGISTERS];

/// An item starts with its length, whether it is a root, and its first chunk. Its bytes follow, or else their address.
const HEADER_WORDS: usize = 4;
const NODE_WORDS: usize = 8;

pub fn defaults(job: &Pieces, device: &DeviceInfo) -> Settings {
    // Pieces on the device need no room there.
    let full_pieces = device.multiprocessors * if job.device.is_some() { 16 } else { 1 };
    let values = [
        (&CHUNK, full_pieces * PIECE_BYTES / (CHUNK_BYTES << job.height)),
        (&STREAMS, 3),
        (&GRAPH, 1),
        (&TURNS, 0),
        (&THREADS, 128),
        (&PTX, 1),
        (&REGISTERS, 0),
        (&MIXED_ADDS, device.features.separate_multiplier.into()),
    ];
    values.into_iter().map(|(knob, value)| (knob, knob.nearest_offered(value, &device.features))).collect()
}

pub fn tuning(defaults: &Settings) -> Tuning {
    let naive = [(&PTX, 0), (&MIXED_ADDS, 0), (&GRAPH, 0)];
    // Copies take longer than hashing, and would hide every difference.
    let hash = Group {
        name: "hash",
        kernels: Some("blake3/"),
        shape: vec![(&THREADS, u32::MAX), (&REGISTERS, u32::MAX)],
        code: vec![&PTX, &MIXED_ADDS, &GRAPH],
        seeds: vec![defaults.clone()],
        ..Group::default()
    };
    Tuning {
        naive: defaults.clone().overridden_by(&naive.into_iter().collect()),
        groups: vec![hash],
        methods: vec![
            Method::new("PTX", "HERO-Sign", &[(&PTX, 1)]),
            Method::new("mixed additions", "HERO-Sign", &[(&MIXED_ADDS, 1)]),
            Method::new("graphs", "HERO-Sign", &[(&GRAPH, 1)]),
        ],
    }
}

pub fn plan(job: &Pieces, count: usize, settings: &Settings) -> Plan {
    let (height, is_address) = (job.height, job.device.is_some());
    let item_words = HEADER_WORDS + if is_address { 4 } else { (CHUNK_BYTES / 4) << height };
    let rows = |role, words| Buffer { role, words: count * words, secret: false };
    let mut plan =
        Plan::new(rows(Role::Input, item_words), rows(Role::Output, NODE_WORDS)).scheduled_by(settings);
    let nodes = if height == 0 { Plan::RESULTS } else { plan.scratch((count * NODE_WORDS) << height) };

    let launch = |kernel: &Arc<Kernel>, threads: usize, calls: usize, last_argument: u32| Launch {
        kernel: kernel.clone(),
        blocks: Launch::narrow(threads).div_ceil(kernel.threads),
        work: HashCalls::of(&COMPRESSION, calls).work(threads),
        lane_use: LaneUse::FULL,
        buffers: vec![Plan::ITEMS, nodes],
        arguments: vec![Launch::narrow(threads), height, Launch::narrow(item_words), last_argument],
        after: Vec::new(),
    };
    let (chunks, parents) = (kernel("blake3/hash_chunks", settings), kernel("blake3/hash_parents", settings));
    let mut last =
        plan.launch(launch(&chunks, count << height, CHUNK_BYTES / BLOCK_BYTES, is_address.into()));
    for level in 1..=height {
        last = plan.launch(Launch {
            buffers: vec![Plan::ITEMS, nodes, Plan::RESULTS],
            after: vec![last],
            ..launch(&parents, count << (height - level), 1, level)
        });
    }
    plan
}

fn kernel(name: &'static str, settings: &Settings) -> Arc<Kernel> {
    let threads = settings[&THREADS];
    let constants = vec![
        ("PTX", settings[&PTX]),
        ("MIXED_ADDS", settings[&MIXED_ADDS]),
        ("RESIDENT_BLOCKS", resident_blocks(settings[&REGISTERS], threads)),
    ];
    Arc::new(Kernel::new(name, threads, constants))
}

pub fn write_item(piece: &Piece, row: &mut [u32]) {
    let (header, rest) = row.split_at_mut(HEADER_WORDS);
    let [low, high] = words_of(piece.first_chunk);
    header.copy_from_slice(&[piece.bytes.bytes() as u32, piece.is_root.into(), low, high]);
    match piece.bytes {
        Source::Host(bytes) => send(bytes, &mut bytemuck::cast_slice_mut(rest)[..bytes.len()]),
        Source::Device(slice) => rest[..2].copy_from_slice(&words_of(slice.address())),
    }
}

fn words_of(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}
