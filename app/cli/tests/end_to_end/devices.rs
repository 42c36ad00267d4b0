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
    unusable.into_iter().chain(trials![device_options_are_checked]).collect()
}

/// Puts a driver and an NVRTC in the sandbox. Any card that they could use is another process's.
pub fn build_mock_driver(sandbox: &Sandbox, [driver, cards, architecture, nvrtc]: [u32; 4]) -> Outcome {
    sandbox.write("mock.cpp", include_str!("mock_cuda.cpp"));
    let machine = format!("-DDRIVER={driver} -DCARDS={cards} -DARCHITECTURE={architecture} -DNVRTC={nvrtc}");
    let built = compiler()
        .current_dir(sandbox.path(""))
        .args(format!("{machine} -shared -fPIC mock.cpp -o libcuda.so").split(' '))
        .status();
    if !cfg!(target_os = "linux") || built.is_err() {
        return Err(Missing::Tool("the mock driver needs Linux and a C++ compiler".into()));
    }
    sandbox.write("libnvrtc.so", sandbox.read("libcuda.so"));
    Ok(())
}

fn is_explained(machine: [u32; 4], problem: &str, fix: &str) -> Outcome {
    let sandbox = Sandbox::with_key();
    build_mock_driver(&sandbox, machine)?;
    let run = |arguments| {
        let mut command = sandbox.command(BINARY, arguments);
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
