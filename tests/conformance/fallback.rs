//! A GPU that is full gets smaller chunks. Under `auto`, the work of one that fails is done elsewhere.

use std::num::NonZeroUsize;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use hashgrove::{Engine, Event, SignRequest, unstable};
use hashgrove_core::gpu::Device;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, NO_KNOBS, Test, builder, reference, tests_of};
use crate::batches::{failures, fastest};
use crate::faults::assert_all_fail;
use crate::random_faults::WORKS;

pub fn tests(backend: Backend) -> Vec<Test> {
    if matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        return Vec::new();
    }
    tests_of![backend:
        a_lack_of_memory_means_smaller_chunks_and_is_no_fault,
        auto_goes_on_from_a_gpu_that_is_full_or_cannot_compile,
        auto_finishes_whichever_plan_goes_wrong,
    ]
}

fn sound(backend: Backend) -> Result<Faulty, Missing> {
    Ok(Faulty::with_limits(backend.device()?, |_| {}))
}

fn a_lack_of_memory_means_smaller_chunks_and_is_no_fault(backend: Backend) -> Result<(), Missing> {
    const TWO_SIGNATURES_BYTES: usize = 330_000;
    let device = Arc::new(sound(backend)?);
    let engine = builder(vec![device.clone()], NO_KNOBS).build().unwrap();
    let key = reference().generate_key(fastest()).unwrap();
    let requests = [SignRequest::new(&key, "a").deterministic(); 6];

    device.free_bytes.store(1000, Ordering::Relaxed);
    assert_all_fail(&engine.sign(&requests), "out of memory");
    device.free_bytes.store(TWO_SIGNATURES_BYTES, Ordering::Relaxed);
    let signed = engine.sign(&requests);
    assert_eq!(failures(&signed), [None; 6]);
    assert_eq!(signed[5].as_ref().ok(), reference().sign(&requests[..1])[0].as_ref().ok());
    assert!(device.chunks() > 3, "a known-answer test and two passes came in {} chunks", device.chunks());
    Ok(())
}

/// An engine under `auto`, and its warnings. With one thread, little work is too small for a GPU.
fn auto(first: Arc<Faulty>, second: Option<Arc<Faulty>>) -> (Engine, Arc<Mutex<Vec<String>>>) {
    let warnings = Arc::<Mutex<Vec<String>>>::default();
    let heard = warnings.clone();
    let builder = Engine::builder().threads(NonZeroUsize::MIN).on_event(move |event| {
        if let Event::Warning { summary, .. } = event {
            heard.lock().unwrap().push(summary.into());
        }
    });
    let second = second.into_iter().map(|device| device as Arc<dyn Device>).collect();
    (unstable::with_auto_devices(builder, vec![first], second).build().unwrap(), warnings)
}

fn auto_goes_on_from_a_gpu_that_is_full_or_cannot_compile(backend: Backend) -> Result<(), Missing> {
    let (_, sign) = WORKS[1];
    let full = || sound(backend).inspect(|device| device.free_bytes.store(0, Ordering::Relaxed));
    for (first, cause) in
        [(full()?, "out of memory"), (sound(backend)?.without_compiler(), "the compiler crashed")]
    {
        let second = Arc::new(sound(backend)?);
        let (engine, warnings) = auto(first.into(), Some(second.clone()));
        (0..2).for_each(|_| assert!(sign(&engine).unwrap() == sign(&reference()).unwrap()));
        let warnings = warnings.lock().unwrap();
        assert!(
            matches!(&warnings[..], [only] if only.contains(cause) && !only.contains("the CPU")),
            "{warnings:?}"
        );
        assert!(second.chunks() > 0);
    }

    let (engine, warnings) = auto(full()?.into(), Some(full()?.into()));
    assert!(sign(&engine).unwrap() == sign(&reference()).unwrap());
    assert!(matches!(&warnings.lock().unwrap()[..], [_, last] if last.ends_with("the work goes to the CPU")));
    Ok(())
}

fn auto_finishes_whichever_plan_goes_wrong(backend: Backend) -> Result<(), Missing> {
    let mut fallbacks = 0;
    // A kept tree's nodes are lost with their GPU.
    for (name, work) in WORKS.into_iter().filter(|(name, _)| *name != "kept_tree") {
        let (right, counter) = (work(&reference()).unwrap(), Arc::new(sound(backend)?));
        work(&auto(counter.clone(), None).0).unwrap();
        for run in 0..counter.chunks() {
            let fault = if run % 2 == 0 { Fault::Fail } else { Fault::FlipBit(0) };
            let (engine, warnings) = auto(Faulty::new(backend.device()?, fault, run..run + 1).into(), None);
            assert!(work(&engine).unwrap() == right, "{name}, plan {run}");
            let warnings = warnings.lock().unwrap();
            assert!(warnings.len() <= 1, "{warnings:?}");
            fallbacks += warnings.len();
        }
    }
    assert!(fallbacks >= 12, "only {fallbacks} faults mattered");
    Ok(())
}
