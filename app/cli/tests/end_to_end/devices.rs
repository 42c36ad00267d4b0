//! What happens when CUDA cannot be used, for each reason that it may not be.

use hashgrove_tests::host_build::compiler;
use hashgrove_tests::trial::{Missing, Trial, trial};
use hashgrove_tests::trials;

use crate::sandbox::{BINARY, Outcome, Ran, Sandbox};

pub fn tests() -> Vec<Trial> {
    // The driver's CUDA version, cards, architecture and NVRTC's version; then the problem, and its fix.
    let cases = [
        ("no_driver", [0, 0, 90, 13], "no NVIDIA driver", "install its driver"),
        ("old_driver", [11040, 1, 90, 13], "supports CUDA 11.4", "update the driver"),
        ("no_card", [13000, 0, 90, 13], "found no card", "CUDA_VISIBLE_DEVICES"),
        (
            "no_nvrtc",
            [13000, 1, 90, 0],
            "NVRTC, NVIDIA's run-time compiler, was not found",
            "install NVRTC 13",
        ),
        ("old_nvrtc", [12040, 1, 90, 11], "NVRTC 11.0 is too old", "nvidia-cuda-nvrtc-cu12"),
        ("driver_behind_nvrtc", [12040, 1, 90, 13], "too old for NVRTC 13.0", "or install NVRTC 12"),
        ("old_card", [13000, 1, 61, 13], "sm_61, is older", "install NVRTC 12"),
        ("reserved_card", [13000, 1, 90, 13], "in exclusive mode", "nvidia-smi"),
        ("new_card", [13000, 1, 130, 13], "does not know its architecture, sm_130", "a later NVRTC"),
    ];
    let unusable = cases.map(|(name, machine, problem, fix)| {
        trial(format!("cuda_with_{name}"), move || is_explained(machine, problem, fix))
    });
    unusable
        .into_iter()
        .chain(trials![nvrtc_is_found_where_people_have_it, device_options_are_checked])
        .collect()
}

/// Puts a driver and an NVRTC in the sandbox. Any card that they could use is another process's.
pub fn build_mock_driver(sandbox: &Sandbox, machine: [u32; 4]) -> Outcome {
    let library = mock_library(sandbox, machine)?;
    ["libcuda.so.1", "libnvrtc.so"].iter().for_each(|name| sandbox.write(name, &library));
    Ok(())
}

fn mock_library(
    sandbox: &Sandbox,
    [driver, cards, architecture, nvrtc]: [u32; 4],
) -> Result<Vec<u8>, Missing> {
    sandbox.write("mock.cpp", include_str!("mock_cuda.cpp"));
    let machine = format!("-DDRIVER={driver} -DCARDS={cards} -DARCHITECTURE={architecture} -DNVRTC={nvrtc}");
    let built = compiler()
        .current_dir(sandbox.path(""))
        .args(format!("{machine} -shared -fPIC mock.cpp -o mock.so").split(' '))
        .status();
    if !cfg!(target_os = "linux") || built.is_err() {
        return Err(Missing::Tool("the mock driver needs Linux and a C++ compiler".into()));
    }
    Ok(sandbox.read("mock.so"))
}

/// The driver suits only version 12. The search path has version 13, and the toolkit's stub of a driver.
fn nvrtc_is_found_where_people_have_it() -> Outcome {
    let sandbox = Sandbox::new();
    build_mock_driver(&sandbox, [12040, 1, 90, 13])?;
    let stub_and_nvrtc = mock_library(&sandbox, [0, 0, 90, 12])?;
    sandbox.write("libcuda.so", &stub_and_nvrtc);
    for (variable, prefix, folder) in [
        ("CUDA_HOME", "toolkit [1]", "lib64"),
        ("CUDA_PATH", "other", "targets/x86_64-linux/lib"),
        ("CONDA_PREFIX", "conda", "lib"),
        ("VIRTUAL_ENV", "venv", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"),
    ] {
        let file = format!("{prefix}/{folder}/libnvrtc.so.12");
        sandbox.write(&file, &stub_and_nvrtc);
        let mut doctor = sandbox.command(BINARY, "doctor");
        ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].iter().for_each(|name| _ = doctor.env_remove(name));
        doctor
            .env("LD_LIBRARY_PATH", sandbox.path(""))
            .env("WGPU_BACKEND", "noop")
            .env(variable, sandbox.path(prefix));
        Ran::of(&mut doctor).exits(0, "NVRTC 12.0 from").exits(0, &file);
    }
    Ok(())
}

fn is_explained(machine: [u32; 4], problem: &str, fix: &str) -> Outcome {
    let sandbox = Sandbox::with_key();
    build_mock_driver(&sandbox, machine)?;
    let run = |arguments| {
        let mut command = sandbox.command(BINARY, arguments);
        command.env("HASHGROVE_NVRTC", sandbox.path("libnvrtc.so"));
        Ran::of(command.env("LD_LIBRARY_PATH", sandbox.path("")).env("WGPU_BACKEND", "noop"))
    };

    run("doctor").exits(0, problem).exits(0, fix);
    run("doctor --backend cuda").exits(3, problem);
    run("sign --key key hello --backend cuda").exits(3, problem).exits(3, fix);
    run("sign --key key hello --device cuda:0").exits(3, problem);
    assert!(!sandbox.path("hello.sig").exists());

    // `bench` wants a GPU whatever the size.
    run("bench slh-dsa-sha2-128f --op keygen --size 1").exits(0, "using the CPU").exits(0, problem);
    Ok(())
}

fn device_options_are_checked() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.run("sign --key key hello").exits(0, "using the CPU");
    assert_eq!(sandbox.run("sign --key key hello --backend cpu").succeeds().err, "");
    sandbox.run("sign --key key hello --backend cpu --device all").exits(2, "takes no GPU");
    sandbox.run("sign --key key hello --device gpu0").exits(2, "cuda:0");
    sandbox.run("sign --key key hello --device cuda:99").exits(3, "error");
    sandbox.run("sign --key key hello --threads 0").exits(2, "--threads");
    sandbox.run("sign --key key hello --threads 99999").exits(2, "the most is 4096");
    Ok(())
}
