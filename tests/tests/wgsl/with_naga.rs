//! naga accepts a kernel with no more than it may use, and translates it for every API.

use std::collections::HashSet;

use hashgrove_core::gpu::{Kernel, Launch, Plan};
use hashgrove_shaders::source;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

/// Whether the kernel's knobs turn on the constant of that `name`.
pub fn asks_for(kernel: &Kernel, name: &str) -> bool {
    kernel.constants.iter().any(|&constant| matches!(constant, (own, 1..) if own == name))
}

pub fn check_kernel(kernel: &Kernel) {
    let (module, info) = validate(kernel);
    translate(&module, &info);
}

pub fn check_plans(plans: &[Plan]) {
    let mut seen = HashSet::new();
    for launch in plans.iter().flat_map(|plan| &plan.launches).filter(|launch| seen.insert(&launch.kernel)) {
        let (module, info) = validate(&launch.kernel);
        check_interface(launch, &module, &info);
        translate(&module, &info);
    }
}

/// Against baseline WebGPU, unless the kernel's knobs ask for more.
fn validate(kernel: &Kernel) -> (Module, ModuleInfo) {
    let mut capabilities = Capabilities::empty();
    capabilities.set(Capabilities::SHADER_INT64, asks_for(kernel, "INT64"));
    capabilities.set(Capabilities::SUBGROUP, asks_for(kernel, "SHUFFLE_LEVELS"));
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
