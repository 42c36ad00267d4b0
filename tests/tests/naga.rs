//! naga accepts the WGSL kernels with no more than they may use, and translates them for every API.

use std::collections::{BTreeSet, HashSet};
use std::process::ExitCode;

use hashgrove_core::catalogue::{GGM_TREES, SCHEMES, TREES};
use hashgrove_core::ceiling::{Primitive, memory_kernel};
use hashgrove_core::ggm::Expand;
use hashgrove_core::ggm::gpu::copy_kernel;
use hashgrove_core::gpu::{
    Device, DeviceError, DeviceInfo, Features, Kernel, KernelReport, Launch, Limits, Plan, Settings, Stream,
    Target,
};
use hashgrove_core::job::Job;
use hashgrove_core::merkle::gpu::gather_paths;
use hashgrove_core::merkle::{Climbs, Subtrees};
use hashgrove_core::slh_dsa::Keep;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, Verify};
use hashgrove_core::stateful::{SETS, jobs as stateful};
use hashgrove_shaders::source;
use hashgrove_tests::trial::{self, Missing, trial};
use hashgrove_tests::{knob_cover, like_a_card, trials};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

fn main() -> ExitCode {
    let mut tests = trials![
        the_other_kernels_translate,
        every_cuda_file_has_its_twin,
        defaults_and_the_tuners_starts_fit_baseline_limits
    ];
    for scheme in &SCHEMES {
        tests.push(trial(format!("defaults::{}", scheme.name), move || {
            let plans = [1, 1 << 20].map(|count| {
                [
                    default_plan(&Keygen(scheme), count),
                    default_plan(&Sign(scheme), count),
                    default_plan(&Verify(scheme), count),
                ]
            });
            check_plans(plans.as_flattened());
            Keygen(scheme).with_probes(1, |keys| {
                check_plans(&[default_plan(&Keep { scheme, key: keys[0], above: 1 }, 1)]);
            });
            Ok(())
        }));
    }
    for kind in &TREES {
        tests.push(trial(format!("defaults::{}", kind.name), move || {
            check_plans(&[
                default_plan(&Subtrees::usual(kind), 1 << 20),
                default_plan(&Climbs::new(kind, 1), 1),
            ]);
            Ok(())
        }));
    }
    let with_everything =
        baseline_with(Features { wgsl: true, wgsl_int64: true, shuffle_lanes: 32, ..Features::default() });
    for (index, configuration) in knob_cover::all(&with_everything).enumerate() {
        tests.push(trial(format!("knobs::{index}::{}", configuration.scheme), move || {
            check_plans(&configuration.plans);
            Ok(())
        }));
    }
    trial::run(tests)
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

fn default_plan(job: &impl Job, count: usize) -> Plan {
    job.plan(1, &job.default_settings(count, &baseline_with(Features::default())))
}

fn check_plans(plans: &[Plan]) {
    let mut seen = HashSet::new();
    for launch in plans.iter().flat_map(|plan| &plan.launches).filter(|launch| seen.insert(&launch.kernel)) {
        let (module, info) = validate(&launch.kernel);
        check_interface(launch, &module, &info);
        translate(&module, &info);
    }
}

/// Against baseline WebGPU, unless the kernel's knobs ask for more.
fn validate(kernel: &Kernel) -> (Module, ModuleInfo) {
    let asks = |name| kernel.constants.iter().any(|&constant| matches!(constant, (own, 1..) if own == name));
    let mut capabilities = Capabilities::empty();
    capabilities.set(Capabilities::SHADER_INT64, asks("INT64"));
    capabilities.set(Capabilities::SUBGROUP, asks("SHUFFLE_LEVELS"));
    let text = source::assemble(kernel).unwrap();
    let module = naga::front::wgsl::parse_str(&text)
        .unwrap_or_else(|error| panic!("{}\n{kernel:?}", error.emit_to_string(&text)));
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}\n{kernel:?}", error.emit_to_string(&text))))
}

