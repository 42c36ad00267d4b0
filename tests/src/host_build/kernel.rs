//! One kernel, built by the host's C++ compiler and loaded as a library.

use std::ffi::c_void;
use std::fs;
use std::path::Path;
use std::process::Command;

use hashgrove_core::gpu::{DeviceError, Kernel, Launch};
use hashgrove_cuda::source;
use libloading::Library;

/// The host's C++ compiler: `CXX`, or `c++`.
pub fn compiler() -> Command {
    Command::new(std::env::var_os("CXX").unwrap_or("c++".into()))
}

/// As `shim.hpp` lays it out.
#[repr(C)]
struct ShimLaunch {
    parameters: *const *const c_void,
    addresses: u32,
    numbers: u32,
    blocks: u32,
    threads: u32,
    shared_bytes: u32,
    descending: u32,
}

pub struct HostKernel(Library);

impl HostKernel {
    pub fn build(kernel: &Kernel) -> Result<Self, DeviceError> {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let main = format!(
            "#include \"shim.hpp\"\n{}EXPORT_KERNEL({})\n",
            source::main_file(kernel),
            kernel.entry_point()
        );
        let constants = source::constants(kernel);
        let own = [
            ("main.cpp", &*main),
            ("shim.hpp", include_str!("shim.hpp")),
            (source::CONSTANTS_PATH, &constants),
        ];
        for (path, text) in source::FILES.iter().chain(&own) {
            write(&folder.path().join(path), text);
        }
        let options = "-std=c++17 -O2 -fpeel-loops -I. -shared -fPIC \
                       -fno-strict-aliasing -fsanitize=shift,alignment,bounds -fsanitize-undefined-trap-on-error";
        let mut command = compiler();
        command.current_dir(&folder).args(options.split_whitespace()).args(["main.cpp", "-o", "kernel.so"]);
        let built = command.output().expect("the compiler was found before");
        if !built.status.success() {
            return Err(DeviceError::new(format!(
                "{} does not build:\n{}",
                kernel.name,
                String::from_utf8_lossy(&built.stderr)
            )));
        }
        // SAFETY: the library was just built from our own sources, which have no initialisers.
        unsafe { Library::new(folder.path().join("kernel.so")) }
            .map(Self)
            .map_err(|cause| DeviceError::new(cause.to_string()))
    }

    /// Runs `launch` on `addresses`: its completion counter, then its buffers.
    pub fn run(&self, launch: &Launch, addresses: &[*mut u32], descending: bool) -> Result<(), DeviceError> {
        let numbers = launch.arguments.iter().map(|number| (&raw const *number).cast());
        let parameters: Vec<_> =
            addresses.iter().map(|address| (&raw const *address).cast()).chain(numbers).collect();
        let shim_launch = ShimLaunch {
            parameters: parameters.as_ptr(),
            addresses: addresses.len() as u32,
            numbers: launch.arguments.len() as u32,
            blocks: launch.blocks,
            threads: launch.kernel.threads,
            shared_bytes: launch.kernel.shared_bytes,
            descending: descending.into(),
        };
        // SAFETY: that is the type of the shim's entry point, which checks the parameters against the kernel's.
        // That the kernel stays within its buffers is what is being tested.
        let outcome = unsafe {
            let run = self
                .0
                .get::<unsafe extern "C" fn(&ShimLaunch) -> u32>(b"run_kernel")
                .expect("the shim exports it");
            run(&shim_launch)
        };
        let fault = match outcome {
            0 => return Ok(()),
            1 => "its parameters are not the plan's",
            2 => "its threads do not all reach the same barriers and shuffles",
            _ => "its shared memory is not of the size that the plan says",
        };
        Err(DeviceError::new(format!("{}: {fault}", launch.kernel.name)))
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().expect("a file is in a folder"))
        .and_then(|()| fs::write(path, text))
        .expect("a writable folder");
}
