//! The tuner on a real device.

use std::process::{self, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use hashgrove_core::gpu::Plan;
use hashgrove_core::job::Operation;
use hashgrove_measure::tune::{self, Request, Vary};
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::knob_cover;
use hashgrove_tests::trial::Missing;
use hashgrove_tuner::child::{ChildRunner, Patience};
use hashgrove_tuner::{Event, Header, Outcome, Strategy};

use crate::backends::{Backend, NO_KNOBS, Test, options, tests_of};
use crate::batches::fastest;

const CHILD_BACKEND: &str = "CONFORMANCE_TUNER_CHILD";

pub fn tests(backend: Backend) -> Vec<Test> {
    match backend {
        Backend::Cuda => {
            tests_of![backend: a_candidate_with_wrong_bytes_cannot_win, the_occupancy_model_agrees_with_the_driver]
        }
        Backend::Wgpu => tests_of![backend: a_candidate_with_wrong_bytes_cannot_win],
        _ => Vec::new(),
    }
}

/// Is the tuner's child, on a device that gives a wrong bit unless shared memory is padded.
pub fn serve_if_asked() {
    let Ok(name) = std::env::var(CHILD_BACKEND) else { return };
    let backend = if name == Backend::Cuda.name() { Backend::Cuda } else { Backend::Wgpu };
    let is_unpadded =
        |plan: &Plan| plan.kernels().iter().any(|kernel| kernel.constants.contains(&("PADDING", 0)));
    let device = Faulty::whenever(backend.device().unwrap(), Fault::FlipBit(-1), is_unpadded);
    let vary = Vary::Named(vec!["padding".into()]);
    let request = Request {
        scheme: hashgrove_core::catalogue::find(&fastest().to_string()).unwrap(),
        operation: Operation::Fors,
        size: Some(40),
        vary,
        from_present: false,
    };
    tune::serve(hashgrove_runtime::Runtime::new(options(vec![Arc::new(device)], NO_KNOBS)), &request);
    process::exit(0);
}

fn a_candidate_with_wrong_bytes_cannot_win(backend: Backend) -> Result<(), Missing> {
    backend.device()?;
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(CHILD_BACKEND, backend.name());
    let (stop, long) = (&AtomicBool::new(false), Duration::from_secs(600));
    let (mut runner, workload) =
        ChildRunner::start(command, Patience { at_first: long, later: long, deadline: None, stop }).unwrap();

    let header = Header::new(workload, Strategy::Exhaustive);
    let mut failures = Vec::new();
    let summary = hashgrove_tuner::tune(&header, &mut runner, (Instant::now(), stop), &mut |event| {
        if let Event::Point(point) = event
            && let Outcome::Failed { reason } = point.outcome
        {
            failures.push((point.candidate.knobs["padding"], reason));
        }
    });
    let summary = summary.unwrap();
    assert_eq!(failures, [(0, "its output differs from the CPU's".into())]);
    assert_eq!((summary.best["padding"], summary.measured, summary.candidates), (1, 1, 2));
    Ok(())
}

fn the_occupancy_model_agrees_with_the_driver(backend: Backend) -> Result<(), Missing> {
    let device = backend.device()?;
    let multiprocessor = hashgrove_model::occupancy_model(device.info().multiprocessor.unwrap());
    // The knob tests compile these anyway.
    for plan in knob_cover::cover(&backend.info()).iter().flat_map(|configuration| &configuration.plans) {
        for kernel in plan.kernels() {
            let report = device.compile(kernel).unwrap();
            let model = multiprocessor.occupancy(
                kernel.threads,
                report.registers.unwrap(),
                report.shared_bytes.unwrap(),
            );
            assert_eq!(Some(model.blocks), report.resident_blocks, "{report:?} of {kernel:?}");
        }
    }
    Ok(())
}
