//! Several devices share a batch, and take over from one that fails. They are all handles on the backend's one.

use std::sync::Arc;

use hashgrove::{Check, Engine, Leaves, SignRequest, TreeRequest, TreeScheme};
use hashgrove_core::gpu::Device;
use hashgrove_runtime::Options;
use hashgrove_tests::engines::{Warnings, engine_and_warnings};
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{random_bytes, seeded};

use crate::backends::{Backend, Test, options, reference, tests_of};
use crate::batches::{fastest, matches_reference};
use crate::faults::{FIRST_BATCH, assert_all_fail};

/// A chunk is an item, so every device has its turn.
const ONE_AT_A_TIME: &[&str] = &["chunk=1", "streams=1"];
/// The chunks of a known-answer test, with those knobs.
const TEST_CHUNKS: usize = 2;

pub fn tests(backend: Backend) -> Vec<Test> {
    if matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        return Vec::new();
    }
    tests_of![backend:
        devices_share_a_batch,
        a_slow_device_is_left_out_of_a_small_batch,
        the_others_take_over_from_a_device_that_fails,
        a_tree_is_shared_and_outlives_a_device,
        the_last_failure_is_the_batchs,
    ]
}

fn engine_of(devices: &[Arc<Faulty>], check: Check) -> (Engine, Warnings) {
    let devices = devices.iter().map(|own| own.clone() as Arc<dyn Device>).collect();
    engine_and_warnings(Options { check, ..options(devices, ONE_AT_A_TIME) })
}

fn signs_as_the_cpu_does(engine: &Engine, count: usize) {
    let key = reference().generate_key(fastest()).unwrap();
    let requests = vec![SignRequest::new(&key, "shared").deterministic(); count];
    let expected = reference().sign(&requests[..1]).remove(0).unwrap();
    assert!(engine.sign(&requests).into_iter().all(|signature| signature.unwrap() == expected));
}

fn devices_share_a_batch(backend: Backend) -> Result<(), Missing> {
    const OPERATIONS: usize = 3;
    let devices = [backend.counting_device()?, backend.counting_device()?].map(Arc::new);
    matches_reference(&engine_of(&devices, Check::Sample).0, fastest(), 8);
    let [first, second] = devices.map(|device| device.chunks() - OPERATIONS * TEST_CHUNKS);
    assert!(first + second == OPERATIONS * 8 && first.min(second) > 0, "{first} and {second}");
    Ok(())
}

fn a_slow_device_is_left_out_of_a_small_batch(backend: Backend) -> Result<(), Missing> {
    let devices = [backend.counting_device()?.sized(4), backend.counting_device()?].map(Arc::new);
    signs_as_the_cpu_does(&engine_of(&devices, Check::Sample).0, 3);
    assert_eq!(devices.map(|device| device.chunks()), [0, TEST_CHUNKS + 3]);
    Ok(())
}

fn the_others_take_over_from_a_device_that_fails(backend: Backend) -> Result<(), Missing> {
    let at_work = TEST_CHUNKS..TEST_CHUNKS + 1;
    for (fault, chunks, check, cause) in [
        (Fault::FlipBit(0), FIRST_BATCH, Check::Sample, "known-answer test"),
        (Fault::Fail, at_work.clone(), Check::Sample, "the device was lost"),
        (Fault::LoseBlock(0), at_work.clone(), Check::Sample, "stopped early"),
        // A wrong root, and a wrong byte that only a second run shows. Either may be in the CPU's sample instead.
        (Fault::FlipBit(0), at_work.clone(), Check::Sample, "result"),
        (Fault::FlipBit(2000), at_work, Check::Twice, "result"),
    ] {
        let devices =
            [backend.counting_device()?, Faulty::new(backend.device()?, fault, chunks)].map(Arc::new);
        let (engine, warnings) = engine_of(&devices, check);
        signs_as_the_cpu_does(&engine, 6);
        let chunks = devices[1].chunks();
        signs_as_the_cpu_does(&engine, 2);
        assert_eq!(devices[1].chunks(), chunks, "it is not used again");
        let warnings = warnings.lock().unwrap();
        assert!(
            matches!(&warnings[..], [only] if only.contains(cause) && only.contains("other devices")),
            "{warnings:?}"
        );
    }
    Ok(())
}

fn a_tree_is_shared_and_outlives_a_device(backend: Backend) -> Result<(), Missing> {
    let (ssz, leaves): (TreeScheme, _) = ("ssz".parse().unwrap(), random_bytes(&mut seeded(10), 32 << 16));
    let root =
        |engine: &Engine| engine.build_tree(TreeRequest::new(ssz, Leaves::packed(&leaves, 32))).unwrap().root;
    let failing = Faulty::new(backend.device()?, Fault::Fail, TEST_CHUNKS..TEST_CHUNKS + 1);
    let devices = [backend.counting_device()?, backend.counting_device()?, failing].map(Arc::new);
    let (engine, warnings) = engine_of(&devices, Check::Sample);
    assert_eq!((root(&engine), warnings.lock().unwrap().len()), (root(&reference()), 1));
    assert!(devices.iter().all(|device| device.chunks() > TEST_CHUNKS));
    Ok(())
}

fn the_last_failure_is_the_batchs(backend: Backend) -> Result<(), Missing> {
    let failing = || backend.device().map(|device| Arc::new(Faulty::new(device, Fault::Fail, 0..1)));
    let (engine, warnings) = engine_of(&[failing()?, failing()?], Check::Sample);
    assert_all_fail(&[engine.generate_key(fastest())], "the device was lost");
    assert_eq!(warnings.lock().unwrap().len(), 1);
    assert_all_fail(&[engine.generate_key(fastest())], "earlier failure");
    Ok(())
}
