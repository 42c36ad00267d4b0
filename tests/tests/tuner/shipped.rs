//! The recordings and profiles in `assets/`.

use std::sync::{Arc, Mutex};

use hashgrove::{Engine, SignRequest};
use hashgrove_core::gpu::{Device, DeviceError, DeviceInfo, Features, Kernel, KernelReport, Plan, Stream};
use hashgrove_runtime::{GivenDevices, Options, Profile};
use hashgrove_tests::engines::engine_with;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::{like_a_card, trials};
use hashgrove_tuner::{Header, Point, Replay, Run, Strategy};

use crate::{Outcome, tune};

pub fn tests() -> Vec<Trial> {
    trials![pruned_finds_the_peak_of_each_exhaustive_run, a_shipped_profile_serves_its_architecture_alone]
}

fn pruned_finds_the_peak_of_each_exhaustive_run() -> Outcome {
    let runs = hashgrove_assets::runs().map(|recording| Run::read(recording.text.as_bytes()).unwrap());
    let exhaustive: Vec<_> = runs.filter(|run| run.header.strategy == Strategy::Exhaustive).collect();
    assert_eq!(exhaustive.len(), 4);
    for run in &exhaustive {
        let (peak, timed) = (run.best(0).unwrap().1, run.points().filter_map(Point::measure).count());
        assert!(timed >= 300 && run.header.workload.device.contains("H100"));

        // The default is near the peak already, so the search is kept from it.
        let mut header = Header { strategy: Strategy::Pruned, ..run.header.clone() };
        let space = &mut header.workload.space;
        (space.present, space.default) = (space.start.clone(), space.start.clone());
        let (_, summary) = tune(&header, &mut Replay::new(run));
        let (share, scheme) = (summary.per_second / peak.per_second, &header.workload.scheme);
        println!("{scheme}: {:.1}% of the peak after {} of {timed} points", 100.0 * share, summary.measured);
        assert!(share >= 0.98 && 100 * summary.measured <= 15 * timed);
    }
    Ok(())
}

/// Notes the kernels that it is asked for, and runs none.
struct Listener {
    info: DeviceInfo,
    asked: Mutex<Vec<Kernel>>,
}

impl Device for Listener {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, kernel: &Kernel) -> Result<KernelReport, DeviceError> {
        self.asked.lock().unwrap().push(kernel.clone());
        Ok(KernelReport::default())
    }

    fn open_stream(&self, _: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        Err(DeviceError::new("it only listens"))
    }
}

fn a_shipped_profile_serves_its_architecture_alone() -> Outcome {
    let profile =
        Profile::shipped().map(|profile| profile.tuned).find(|profile| profile.op == "sign").unwrap();
    let keys = Engine::new().unwrap().generate_keys(profile.scheme.parse().unwrap(), 64).unwrap();
    // So large a device would build all the layers of this batch at once, unless the profile told it otherwise.
    assert_eq!(profile.knobs["layers_at_once"], 0);
    let signs_apart_on = |architecture: &str| {
        let card = like_a_card(Features::CUDA);
        let info =
            DeviceInfo { backend: "cuda", architecture: architecture.into(), multiprocessors: 4096, ..card };
        let (device, home) =
            (Arc::new(Listener { info, asked: Mutex::default() }), tempfile::tempdir().unwrap());
        let given = Some(GivenDevices::Named(vec![device.clone()]));
        let engine = engine_with(Options { given, home: Some(home.path().into()), ..Options::default() });
        // Under one key, so many would have its top layers built first.
        let requests = keys.iter().cycle().take(profile.size).map(|key| SignRequest::new(key, "hello"));
        engine.sign(&Vec::from_iter(requests));
        device.asked.lock().unwrap().iter().any(|kernel| kernel.name.ends_with("wots_sign"))
    };
    assert_eq!([&profile.architecture, "sm_80"].map(signs_apart_on), [false, true]);
    Ok(())
}
