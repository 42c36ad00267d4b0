//! Two independent compilers, naga and Tint, judge the WGSL kernels, and the defaults fit WebGPU's least limits.

mod with_naga;
mod with_tint;

use std::collections::{BTreeSet, HashSet};
use std::process::ExitCode;

use hashgrove_core::catalogue::{self, Entry};
use hashgrove_core::family::JobVisitor;
use hashgrove_core::gpu::{
    Device, DeviceError, DeviceInfo, Features, Kernel, KernelReport, Limits, Plan, Settings, Stream,
};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::slh_dsa::jobs::Sign;
use hashgrove_core::stateful::Scheme;
use hashgrove_shaders::source;
use hashgrove_tests::field::Checks;
use hashgrove_tests::trial::{self, Missing, trial};
use hashgrove_tests::{knob_cover, like_a_card, trials};

use self::with_tint::tint_refuses_a_barrier_that_only_some_threads_reach;

fn main() -> ExitCode {
    let mut tests = trials![
        every_kernel_file_is_judged,
        every_cuda_file_has_a_wgsl_counterpart,
        defaults_and_the_tuners_starts_fit_baseline_limits,
        a_short_last_chunk_has_all_layers_built_at_once,
        tint_refuses_a_barrier_that_only_some_threads_reach,
    ];
    for (name, plans) in cases() {
        let kernels = HashSet::<Kernel>::from_iter(plans.iter().flat_map(Plan::kernels).cloned());
        tests.push(trial(format!("tint::{name}"), move || with_tint::check_kernels(&kernels)));
        tests.push(trial(format!("naga::{name}"), move || {
            with_naga::check_plans(&plans);
            Ok(())
        }));
    }
    tests.push(trial("tint::other_kernels", || with_tint::check_kernels(&other_kernels())));
    tests.push(trial("naga::other_kernels", || {
        other_kernels().iter().for_each(with_naga::check_kernel);
        Ok(())
    }));
    trial::run(tests)
}

/// Each scheme's default plans for a small batch and a large one, and plans that have every value of every knob.
fn cases() -> Vec<(String, Vec<Plan>)> {
    let (baseline, mut cases) = (baseline_with(Features::default()), Vec::new());
    for scheme in Entry::listed() {
        let plans = [1, 1 << 20].map(|count| knob_cover::default_plans(scheme, count, &baseline));
        cases.push((format!("defaults::{}", scheme.name()), plans.concat()));
    }
    let with_everything =
        baseline_with(Features { wgsl: true, wgsl_int64: true, shuffle_lanes: 32, ..Features::default() });
    for (index, configuration) in knob_cover::all(&with_everything).enumerate() {
        cases.push((format!("knobs::{index}::{}", configuration.scheme), configuration.plans));
    }
    cases
}

fn other_kernels() -> Vec<Kernel> {
    let mut kernels = knob_cover::other_kernels(&baseline_with(Features {
        wgsl: true,
        wgsl_int64: true,
        ..Features::default()
    }));
    kernels.extend(Checks::kernels(&baseline_with(Features::default())));
    kernels
}

fn every_kernel_file_is_judged() -> Result<(), Missing> {
    let plans = Vec::from_iter(cases().into_iter().flat_map(|(_, plans)| plans));
    let others = other_kernels();
    let baseline = plans
        .iter()
        .flat_map(Plan::kernels)
        .chain(&others)
        .filter(|kernel| !with_naga::asks_for(kernel, "INT64"));
    let files = source::FILES.iter().filter(|(_, text)| text.contains("@compute"));
    assert_eq!(
        BTreeSet::from_iter(baseline.map(|kernel| kernel.name)),
        files.filter_map(|(path, _)| path.strip_suffix(".wgsl")).collect()
    );
    Ok(())
}

/// A fast device with the least that WebGPU allows.
fn baseline_with(features: Features) -> DeviceInfo {
    let (card, least) = (like_a_card(features), wgpu::Limits::defaults());
    let limits = Limits {
        buffer_bytes: least.max_storage_buffer_binding_size as usize,
        blocks: least.max_compute_workgroups_per_dimension,
        threads: least.max_compute_invocations_per_workgroup,
        shared_bytes: least.max_compute_workgroup_storage_size,
        ..card.limits
    };
    DeviceInfo { limits, ..card }
}

fn every_cuda_file_has_a_wgsl_counterpart() -> Result<(), Missing> {
    let stems = |files: &[(&'static str, &str)]| {
        files.iter().filter_map(|file| file.0.split('.').next()).collect::<BTreeSet<_>>()
    };
    let (cuda, wgsl) = (stems(&hashgrove_cuda::source::FILES), stems(&source::FILES));
    assert!(cuda.is_subset(&wgsl), "{:?}", cuda.difference(&wgsl));
    Ok(())
}

/// A device that is only planned for.
struct Described(DeviceInfo);

impl Device for Described {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    fn compile(&self, _: &Kernel) -> Result<KernelReport, DeviceError> {
        unreachable!()
    }

    fn open_stream(&self, _: &Plan) -> Result<Box<dyn Stream + '_>, DeviceError> {
        unreachable!()
    }
}

/// Panics unless a job's defaults and the tuner's starting points can run on the device.
#[derive(Clone, Copy)]
struct Fits<'a>(&'a Described);

impl JobVisitor for Fits<'_> {
    type Output = ();

    fn visit<J: Job>(self, job: &J) {
        let device = self.0;
        let defaults = job.default_settings(1 << 20, device.info());
        let tuning = job.tuning(&defaults, device.info());
        for start in tuning.groups.iter().flat_map(|group| &group.seeds).chain([&tuning.naive]) {
            Target::new(job, 1 << 20, device, &tuning.naive.clone().overridden_by(start)).unwrap();
        }
        for count in (0..=24).map(|bits| 1 << bits) {
            let plan = Target::new(job, count, device, &Settings::default()).unwrap().largest;
            assert!(plan.launches.iter().all(|launch| launch.blocks <= 65_535 && launch.buffers.len() < 8));
            assert!(plan.buffers.iter().all(|buffer| buffer.bytes() <= 128 << 20));
        }
    }
}

fn defaults_and_the_tuners_starts_fit_baseline_limits() -> Result<(), Missing> {
    for multiprocessors in [1, 8, 256] {
        let device = &Described(DeviceInfo { multiprocessors, ..baseline_with(Features::default()) });
        let tall = Scheme::all().filter(|scheme| scheme.set(0).height == 20).map(Entry::Stateful);
        for scheme in Entry::listed().chain(tall) {
            scheme.visit_every_job(Fits(device));
        }
    }
    Ok(())
}

fn a_short_last_chunk_has_all_layers_built_at_once() -> Result<(), Missing> {
    let Ok(Entry::Signature(scheme)) = catalogue::find("slh-dsa-sha2-128f") else { unreachable!() };
    let at_once = |features| {
        [4224, 5000, 2 * 4224, 1 << 17].map(|count| {
            let settings = Sign(scheme).default_settings(count, &like_a_card(features));
            settings.iter().any(|(knob, value)| knob.name == "layers_at_once" && value == 1)
        })
    };
    assert_eq!(at_once(Features::default()), [false, true, false, false]);
    assert_eq!(at_once(Features::CUDA), [false; 4]);
    Ok(())
}
