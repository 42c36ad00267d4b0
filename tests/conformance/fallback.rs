//! A GPU that is full gets smaller chunks. Under `auto`, the work of one that fails is done elsewhere.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hashgrove::{Engine, Event, SignRequest, VerifyRequest};
use hashgrove_core::gpu::Device;
use hashgrove_core::job::{Executor, Job};
use hashgrove_core::slh_dsa::jobs::{Keygen, Verify};
use hashgrove_runtime::{GivenDevices, Options};
use hashgrove_tests::engines::{Warnings, engine_and_warnings, engine_with};
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};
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
        auto_turns_to_a_gpu_once_small_batches_add_up,
        the_cpu_starts_on_a_batch_and_the_gpu_takes_the_rest,
        a_gpu_is_tested_while_it_is_prepared,
    ]
}

fn a_lack_of_memory_means_smaller_chunks_and_is_no_fault(backend: Backend) -> Result<(), Missing> {
    const TWO_SIGNATURES_BYTES: usize = 660_000;
    let device = Arc::new(backend.counting_device()?);
    let engine = engine_on(vec![device.clone()], NO_KNOBS);
    let key = reference().generate_key(fastest()).unwrap();
    let requests = [SignRequest::new(&key, "a").deterministic(); 6];

    device.free_bytes.store(1000, Ordering::Relaxed);
    assert_all_fail(&engine.sign(&requests), "out of memory");
    device.free_bytes.store(TWO_SIGNATURES_BYTES, Ordering::Relaxed);
    let signed = engine.sign(&requests);
    assert_eq!(failures(&signed), [None; 6]);
    assert_eq!(signed[5].as_ref().ok(), reference().sign(&requests[..1])[0].as_ref().ok());
    assert!(device.chunks() > 3, "a known-answer test and six signatures came in {} chunks", device.chunks());
    Ok(())
}

/// The options of `auto`. With one thread, little work is too small for a GPU.
fn auto_options(first: Arc<Faulty>, second: Option<Arc<Faulty>>, is_started: bool) -> Options {
    let second = second.into_iter().map(|device| device as Arc<dyn Device>).collect();
    let given = Some(GivenDevices::Auto { first: vec![first], second, is_started });
    Options { given, threads: Some(NonZeroUsize::MIN), ..Options::default() }
}

/// An engine under `auto` that has started its GPU, and its warnings.
fn auto(first: Arc<Faulty>, second: Option<Arc<Faulty>>) -> (Engine, Warnings) {
    engine_and_warnings(auto_options(first, second, true))
}

fn auto_turns_to_a_gpu_once_small_batches_add_up(backend: Backend) -> Result<(), Missing> {
    let (device, choices) = (Arc::new(backend.counting_device()?), Arc::<Mutex<Vec<String>>>::default());
    let heard = choices.clone();
    let listener = Arc::new(move |event: Event| {
        if let Event::Chose { summary, .. } = event {
            heard.lock().unwrap().push(summary.into());
        }
    });
    let engine =
        engine_with(Options { listener: Some(listener), ..auto_options(device.clone(), None, false) });
    let seeds = Vec::from_iter((0..16).map(|seed| [seed; 48]));
    let make = |engine: &Engine| {
        Vec::from_iter(
            engine.keys_from_seeds(fastest(), &seeds).unwrap().iter().map(|key| key.verifying_key()),
        )
    };
    let (right, mut batches) = (make(&reference()), 0);
    while device.chunks() == 0 {
        assert!(make(&engine) == right && batches < 1_000_000, "batch {batches}");
        batches += 1;
    }
    assert!(batches > 10, "a GPU was started for batch {batches}");
    let choices = choices.lock().unwrap();
    assert!(
        matches!(&choices[..], [cpu, gpu] if cpu.contains("the CPU") && gpu.contains(&device.info().name)),
        "{choices:?}"
    );
    Ok(())
}

/// The compiler is held up until the CPU has done some keys, and the CPU then until the compiler has had time to end.
fn the_cpu_starts_on_a_batch_and_the_gpu_takes_the_rest(backend: Backend) -> Result<(), Missing> {
    let seeds = Vec::from_iter((0..200).map(|seed| [seed; 48]));
    let make = |engine: &Engine| {
        Vec::from_iter(
            engine.keys_from_seeds(fastest(), &seeds).unwrap().iter().map(|key| key.verifying_key()),
        )
    };
    let inner = backend.device()?;
    let right = make(&engine_on(vec![inner.clone()], NO_KNOBS));
    assert!(right == make(&reference()));

    let device = Arc::new(Faulty::with_limits(inner, |_| {}));
    device.is_compiler_stalled.store(true, Ordering::Relaxed);
    let (own, on_cpu) = (device.clone(), Arc::new(AtomicUsize::new(0)));
    let counted = on_cpu.clone();
    let listener = Arc::new(move |event: Event| {
        if matches!(event, Event::Computed { .. })
            && own.chunks() == 0
            && counted.fetch_add(1, Ordering::Relaxed) >= 20
        {
            own.is_compiler_stalled.store(false, Ordering::Relaxed);
            std::thread::sleep(Duration::from_millis(50));
        }
    });
    let engine =
        engine_with(Options { listener: Some(listener), ..auto_options(device.clone(), None, false) });
    engine.runtime().expect_work(&Keygen(fastest().into()).hash_calls(), 1 << 20);
    assert!(make(&engine) == right);
    let on_cpu = on_cpu.load(Ordering::Relaxed);
    assert!((21..seeds.len()).contains(&on_cpu) && device.chunks() > 1, "{on_cpu} keys were the CPU's");
    Ok(())
}

fn a_gpu_is_tested_while_it_is_prepared(backend: Backend) -> Result<(), Missing> {
    let key = reference().generate_key(fastest()).unwrap();
    let (public, signature) =
        (key.verifying_key(), reference().sign(&[SignRequest::new(&key, "a")]).remove(0).unwrap());
    let requests = [VerifyRequest::new(&public, "a", &signature); 16];
    for (faulty_runs, are_warned) in [(0..0, 0), (0..1, 1)] {
        let device = Arc::new(Faulty::new(backend.device()?, Fault::FlipBit(0), faulty_runs));
        let (engine, warnings) = auto(device.clone(), None);
        drop(engine.runtime().when_gpu_starts(|runtime| runtime.prepare(&Verify(fastest().into()), 16)));
        assert_eq!(device.chunks(), 1);
        assert!(engine.verify(&requests).iter().all(Result::is_ok));
        // The test is not repeated, and a GPU that has failed it gets nothing more.
        assert_eq!((device.chunks(), warnings.lock().unwrap().len()), (2 - are_warned, are_warned));
    }

    let unwanted = Arc::new(backend.counting_device()?);
    assert!(engine_with(auto_options(unwanted, None, false)).prepare_to_sign(&key, 100_000).is_none());
    Ok(())
}

fn auto_goes_on_from_a_gpu_that_is_full_or_cannot_compile(backend: Backend) -> Result<(), Missing> {
    let (_, sign) = WORKS[1];
    let full = || backend.counting_device().inspect(|device| device.free_bytes.store(0, Ordering::Relaxed));
    for (first, cause) in
        [(full()?, "out of memory"), (backend.counting_device()?.without_compiler(), "the compiler crashed")]
    {
        let second = Arc::new(backend.counting_device()?);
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
        let (right, counter) = (work(&reference()).unwrap(), Arc::new(backend.counting_device()?));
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
