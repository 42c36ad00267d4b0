//! Help, `list`, `bench` and completions.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::sandbox::{Outcome, Sandbox};

pub fn tests() -> Vec<Trial> {
    trials![
        every_help_has_examples,
        list_has_every_scheme,
        completions_know_the_schemes,
        bench_reports_each_operation
    ]
}

fn every_help_has_examples() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.run("").exits(0, "Usage: hashgrove");
    for command in [
        "",
        "keygen",
        "sign",
        "verify",
        "key info",
        "batch",
        "bench",
        "tune",
        "profiles list",
        "profiles clear",
        "list",
        "doctor",
        "completions",
    ] {
        sandbox.run(&format!("{command} --help")).exits(0, "Examples:");
    }
    sandbox.run("sing").exits(2, "sign");
    Ok(())
}

fn list_has_every_scheme() -> Outcome {
    let sandbox = Sandbox::new();
    let schemes = sandbox.run("list --json").succeeds().json();
    assert_eq!(schemes.len(), 18);
    assert_eq!(
        (&schemes[1]["scheme"], &schemes[1]["signature_bytes"]),
        (&"slh-dsa-sha2-128f".into(), &17_088.into())
    );
    assert_eq!(sandbox.run("list").out.matches("(superseded)").count(), 6);
    sandbox.run("list --knobs").exits(0, "fors.stretch");
    Ok(())
}

fn completions_know_the_schemes() -> Outcome {
    for shell in ["bash", "zsh"] {
        Sandbox::new().run(&format!("completions {shell}")).exits(0, "slh-dsa-shake-192f");
    }
    Ok(())
}

fn bench_reports_each_operation() -> Outcome {
    let sandbox = Sandbox::new();
    let operations = ["keygen", "sign", "sign-one-key", "verify", "fors"];
    let command =
        format!("bench slh-dsa-sha2-128f --backend cpu --size 2 --json --op {}", operations.join(","));
    let lines = sandbox.run(&command).succeeds().json();
    assert_eq!(lines.iter().map(|line| &line["op"]).collect::<Vec<_>>(), operations);
    for line in lines {
        assert!(line["backend"] == "cpu" && line["size"] == 2 && line["device"].is_string(), "{line}");
        for rate in ["per_second", "resident_per_second", "ceiling_per_second"] {
            assert!(line[rate].as_f64().unwrap() > 0.0, "{line}");
        }
    }
    sandbox.run("bench --backend cpu --op primitive").exits(0, "keccak-f1600");
    sandbox.run("bench --backend cpu --size 0").exits(2, "not 0");
    sandbox.run("bench --backend cpu --size 99999999999").exits(2, "16 GiB");
    sandbox.run("bench --knob fors.stretch=3").exits(2, "fors.stretch takes one of");
    Ok(())
}
