//! What hashgrove's test suites share.

pub mod engines;
pub mod faults;
pub mod field;
#[expect(unsafe_code, reason = "it loads and calls compiled kernels")]
pub mod host_build;
pub mod knob_cover;
pub mod sample;
pub mod toy_card;
pub mod trees;
pub mod trial;
pub mod vectors;

use hashgrove_core::gpu::{DeviceInfo, Features, Limits};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The same generator on every run.
pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// `length` bytes from `rng`.
pub fn random_bytes(rng: &mut ChaCha8Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rng.fill_bytes(&mut bytes);
    bytes
}

/// A device of an H100's size and with CUDA's limits, which gets the settings that one would.
pub fn like_a_card(features: Features) -> DeviceInfo {
    let limits = Limits {
        memory_bytes: 1 << 30,
        buffer_bytes: 1 << 30,
        blocks: 1 << 30,
        threads: 1024,
        shared_bytes: 48 << 10,
        work: u64::MAX,
    };
    DeviceInfo {
        backend: "host",
        ordinal: 0,
        name: "the host build".into(),
        architecture: "host".into(),
        multiprocessors: 132,
        multiprocessor: None,
        pci_address: None,
        toolchain: Default::default(),
        features,
        limits,
    }
}
