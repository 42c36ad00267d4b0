//! A stream leaves no secret in its memory, on the host or on the device.

use std::sync::Arc;

use hashgrove_core::catalogue::{self, GGM_TREES};
use hashgrove_core::ggm::gpu::copy_kernel;
use hashgrove_core::gpu::{Buffer, BufferId, LaneUse, Launch, Plan, Role, Settings};
use hashgrove_core::job::Target;
use hashgrove_core::slh_dsa::jobs::Sign;
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, Test, tests_of};

pub fn tests(backend: Backend) -> Vec<Test> {
    match backend {
        Backend::Cuda | Backend::Wgpu => {
            tests_of![backend: secrets_are_wiped_from_the_host, secrets_are_wiped_from_the_device]
        }
        _ => Vec::new(),
    }
}

fn secrets_are_wiped_from_the_host(backend: Backend) -> Result<(), Missing> {
    // A device of its own, so that the second stream gets the memory of the first.
    let device = backend.new_device()?;
    let target = Target::new(&Sign(&catalogue::SCHEMES[1]), 4, &*device, &Settings::default()).unwrap();
    let mut public = target.largest.clone();
    public.buffers[Plan::ITEMS.0].secret = false;

    for (plan, left) in [(&public, 7), (&target.largest, 0)] {
        let open = || target.device.open_stream(plan).unwrap();
        open().input(Plan::ITEMS).unwrap().fill(7);
        assert!(open().input(Plan::ITEMS).unwrap().iter().all(|&word| word == left));
    }
    Ok(())
}

/// One stream copies its input to a buffer that only the device has, and the next stream reads that buffer back.
fn secrets_are_wiped_from_the_device(backend: Backend) -> Result<(), Missing> {
    const SEEDS: usize = 100;
    const ON_DEVICE: BufferId = BufferId(3);
    let (device, suite) = (backend.new_device()?, GGM_TREES[0].suite);
    let words = SEEDS * suite.seed_bytes / 4;
    let copying = |role, secret, from, to| {
        let public = |role| Buffer { role, words, secret: false };
        let mut plan = Plan::new(public(Role::Input), public(Role::Output));
        plan.buffers.push(Buffer { role, words, secret });
        plan.launch(Launch {
            kernel: Arc::new(copy_kernel(suite)),
            blocks: 1,
            work: 0,
            lane_use: LaneUse::FULL,
            buffers: vec![from, to],
            arguments: vec![0, SEEDS as u32],
            after: Vec::new(),
        });
        plan
    };
    for role in [Role::Scratch, Role::Resident] {
        // The public case shows that the second stream does get the memory of the first.
        for (secret, left) in [(false, 7), (true, 0)] {
            let write = copying(role, secret, Plan::ITEMS, ON_DEVICE);
            let mut stream = device.open_stream(&write).unwrap();
            stream.input(Plan::ITEMS).unwrap().fill(7);
            write.run(&mut *stream).unwrap();
            drop(stream);

            let read = copying(role, secret, ON_DEVICE, Plan::RESULTS);
            let mut stream = device.open_stream(&read).unwrap();
            read.run(&mut *stream).unwrap();
            assert_eq!(stream.output(Plan::RESULTS).unwrap()[..words], vec![left; words], "{role:?}");
        }
    }
    Ok(())
}
