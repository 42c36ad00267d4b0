//! A batch that is past one of a device's limits is split, not refused.

use std::sync::Arc;

use hashgrove::{ErrorKind, SignRequest};
use hashgrove_core::gpu::Limits;
use hashgrove_tests::faults::Faulty;
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};
use crate::batches::{fastest, matches_reference};

pub fn tests(backend: Backend) -> Vec<Test> {
    if backend == Backend::Cpu {
        return Vec::new();
    }
    // Each leaves room for fewer than eight signatures. The work is otherwise unlimited, or it would always bind first.
    let limits: [(_, fn(&mut Limits)); 4] = [
        ("memory", |limits| limits.memory_bytes = 330_000),
        ("buffer", |limits| limits.buffer_bytes = limits.buffer_bytes.min(128 << 10)),
        ("blocks", |limits| limits.blocks = 20),
        ("work", |limits| limits.work = 40_000),
    ];
    let mut tests: Vec<_> = limits
        .map(|(name, lower)| {
            Test::new(format!("a_batch_is_split_by::{name}"), move || is_split(backend, lower))
        })
        .into();
    tests.extend(tests_of![backend: an_item_that_cannot_fit_is_refused]);
    if backend == Backend::Wgpu {
        tests.extend(tests_of![backend: a_loop_that_is_cut_short_is_an_error]);
    }
    if backend == Backend::Cuda {
        tests.extend(tests_of![backend: vulkan_tells_the_same_number_of_multiprocessors]);
    }
    tests
}

fn vulkan_tells_the_same_number_of_multiprocessors(backend: Backend) -> Result<(), Missing> {
    let device = backend.device()?;
    let adapter = hashgrove_shaders::adapters()
        .into_iter()
        .find(|own| own.api() == "Vulkan" && own.info.name == device.info().name)
        .ok_or(Missing::Gpu("Vulkan does not see this card".into()))?;
    assert_eq!(adapter.multiprocessors, Some(device.info().multiprocessors));
    Ok(())
}

fn is_split(backend: Backend, lower: fn(&mut Limits)) -> Result<(), Missing> {
    let small = Arc::new(Faulty::with_limits(backend.device()?, |limits| {
        limits.work = u64::MAX;
        lower(limits);
    }));
    let knobs = [
        "chunk=64",
        "wots.spread=0",
        "layers_at_once=1",
        "fors.stretch=64",
        "fors.trees=64",
        "xmss.stretch=8",
        "xmss.trees=64",
    ];
    matches_reference(&engine_on(vec![small.clone()], &knobs), fastest(), 9);
    const UNSPLIT: usize = 6;
    assert!(small.chunks() > UNSPLIT, "three tests and three batches came in {} chunks", small.chunks());
    Ok(())
}

fn an_item_that_cannot_fit_is_refused(backend: Backend) -> Result<(), Missing> {
    let tiny = Faulty::with_limits(backend.device()?, |limits| limits.memory_bytes = 100);
    let error = engine_on(vec![Arc::new(tiny)], NO_KNOBS).generate_key(fastest()).unwrap_err();
    assert!(error.to_string().contains("a single item is past its limits"), "{error}");
    Ok(())
}

/// One thread folds four trees of 512 leaves, which is past the 65,535 passes that lavapipe allows a thread's loops.
fn a_loop_that_is_cut_short_is_an_error(backend: Backend) -> Result<(), Missing> {
    let knobs = ["fors.stretch=512", "fors.trees=1", "fors.fusion=4", "keccak_unroll=1"];
    let key = reference().generate_key("slh-dsa-shake-256f".parse().unwrap()).unwrap();
    let request = [SignRequest::new(&key, "message").deterministic()];
    let signed = backend.engine(&knobs)?.sign(&request).remove(0);
    if backend.info().name.starts_with("llvmpipe") {
        let error = signed.unwrap_err();
        assert!(error.kind() == ErrorKind::Device && error.to_string().contains("cut the loops"), "{error}");
    } else {
        assert_eq!(signed.unwrap(), reference().sign(&request).remove(0).unwrap());
    }
    Ok(())
}