/// The shader takes what the plan gives it, and no more shared memory than the plan says.
fn check_interface(launch: &Launch, module: &Module, info: &ModuleInfo) {
    let kernel = &launch.kernel;
    assert_eq!(module.entry_points[0].workgroup_size, [kernel.threads, 1, 1]);
    let used =
        module.global_variables.iter().filter(|(handle, _)| !info.get_entry_point(0)[*handle].is_empty());
    let (mut shared_bytes, mut own) = (0, Vec::new());
    for (_, variable) in used {
        let bytes = module.types[variable.ty].inner.size(module.to_ctx());
        match (variable.space, variable.binding.filter(|binding| binding.group == 1)) {
            (AddressSpace::WorkGroup, _) => shared_bytes += bytes,
            (AddressSpace::Uniform, Some(binding)) => {
                own.push((binding.binding as usize, Some(bytes as usize / 4)))
            }
            (_, binding) => own.extend(binding.map(|binding| (binding.binding as usize, None))),
        }
    }
    own.sort();
    let buffers = (0..launch.buffers.len()).map(|binding| (binding, None));
    let expected: Vec<_> = buffers.chain([(launch.buffers.len(), Some(launch.arguments.len()))]).collect();
    assert_eq!((own, shared_bytes), (expected, kernel.shared_bytes), "{kernel:?}");
}

fn translate(module: &Module, info: &ModuleInfo) {
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    assert_eq!(spv::write_vec(module, info, &options, None).unwrap()[0], 0x0723_0203);

    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, metal) = msl::write_string(module, info, &options, &Default::default()).unwrap();
    assert!(matches!(metal.entry_point_names[..], [Ok(_)]), "{:?}", metal.entry_point_names);

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct3d =
        hlsl::Writer::new(String::new(), &options, &Default::default()).write(module, info, None).unwrap();
    assert!(matches!(direct3d.entry_point_names[..], [Ok(_)]), "{:?}", direct3d.entry_point_names);
}

fn the_other_kernels_translate() -> Result<(), Missing> {
    let device = baseline_with(Features { wgsl: true, wgsl_int64: true, ..Features::default() });
    for kernel in Primitive::ALL.iter().flat_map(|primitive| primitive.kernels(&device, 256)).chain([
        memory_kernel(),
        gather_paths(TREES[0].suite),
        copy_kernel(GGM_TREES[0].suite),
    ]) {
        let (module, info) = validate(&kernel);
        translate(&module, &info);
    }
    Ok(())
}

fn every_cuda_file_has_its_twin() -> Result<(), Missing> {
    let stems = |files: &[(&'static str, &str)]| {
        files.iter().filter_map(|file| file.0.split('.').next()).collect::<BTreeSet<_>>()
    };
    let (cuda, wgsl) = (stems(hashgrove_cuda::source::FILES), stems(source::FILES));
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

fn defaults_and_the_tuners_starts_fit_baseline_limits() -> Result<(), Missing> {
    fn fits(job: &impl Job, device: &dyn Device) {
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
    for multiprocessors in [1, 8, 256] {
        let device = &Described(DeviceInfo { multiprocessors, ..baseline_with(Features::default()) });
        for scheme in &SCHEMES {
            fits(&Keygen(scheme), device);
            fits(&Sign(scheme), device);
            fits(&Verify(scheme), device);
        }
        for set in SETS.iter().filter(|set| set.height == 20) {
            fits(&stateful::Subtrees { set, gives_leaves: true }, device);
            fits(&stateful::SignOnce(set), device);
            fits(&stateful::Verify(set), device);
        }
        GGM_TREES.iter().for_each(|kind| fits(&Expand::usual(kind), device));
        for kind in &TREES {
            fits(&Subtrees::usual(kind), device);
            fits(&Subtrees { keeps_nodes: true, ..Subtrees::usual(kind) }, device);
            fits(&Subtrees::pairs(kind), device);
        }
    }
    Ok(())
}
