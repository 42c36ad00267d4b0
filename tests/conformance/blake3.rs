//! BLAKE3, beside the `blake3` crate.

use std::sync::Arc;

use hashgrove::{Data, Engine, ErrorKind};
use hashgrove_core::blake3::{PIECE_BYTES, Pieces};
use hashgrove_core::job::Job;
use hashgrove_core::simd::Simd;
use hashgrove_runtime::{GivenDevices, Options, WINDOW_BYTES};
use hashgrove_tests::engines::engine_with;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{knob_cover, random_bytes, seeded};

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, tests_of};

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = tests_of![backend: every_boundary];
    match backend {
        Backend::WgpuLowLimits => {}
        Backend::Cpu => tests.extend(tests_of![backend: the_reference_agrees, streams_of_any_length]),
        _ => {
            tests.extend(tests_of![backend: a_wrong_digest_is_noticed]);
            let check = |engine: &Engine, _: &str| assert_hashes(engine, &[0, 1023, 5000, PIECE_BYTES + 7]);
            tests.extend(backend.knob_tests(knob_cover::blake3_cover(&backend.info()), 1, check));
        }
    }
    if matches!(backend, Backend::Cuda | Backend::HostBuild) {
        tests.extend(tests_of![backend: bytes_on_the_device_stay_there, auto_leaves_the_hosts_bytes_to_the_cpu, at_every_alignment]);
    }
    tests.into_iter().map(|test| Test { name: format!("blake3::{}", test.name), ..test }).collect()
}

fn expected(bytes: &[u8]) -> [u8; 32] {
    blake3::hash(bytes).into()
}

/// Every length over two blocks, and those around each multiple of a chunk up to 9, and of a subtree up to `most` bytes.
fn boundaries(most: usize) -> Vec<usize> {
    let subtrees = (13..=most.ilog2()).flat_map(|bits| [1 << bits, 3 << (bits - 1)]);
    let edges = (1..=9).map(|chunks| 1024 * chunks).chain(subtrees.filter(|&edge| edge <= most));
    (0..=130).chain(edges.flat_map(|edge| [edge - 64, edge - 1, edge, edge + 1, edge + 1025])).collect()
}

/// Inputs of these `lengths` go in one batch, each from another offset.
fn assert_hashes(engine: &Engine, lengths: &[usize]) {
    let bytes = random_bytes(&mut seeded(3), lengths.iter().max().unwrap() + lengths.len());
    let inputs = Vec::from_iter(lengths.iter().enumerate().map(|(at, &length)| &bytes[at..][..length]));
    for (input, digest) in inputs.iter().zip(engine.blake3_many(&inputs).unwrap()) {
        assert_eq!(digest, expected(input), "{} bytes", input.len());
    }
}

fn every_boundary(backend: Backend) -> Result<(), Missing> {
    let most = match backend {
        Backend::WgpuLowLimits => 32 << 10,
        _ if backend.is_emulated() => 2 * PIECE_BYTES,
        _ => 8 * PIECE_BYTES,
    };
    let engine = backend.engine(NO_KNOBS)?;
    assert_hashes(&engine, &boundaries(most));
    assert!(engine.blake3_many(NO_KNOBS).unwrap().is_empty());
    Ok(())
}

fn the_reference_agrees(_: Backend) -> Result<(), Missing> {
    for job in [0, 1, 4].map(|height| Pieces { height, device: None }) {
        job.with_known_inputs(2, |pieces| {
            pieces.iter().for_each(|piece| assert_eq!(job.reference(piece), job.on_cpu(piece, Simd::best())));
        });
    }
    Ok(())
}

fn streams_of_any_length(backend: Backend) -> Result<(), Missing> {
    let (engine, folder) = (backend.engine(NO_KNOBS)?, tempfile::tempdir().unwrap());
    let bytes = random_bytes(&mut seeded(4), 1_000_003).repeat(540);
    let path = folder.path().join("input");
    for length in
        [0, 5, WINDOW_BYTES - 1, WINDOW_BYTES, WINDOW_BYTES + 1, 2 * WINDOW_BYTES, 3 * WINDOW_BYTES + 9]
    {
        let input = &bytes[..length];
        std::fs::write(&path, input).unwrap();
        let digests = [engine.blake3_file(&path).unwrap(), engine.blake3_reader(input).unwrap()];
        assert_eq!(digests, [expected(input); 2], "{length}");
    }
    assert_eq!(engine.blake3(&bytes).unwrap(), expected(&bytes), "more pieces than one thread joins");
    assert!(engine.blake3_file(folder.path()).unwrap_err().to_string().starts_with("cannot read"));
    Ok(())
}

fn a_wrong_digest_is_noticed(backend: Backend) -> Result<(), Missing> {
    let faulty = Faulty::new(backend.device()?, Fault::FlipBit(-1), 1..2);
    let error = engine_on(vec![Arc::new(faulty)], NO_KNOBS).blake3_many([&[7; 3000]; 5]).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Device && error.to_string().contains("two different results"),
        "{error}"
    );
    Ok(())
}

fn bytes_on_the_device_stay_there(backend: Backend) -> Result<(), Missing> {
    let device = Arc::new(backend.counting_device()?);
    let engine = engine_on(vec![device.clone()], NO_KNOBS);
    let inputs = [0, 1, 67, 1024, 1025, 33_000, 2 * PIECE_BYTES + 3]
        .map(|length| random_bytes(&mut seeded(5), length));
    let buffers = inputs.each_ref().map(|bytes| {
        let mut buffer = engine.device_buffer(bytes.len()).unwrap();
        buffer.write(0, bytes).unwrap();
        buffer
    });
    let mixed = buffers.iter().map(Data::from).chain([Data::from("on the host")]);
    let all = inputs.iter().map(|bytes| expected(bytes)).chain([expected(b"on the host")]);
    assert!(engine.blake3_many(mixed).unwrap().into_iter().eq(all));
    assert!(device.chunks() >= 4, "three heights on the device, and one from the host");
    Ok(())
}

fn auto_leaves_the_hosts_bytes_to_the_cpu(backend: Backend) -> Result<(), Missing> {
    let device = Arc::new(backend.counting_device()?);
    let given = GivenDevices::Auto { first: vec![device.clone()], second: Vec::new(), is_started: true };
    let engine =
        engine_with(Options { given: Some(given), threads: 4.try_into().ok(), ..Options::default() });
    assert_hashes(&engine, &[WINDOW_BYTES]);
    assert_eq!(device.chunks(), 0);
    Ok(())
}

/// On a card, the longest is past 4 GiB.
#[expect(unsafe_code, reason = "the boundary with other users of the driver")]
fn at_every_alignment(backend: Backend) -> Result<(), Missing> {
    let megabytes = if backend.is_emulated() { 1 } else { 4400 };
    let (engine, bytes) =
        (backend.engine(NO_KNOBS)?, random_bytes(&mut seeded(6), 1_000_003).repeat(megabytes));
    let mut buffer = engine.device_buffer(bytes.len()).unwrap();
    buffer.write(0, &bytes).unwrap();
    for at in [0, 1, 2, 3, 4, 8, 13, 16] {
        for length in [1, 2, 63, 64, 65, 2049, bytes.len() - 16] {
            // SAFETY: it lies within `buffer`, which outlives it.
            let part = unsafe { engine.adopt_device_memory(buffer.address() + at as u64, length) }.unwrap();
            part.wait_for_device().unwrap();
            assert_eq!(engine.blake3(&part).unwrap(), expected(&bytes[at..][..length]), "{length} from {at}");
        }
    }
    Ok(())
}
