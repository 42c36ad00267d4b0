//! `tune`, `profiles` and `bench --ablate`, on whatever adapter there is.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use hashgrove_tests::trial::{Missing, Trial};
use hashgrove_tests::trials;
use serde_json::Value;

use crate::sandbox::{BINARY, Outcome, Sandbox};

/// A job with two kernels, and a knob that needs no more of them compiled.
const SMALL: &str = "slh-dsa-shake-128f --backend wgpu --op keygen --size 64";

pub fn tests() -> Vec<Trial> {
    trials![
        a_run_is_recorded_replayed_and_plotted,
        a_shipped_run_is_replayed_by_its_name,
        a_profile_is_used_until_it_cannot_be_trusted,
        an_ablation_starts_from_the_naive_kernels,
        #[cfg(unix)]
        ctrl_c_keeps_the_best_so_far,
        mistakes_are_named,
        a_point_is_timed_applied_and_undone,
    ]
}

fn with_adapter() -> Result<Sandbox, Missing> {
    let sandbox = Sandbox::with_key();
    let has_one = sandbox.run("doctor --backend wgpu").status == 0;
    has_one.then_some(sandbox).ok_or(Missing::Tool("there is no wgpu adapter, not even lavapipe".into()))
}

fn a_run_is_recorded_replayed_and_plotted() -> Outcome {
    let sandbox = with_adapter()?;
    let command =
        format!("tune {SMALL} --vary streams,chunk --strategy exhaustive --no-save --json --record run");
    let live = sandbox.run(&command).succeeds();
    assert_eq!(live.out, sandbox.text("run"));
    let last = live.json().pop().unwrap();
    assert!(
        last["best"]["streams"].is_u64()
            && last["per_second"].as_f64() >= last["default_per_second"].as_f64(),
        "{last}"
    );
    assert!(last["naive_per_second"].is_f64() && last["noise"].is_f64(), "{last}");
    assert!(last["candidates"].as_u64() > last["measured"].as_u64() && last["seconds"].is_f64(), "{last}");
    sandbox.run("profiles list").exits(0, "no profiles");

    assert_eq!(sandbox.run("tune --replay run --json").succeeds().json().pop().unwrap(), last);
    sandbox
        .run("tune --replay run --strategy pruned --plot plot.svg")
        .exits(0, "From a recording")
        .exits(0, "[100]");
    assert!(sandbox.text("plot.svg").contains("from a recording"));

    let cut = &live.out[..live.out.len() - 20];
    sandbox.pipe("tune --replay -", cut).exits(0, "cut short").exits(0, "winner   none");
    sandbox
        .pipe("tune --replay -", live.out.replacen("\"version\":1", "\"version\":7", 1))
        .exits(2, "version 7");
    sandbox.run("tune --replay run --record run").exits(2, "no output replaces an input");
    sandbox.run("tune --replay run --record new --plot ./new").exits(2, "a file each");
    sandbox.run("tune --replay run --axes chunk,nothing").exits(2, "those that do are chunk, streams");
    for option in ["--plot", "--record"] {
        sandbox.run(&format!("tune --replay run {option} key")).exits(2, "holds a key");
    }
    assert_eq!(sandbox.text("run"), live.out);
    Ok(())
}

fn a_shipped_run_is_replayed_by_its_name() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox
        .run("tune --replay shipped:slh-dsa-sha2-128f-sign")
        .exits(0, "From a recording")
        .exits(0, "H200")
        .exits(0, "with the naive kernels");
    sandbox.run("tune --replay shipped:").exits(2, "slh-dsa-sha2-128f-sign, ");
    Ok(())
}

fn a_profile_is_used_until_it_cannot_be_trusted() -> Outcome {
    let sandbox = with_adapter()?;
    sandbox.run(&format!("tune {SMALL} --vary streams --knob xmss.trees=3")).exits(0, "saved as");
    let listed = sandbox.run("profiles list --json").succeeds().json().remove(0);
    let path = listed["file"].as_str().unwrap();
    let profile = fs::read_to_string(path).unwrap();

    let use_it = || sandbox.run(&format!("bench {SMALL} --json")).succeeds();
    use_it().exits(0, "xmss.trees=3\"");

    // Each of these is a profile of its own, so that one command meets them all.
    let changed = |field: &str, value: Value| {
        let mut profile: Value = serde_json::from_str(&profile).unwrap();
        profile[field] = value;
        profile.to_string()
    };
    let untrusted = [
        (changed("driver", "0.1".into()), "it is stale: the driver was 0.1"),
        (changed("version", 2.into()), "it is of version 2"),
        (changed("knobs", serde_json::json!({"xmss.trees": 5})), "xmss.trees takes one of"),
        (profile[..100].into(), "it is corrupt"),
    ];
    for (index, (text, _)) in untrusted.iter().enumerate() {
        fs::write(path.replace(".json", &format!("{index}.json")), text).unwrap();
    }
    fs::write(path, changed("device", "another card".into())).unwrap();
    let ran = untrusted.iter().fold(use_it(), |ran, (_, cause)| ran.exits(0, cause));
    assert!(!ran.out.contains("xmss.trees=3\""));

    sandbox.run("profiles list").exits(0, "another card").exits(0, "it is corrupt");
    sandbox.run("profiles clear slh-dsa-sha2-128f").exits(0, "deleted 0 profiles");
    sandbox.run("profiles clear").exits(0, "deleted 5 profiles");
    fs::write(path, changed("device", "another card".into())).unwrap();
    sandbox.run("keygen slh-dsa-shake-128f --backend wgpu --out new").exits(0, "it is for another device");
    Ok(())
}

