//! wgpu's adapters: listing them, choosing among them, and what happens when one fails.

use std::fs;

use assert_cmd::Command;
use hashgrove_tests::host_build::compiler;
use hashgrove_tests::trial::{Missing, Trial, trial};
use hashgrove_tests::trials;

use crate::devices::build_mock_driver;
use crate::sandbox::{BINARY, Outcome, Ran, Sandbox, is_known_signature};

pub fn tests() -> Vec<Trial> {
    // The function that fails, after how many pipelines, and the message. The first only measures the adapter.
    let failures = [
        ("vkQueueSubmit", 0, "lost"),
        ("vkQueueSubmit", 2, "lost"),
        ("vkWaitSemaphores", 2, "lost"),
        ("vkGetSemaphoreCounterValue", 2, "lost"),
        ("vkAllocateMemory", 0, "memory"),
    ];
    let failures = failures.map(|(function, after, said)| {
        trial(format!("a_failure_exits_3::{function}::{after}"), move || {
            a_failure_exits_3(function, after, said)
        })
    });
    let others = trials![
        an_adapter_signs_through_a_cache_that_may_be_corrupt,
        without_an_adapter_the_fix_is_named,
        auto_passes_over_software,
        auto_takes_an_nvidia_card_without_cuda_through_wgpu,
        a_card_that_cuda_withholds_is_taken_only_by_name,
        a_device_that_runs_no_kernel_is_not_usable,
        without_a_desktop_no_vulkan_layer_complains,
    ];
    failures.into_iter().chain(others).collect()
}

/// A machine whose only adapter is lavapipe, behind the mock loader, and which has no CUDA.
struct Machine(Sandbox);

impl Machine {
    fn new() -> Result<Self, Missing> {
        let missing = || Missing::Tool("the mock loader needs Linux, lavapipe and a C++ compiler".into());
        let sandbox = Sandbox::with_key();
        let real = compiler().arg("-print-file-name=libvulkan.so.1").output().map_err(|_| missing())?.stdout;
        let real = String::from_utf8(real).unwrap();
        if !real.starts_with('/') {
            return Err(missing());
        }
        sandbox.write("mock.cpp", include_str!("mock_vulkan.cpp"));
        let mut build = compiler();
        build.current_dir(sandbox.path("")).arg(format!("-DREAL={:?}", real.trim()));
        assert!(
            build
                .args("-shared -fPIC mock.cpp -ldl -o libvulkan.so.1".split(' '))
                .status()
                .unwrap()
                .success()
        );
        let machine = Self(sandbox);
        if machine.run("", "doctor --backend wgpu").out.contains("llvmpipe") {
            Ok(machine)
        } else {
            Err(missing())
        }
    }

    fn command(&self, mock: &str, arguments: &str) -> Command {
        let mut command = self.0.command(BINARY, arguments);
        command.env("LD_LIBRARY_PATH", self.0.path("")).env("MOCK_VULKAN", mock);
        command
            .env("CUDA_VISIBLE_DEVICES", "")
            .env("WGPU_BACKEND", "vulkan")
            .env("VK_LOADER_DRIVERS_SELECT", "lvp*");
        command
    }

    fn run(&self, mock: &str, arguments: &str) -> Ran {
        Ran::of(&mut self.command(mock, arguments))
    }
}

fn a_failure_exits_3(function: &str, after: u32, said: &str) -> Outcome {
    let machine = Machine::new()?;
    let mut command = machine.command(function, "keygen slh-dsa-shake-128f --out new --backend wgpu");
    let ran = Ran::of(command.env("MOCK_AFTER", after.to_string())).exits(3, said);
    assert!(!ran.err.contains("panicked") && !machine.0.path("new").exists(), "{}", ran.err);
    Ok(())
}

