//! The rate that a job would reach if each of its hash calls ran as fast as that kind of call can.

use std::hint::black_box;
use std::ops::{Add, Mul};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sha2::block_api::{compress256, compress512};

use crate::gpu::{Buffer, Device, DeviceError, DeviceInfo, Kernel, Launch, Plan, Role};
use crate::lanes::{Digest, Lanes};
use crate::primitive::{chacha20, goldilocks, spongent};
use crate::workers::Workers;

/// A kind of hash call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// A SHA-256 compression in which every word varies.
    Sha256,
    /// A SHA-256 compression in which only a value of this many bytes varies, as along a WOTS+ chain.
    Sha256Step(usize),
    /// A SHA-512 compression.
    Sha512,
    /// A Keccak-f\[1600\] permutation.
    Keccak,
    /// SHA-256 of 64 bytes, whose second block is all padding.
    Sha256Node,
    /// A multiplication of two Goldilocks elements.
    Goldilocks,
    /// A ChaCha20 block.
    ChaCha20,
    /// A Spongent permutation: one lane of a bit-sliced one.
    Spongent,
}

impl Primitive {
    /// Every kind.
    pub const ALL: [Self; 10] = [
        Self::Sha256,
        Self::Sha256Step(16),
        Self::Sha256Step(24),
        Self::Sha256Step(32),
        Self::Sha512,
        Self::Keccak,
        Self::Sha256Node,
        Self::Goldilocks,
        Self::ChaCha20,
        Self::Spongent,
    ];

    /// What reports call it.
    pub fn name(self) -> String {
        match self {
            Self::Sha256 => "sha256".into(),
            Self::Sha256Step(bytes) => format!("sha256-step-{bytes}"),
            Self::Sha512 => "sha512".into(),
            Self::Keccak => "keccak-f1600".into(),
            Self::Sha256Node => "sha256-64-bytes".into(),
            Self::Goldilocks => "goldilocks-multiply".into(),
            Self::ChaCha20 => "chacha20-block".into(),
            Self::Spongent => "spongent-136".into(),
        }
    }

    /// Roughly what a call takes on one core of a recent CPU: enough to tell a small job from a large one.
    pub fn typical_cpu_seconds(self) -> f64 {
        match self {
            Self::Sha256 | Self::Sha256Step(_) => 50e-9,
            Self::Sha512 => 200e-9,
            Self::Keccak => 400e-9,
            Self::Sha256Node | Self::ChaCha20 | Self::Spongent => 100e-9,
            Self::Goldilocks => 3e-9,
        }
    }

    /// Roughly what a call takes on a GPU, in SHA-256 compressions.
    pub fn work(self) -> f64 {
        match self {
            Self::Sha256 | Self::Sha256Step(_) | Self::Spongent => 1.0,
            Self::ChaCha20 => 0.5,
            Self::Sha512 | Self::Keccak => 4.0,
            Self::Sha256Node => 2.0,
            Self::Goldilocks => 1.0 / 64.0,
        }
    }

    /// The kernels that make nothing but such calls: one for each way that `device` has of making them.
    pub fn kernels(self, device: &DeviceInfo, threads: u32) -> Vec<Kernel> {
        let (name, node_words) = match self {
            Self::Sha256 => ("rates/sha256_rate", 0),
            Self::Sha256Step(bytes) => ("rates/sha256_step_rate", bytes as u32 / 4),
            Self::Sha512 => ("rates/sha512_rate", 0),
            Self::Keccak => ("rates/keccak_rate", 0),
            Self::Sha256Node => ("rates/sha256_node_rate", 8),
            Self::Goldilocks => ("rates/goldilocks_rate", 0),
            Self::ChaCha20 => ("rates/chacha20_rate", 0),
            Self::Spongent => ("rates/spongent_rate", 0),
        };
        let has = &device.features;
        let has_int64 = has.wgsl_int64 && matches!(self, Self::Sha512 | Self::Keccak | Self::Goldilocks);
        let has_mixed_adds =
            has.wgsl && matches!(self, Self::Sha256 | Self::Sha256Step(_) | Self::Sha256Node);
        let kernel = |other_way: u32| {
            let constants = vec![
                ("NODE_WORDS", node_words),
                ("PTX", has.ptx.into()),
                ("INT64", other_way * u32::from(has_int64)),
                ("MIXED_ADDS", other_way * u32::from(has_mixed_adds)),
                ("KECCAK_UNROLL", 2),
            ];
            Kernel { name, threads, shared_bytes: 0, constants }
        };
        (0..=(has_int64 || has_mixed_adds).into()).map(kernel).collect()
    }

    /// Calls a second on `device`, with everything in registers: the best of three block sizes.
    pub fn rate_on(self, device: &dyn Device) -> Result<f64, DeviceError> {
        let calls = ((256.0 / self.work()) as u32).min(2048);
        let DeviceInfo { multiprocessors, limits, .. } = device.info();
        let all_threads = (multiprocessors * 2048 * 6).min(64 * limits.blocks as usize) / 256 * 256;
        let mut best = Duration::MAX;
        for kernel in [64, 128, 256].into_iter().flat_map(|threads| self.kernels(device.info(), threads)) {
            best = best.min(time_kernel(device, kernel, all_threads, all_threads, calls)?);
        }
        Ok(all_threads as f64 * f64::from(calls) / best.as_secs_f64())
    }