fn an_ablation_starts_from_the_naive_kernels() -> Outcome {
    let fixed = "--knob keccak_unroll=1,padding=0,shuffles=0,xmss.stretch=1,wots.spread=0";
    let steps = with_adapter()?.run(&format!("bench {SMALL} {fixed} --ablate --json")).succeeds().json();
    let methods: Vec<_> = steps.iter().map(|step| step["method"].as_str().unwrap()).collect();
    assert_eq!(
        [methods[0], methods[1], methods[methods.len() - 1]],
        ["naive", "several trees to a block", "default"]
    );
    let [naive, next] = [0, 1].map(|step| steps[step]["per_second"].as_f64().unwrap());
    assert!((steps[1]["worth"].as_f64().unwrap() - (next / naive - 1.0)).abs() < 1e-9);
    Ok(())
}

#[cfg(unix)]
fn ctrl_c_keeps_the_best_so_far() -> Outcome {
    let sandbox = with_adapter()?;
    let mut command = Command::new(BINARY);
    command
        .env("HASHGROVE_HOME", sandbox.path(".home"))
        .args(format!("tune {SMALL} --budget 900 --json").split(' '));
    let mut tuner = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(tuner.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains("\"measured\"")).unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", tuner.id())]).status().unwrap().success()
    );

    assert!(lines.last().unwrap().contains("\"end\":\"interrupted\""));
    assert!(tuner.wait().unwrap().success());
    sandbox.run("profiles list").exits(0, "slh-dsa-shake-128f");
    Ok(())
}

fn a_point_is_timed_applied_and_undone() -> Outcome {
    let sandbox = with_adapter()?;
    let in_use = || {
        sandbox.run(&format!("tune {SMALL} --dry-run --json")).succeeds().json()[0]["space"]["present"]["streams"].clone()
    };
    let at = |rest: &str| sandbox.run(&format!("tune {SMALL} --at {rest}"));
    at("streams=2").exits(0, "streams=2: ").exits(0, "a second ±");
    sandbox.run("profiles undo").exits(2, "no profile to take back");

    at("streams=2 --apply").exits(0, "saved as");
    at("streams=1 --apply").exits(0, "saved as");
    at("xmss.stretch=1,xmss.trees=256 --apply").exits(2, "not applied, since it cannot run");
    assert_eq!(in_use(), 1);
    sandbox.run("profiles undo").exits(0, "as it was before");
    assert_eq!(in_use(), 2);
    sandbox.run("profiles undo slh-dsa-shake-128f").exits(0, "deleted");
    assert_eq!((in_use(), sandbox.path(".home/profiles").read_dir().unwrap().count()), (4.into(), 0));
    Ok(())
}

fn mistakes_are_named() -> Outcome {
    let sandbox = with_adapter()?;
    sandbox.run("tune").exits(2, "<SCHEME>");
    sandbox.run("tune slh-dsa-sha2-128f --backend cpu").exits(2, "the backend is cpu");
    sandbox.run("tune slh-dsa-sha2-128f --device wgpu:99").exits(3, "there is no wgpu:99");
    sandbox.run("tune slh-dsa-sha2-128f --budget NaN").exits(2, "a number of seconds");
    sandbox.run(&format!("tune {SMALL} --vary wots.ptx")).exits(2, "cannot vary here");
    sandbox.run(&format!("tune {SMALL} --plot missing/plot.svg")).exits(2, "cannot write");
    sandbox.run(&format!("tune {SMALL} --at xmss.trees=5")).exits(2, "takes one of");
    sandbox.run("tune ssz --apply").exits(2, "--at");
    sandbox.run("tune --replay hello").exits(2, "not a recording");
    sandbox.run("bench slh-dsa-sha2-128f --ablate --backend cpu").exits(2, "the backend is cpu");
    Ok(())
}