fn an_adapter_signs_through_a_cache_that_may_be_corrupt() -> Outcome {
    let machine = Machine::new()?;
    let adapter = machine.run("", "doctor --backend wgpu --json").succeeds().json().remove(0);
    assert!(
        adapter["device"] == "wgpu:0" && adapter["api"] == "Vulkan" && adapter["kind"] == "software",
        "{adapter}"
    );
    assert_eq!(adapter["limits"]["groups_per_axis"], 65_535);

    machine.run("", "sign --key key hello --deterministic --backend wgpu").succeeds();
    assert!(is_known_signature(&machine.0.read("hello.sig")));

    let entries = fs::read_dir(machine.0.path(".home/kernels")).unwrap().map(|entry| entry.unwrap().path());
    let entry = entries.into_iter().find(|path| path.to_string_lossy().contains("sha256_rate")).unwrap();
    let whole = fs::read(&entry).unwrap();
    fs::write(&entry, &whole[..whole.len() - 1]).unwrap();
    machine.run("", "doctor --device wgpu:0").succeeds();
    assert_eq!(fs::read(&entry).unwrap(), whole);

    machine.run("", "sign --key key hello --device wgpu:1").exits(3, "the last is wgpu:0");
    Ok(())
}

fn without_an_adapter_the_fix_is_named() -> Outcome {
    let sandbox = Sandbox::with_key();
    let run = |arguments| Ran::of(sandbox.command(BINARY, arguments).env("WGPU_BACKEND", "noop"));
    run("doctor").exits(0, "libvulkan1");
    run("doctor --backend wgpu").exits(3, "adapter was found");
    run("sign --key key hello --backend wgpu").exits(3, "libvulkan1");
    run("sign --key key hello --device wgpu:0").exits(3, "libvulkan1");
    run("sign --key key hello --backend cuda --device wgpu:0").exits(2, "not a device of the cuda backend");
    Ok(())
}

/// `bench` wants a GPU whatever the size.
const WANTS_A_GPU: &str = "bench slh-dsa-sha2-128f --op keygen --size 1";

fn auto_passes_over_software() -> Outcome {
    let machine = Machine::new()?;
    machine.run("", WANTS_A_GPU).exits(0, "using the CPU: wgpu finds no GPU");
    machine.run("", "sign --key key hello --device all").exits(3, "wgpu finds no GPU");
    Ok(())
}

fn auto_takes_an_nvidia_card_without_cuda_through_wgpu() -> Outcome {
    let machine = Machine::new()?;
    build_mock_driver(&machine.0, [0, 0, 90, 13])?;
    let ran = Ran::of(machine.command("nvidia", WANTS_A_GPU).env_remove("CUDA_VISIBLE_DEVICES"));
    ran.exits(0, "using wgpu:0").exits(0, "CUDA is unavailable");
    Ok(())
}

fn a_card_that_cuda_withholds_is_taken_only_by_name() -> Outcome {
    let machine = Machine::new()?;
    machine.run("nvidia", WANTS_A_GPU).exits(0, "using the CPU: wgpu:0 is left alone");
    for options in ["--backend wgpu", "--device all"] {
        machine
            .run("nvidia", &format!("sign --key key hello {options}"))
            .exits(3, "CUDA_VISIBLE_DEVICES hides it");
    }
    machine.run("nvidia", "doctor").exits(0, "name it with --device wgpu:0");
    machine.run("nvidia", "tree root ssz - --device wgpu:0").succeeds();

    build_mock_driver(&machine.0, [13000, 1, 90, 13])?;
    let reserved = Ran::of(machine.command("nvidia", WANTS_A_GPU).env_remove("CUDA_VISIBLE_DEVICES"));
    reserved.exits(0, "using the CPU").exits(0, "another process has the card in exclusive mode");
    let mut by_backend = machine.command("nvidia", "sign --key key hello --backend wgpu");
    Ran::of(by_backend.env_remove("CUDA_VISIBLE_DEVICES")).exits(3, "its compute mode is exclusive");
    Ok(())
}

fn a_device_that_runs_no_kernel_is_not_usable() -> Outcome {
    let machine = Machine::new()?;
    // Opening it takes one pipeline.
    Ran::of(machine.command("vkQueueSubmit", "doctor --backend wgpu").env("MOCK_AFTER", "2"))
        .exits(3, "unusable");
    Ok(())
}

fn without_a_desktop_no_vulkan_layer_complains() -> Outcome {
    let machine = Machine::new()?;
    let ran = Ran::of(machine.command("", "doctor --backend wgpu").env_remove("XDG_RUNTIME_DIR")).succeeds();
    assert!(!ran.err.contains("error"), "{}", ran.err);
    Ok(())
}