    /// Calls a second on all of `workers`. Each thread alternates between states that do not wait for each other.
    pub fn rate_on_cpu(self, workers: &Workers) -> f64 {
        fn repeat<State: Copy>(state: State, call: impl Fn(&mut State)) -> f64 {
            let (began, mut states, mut calls) = (Instant::now(), [state; 4], 0);
            while began.elapsed() < Duration::from_millis(50) {
                (0..256).for_each(|_| states.iter_mut().for_each(&call));
                calls += 256 * black_box(&states).len();
            }
            calls as f64
        }
        const SIDE_BY_SIDE: usize = 64;
        let in_lanes = |hash_each: &dyn Fn(&mut [Digest])| {
            SIDE_BY_SIDE as f64 * repeat([[0; 32]; SIDE_BY_SIDE], |digests| hash_each(digests))
        };
        let Lanes { sha256, shake256 } = Lanes::best();
        let once = |_| {
            let began = Instant::now();
            let calls = workers.map(workers.threads(), |_| match self {
                Self::Sha256 | Self::Sha256Step(_) if let Some(lanes) = sha256 => {
                    in_lanes(&|digests| lanes.finish_each(&[1; 8], &[[1; 64]; SIDE_BY_SIDE], digests))
                }
                Self::Keccak if let Some(lanes) = shake256 => {
                    in_lanes(&|digests| lanes.hash_each(8, &[[1; _]; SIDE_BY_SIDE], digests))
                }
                Self::Sha256 | Self::Sha256Step(_) => {
                    repeat([1; 8], |s| compress256(s, black_box(&[[1; 64]])))
                }
                Self::Sha256Node => repeat([1; 8], |s| compress256(s, black_box(&[[1; 64]; 2]))),
                Self::Goldilocks => {
                    8.0 * repeat([2, 3, 5, 7, 11, 13, 17, 19], |s| *s = s.map(|x| goldilocks::multiply(x, x)))
                }
                Self::ChaCha20 => {
                    repeat([1; 32], |key| *key = black_box(chacha20::block(key)).as_chunks().0[0])
                }
                Self::Spongent => spongent::LANES as f64 * repeat([1; _], spongent::permute),
                Self::Sha512 => repeat([1; 8], |s| compress512(s, black_box(&[[1; 128]]))),
                Self::Keccak => {
                    let mut calls = 0.0;
                    keccak::Keccak::new().with_f1600(|permute| calls = repeat([1; 25], permute));
                    calls
                }
            });
            calls.iter().sum::<f64>() / began.elapsed().as_secs_f64()
        };
        (0..3).map(once).fold(0.0, f64::max)
    }
}

/// The kernel that only copies.
pub fn memory_kernel() -> Kernel {
    Kernel { name: "rates/memory_rate", threads: 256, shared_bytes: 0, constants: Vec::new() }
}

/// Bytes a second that `device` reads and writes, together, when it copies within its own memory.
pub fn memory_bandwidth(device: &dyn Device) -> Result<f64, DeviceError> {
    const WORDS_PER_THREAD: usize = 4;
    let limits = &device.info().limits;
    let all_threads =
        (512 << 20).min(limits.buffer_bytes).min(limits.memory_bytes) / (2 * 4 * WORDS_PER_THREAD);
    let all_threads = all_threads.min(256 * limits.blocks as usize) / 256 * 256;
    let words = 2 * WORDS_PER_THREAD * all_threads;
    let kernel = memory_kernel();
    Ok(4.0 * words as f64
        / time_kernel(device, kernel, all_threads, words, all_threads as u32)?.as_secs_f64())
}

/// The median time of a kernel that takes one scratch buffer of `words` and one number.
pub fn time_kernel(
    device: &dyn Device,
    kernel: Kernel,
    all_threads: usize,
    words: usize,
    argument: u32,
) -> Result<Duration, DeviceError> {
    let unused = |role| Buffer { role, words: 1, secret: false };
    let mut plan = Plan::new(unused(Role::Input), unused(Role::Output));
    let buffers = vec![plan.scratch(words)];
    let blocks = all_threads as u32 / kernel.threads;
    plan.launch(Launch {
        kernel: Arc::new(kernel),
        blocks,
        work: 0,
        lane_use: 1000,
        buffers,
        arguments: vec![argument],
        after: Vec::new(),
    });

    let mut stream = device.open_stream(&plan)?;
    plan.run(&mut *stream)?;
    let mut times =
        (0..5).map(|_| Ok(stream.time_launches(&plan)?[0])).collect::<Result<Vec<_>, DeviceError>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}

/// How many calls of each kind some work makes.
#[derive(Clone, Debug, Default)]
pub struct HashCalls(Vec<(Primitive, f64)>);

impl HashCalls {
    /// `count` calls of one kind.
    pub fn of(primitive: Primitive, count: usize) -> Self {
        Self(vec![(primitive, count as f64)])
    }

    /// The calls of every kind together.
    pub fn total(&self) -> f64 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    /// Roughly what they take on one core.
    pub fn typical_cpu_seconds(&self) -> f64 {
        self.iter().map(|(primitive, count)| count * primitive.typical_cpu_seconds()).sum()
    }

    /// The [work](Launch::work) of making them `times` over.
    pub fn work(&self, times: usize) -> u64 {
        (self.iter().map(|(primitive, count)| primitive.work() * count).sum::<f64>() * times as f64) as u64
    }

    /// Each kind with its count. A kind may come more than once.
    pub fn iter(&self) -> impl Iterator<Item = (Primitive, f64)> {
        self.0.iter().copied()
    }
}

impl Add for HashCalls {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl Mul<f64> for HashCalls {
    type Output = Self;

    fn mul(mut self, times: f64) -> Self {
        self.0.iter_mut().for_each(|(_, count)| *count *= times);
        self
    }
}
