//! Help, `list`, `bench` and completions.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;

use crate::sandbox::{Outcome, Sandbox};

pub fn tests() -> Vec<Trial> {
    trials![
        every_help_has_examples,
        #[cfg(target_os = "linux")]
        without_a_display_it_points_to_the_commands,
        list_has_every_scheme,
        completions_know_the_schemes,
        bench_reports_each_operation
    ]
}

fn every_help_has_examples() -> Outcome {
    let sandbox = Sandbox::new();
    for command in [
        "",
        "gui",
        "keygen",
        "sign",
        "verify",
        "key info",
        "tree root",
        "tree prove",
        "tree verify",
        "ggm expand",
        "ggm puncture",
        "batch",
        "worker",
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

#[cfg(target_os = "linux")]
fn without_a_display_it_points_to_the_commands() -> Outcome {
    use crate::sandbox::{BINARY, Ran};
    let (status, cause) =
        if cfg!(feature = "gui") { (3, "no display") } else { (2, "without the `gui` feature") };
    for (arguments, display) in [("", ""), ("gui -", "/no/such/display")] {
        let sandbox = Sandbox::new();
        let ran = Ran::of(sandbox.command(BINARY, arguments).env_clear().env("DISPLAY", display));
        ran.exits(status, cause).exits(status, "`hashgrove bench`, `tune` and `batch`");
    }
    Ok(())
}

fn list_has_every_scheme() -> Outcome {
    let sandbox = Sandbox::new();
    let schemes = sandbox.run("list --json").succeeds().json();
    // Stateless, and drafts; LMS, one example of HSS, XMSS and XMSS^MT; Merkle trees, BLAKE3 and GGM trees.
    assert_eq!(schemes.len(), (18 + 6) + (80 + 1 + 21 + 56) + (14 + 1 + 3));
    assert_eq!(
        (&schemes[1]["scheme"], &schemes[1]["signature_bytes"]),
        (&"slh-dsa-sha2-128f".into(), &17_088.into())
    );
    assert_eq!(sandbox.run("list").out.matches("(superseded)").count(), 6);
    assert_eq!(sandbox.run("list").out.matches("(insecure)").count(), 2);
    sandbox.run("list --knobs").exits(0, "tree.block_levels  the levels");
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
    let swept =
        sandbox.run("bench slh-dsa-sha2-128f --backend cpu --op verify --size 5 --sweep --json").json();
    assert_eq!(Vec::from_iter(swept.iter().map(|line| &line["size"])), [1, 4, 5]);
    sandbox.run("bench --backend cpu --op primitive").exits(0, "keccak-f1600");
    sandbox.run("bench --backend cpu --size 0").exits(2, "not 0");
    sandbox.run("bench --backend cpu --size 99999999999").exits(2, "16 GiB");
    sandbox.run("bench --knob fors.stretch=3").exits(2, "fors.stretch takes one of");
    Ok(())
}
