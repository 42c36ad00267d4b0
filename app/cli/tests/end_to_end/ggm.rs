//! `ggm expand`, `ggm puncture` and their jobs.

use std::io::Read;
use std::process::{Command, Stdio};

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;

use crate::sandbox::{BINARY, Outcome, Sandbox, with};

const SEED: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
/// Leaf 6 of `ggm-chacha20` at depth 3.
const LEAF: &str = "1777d2a010ad51d5c69317ae2a50238cd26108686b79776d8d7b301ce831cce7";

pub fn tests() -> Vec<Trial> {
    trials![
        a_copath_gives_every_leaf_but_one,
        a_mistake_is_named_and_writes_nothing,
        a_closed_pipe_ends_an_endless_tree_quietly,
        jobs_expand_and_puncture,
        a_bad_ggm_job_fails_alone,
    ]
}

fn a_copath_gives_every_leaf_but_one() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("seed", format!("\u{feff}0x{}\r\n", SEED.to_uppercase()));
    sandbox.run("ggm expand ggm-chacha20 --seed-file seed --depth 3 --out all").exits(0, "all: 8 seeds");
    let mut leaves = sandbox.read("all");
    assert_eq!(hex::encode(&leaves[6 * 32..7 * 32]), LEAF);
    let one =
        sandbox.run(&format!("ggm expand GGM_ChaCha20 --seed {SEED} --depth 3 --start 6 --count 1 --out -"));
    assert_eq!(hex::encode(one.succeeds().bytes), LEAF);
    let nodes = sandbox.run("ggm expand ggm-chacha20 --seed-file seed --depth 3 --all-nodes --out -").bytes;
    assert_eq!((hex::encode(&nodes[..32]), &nodes[7 * 32..]), (SEED.into(), &leaves[..]));

    let puncture = "ggm puncture ggm-chacha20 --seed-file seed --depth 3 --index 7";
    sandbox.run(&format!("{puncture} --out copath")).exits(0, "copath: 3 seeds");
    assert_eq!(sandbox.run(puncture).out, sandbox.text("copath"));
    assert_eq!(sandbox.run(&format!("{puncture} --json")).json()[0]["copath"][2], LEAF);
    leaves[7 * 32..].fill(0);
    let saved_on_windows = format!("\u{feff}{}\r\n", sandbox.text("copath").replace('\n', "\r\n"));
    let others = sandbox
        .pipe("ggm expand ggm-chacha20 --copath-file - --punctured 7 --depth 3 --out -", saved_on_windows);
    assert_eq!(others.succeeds().bytes, leaves);
    #[cfg(unix)]
    for file in ["all", "copath"] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(sandbox.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    Ok(())
}

fn a_mistake_is_named_and_writes_nothing() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("seed", SEED);
    sandbox.write("copath", format!("{SEED}\n{SEED}00\n"));
    for (arguments, cause) in [
        ("--seed 0011 --depth 3 --out x", "the seed is 2 bytes, and a seed of ggm-chacha20 is 32"),
        ("--seed secretzz --depth 3 --out x", "not hex"),
        ("--depth 3 --out x", "--seed"),
        ("--seed-file seed --depth 65 --out x", "at most 64"),
        ("--seed-file seed --depth 3 --start 7 --count 2 --out x", "leaves 7 to 8 end outside"),
        ("--seed-file seed --depth 64 --out x", "it needs 590295810358705651712 bytes, and its disk has"),
        ("--seed-file seed --depth 3 --out seed", "no output replaces"),
        ("--seed-file seed --depth 3 --out key", "it holds a key"),
        ("--seed-file seed --depth 3 --out - --json", "raw bytes"),
        ("--seed-file seed --punctured 1 --depth 3 --out x", "--punctured"),
        ("--copath-file seed --depth 1 --out x", "--punctured"),
        (
            "--copath-file seed --punctured 1 --depth 3 --out x",
            "the co-path is 1 seed, and at depth 3 it is 3 seeds",
        ),
        ("--copath-file copath --punctured 1 --depth 2 --out x", "seed 2 of the co-path is 33 bytes"),
    ] {
        let ran = sandbox.run(&format!("ggm expand ggm-chacha20 {arguments}")).exits(2, cause);
        assert!(!ran.err.contains("secretzz") && !ran.err.contains(SEED), "{}", ran.err);
    }
    sandbox
        .run("ggm puncture ggm-chacha20 --seed-file seed --depth 3 --index 8")
        .exits(2, "leaf 8 is outside");
    sandbox.run("ggm expand ssz --seed-file seed --depth 3 --out x").exits(2, "not a GGM tree");
    let names =
        sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name == "x" || name.starts_with(".hashgrove")).count(), 0);
    assert_eq!(sandbox.text("seed"), SEED);
    Ok(())
}

fn a_closed_pipe_ends_an_endless_tree_quietly() -> Outcome {
    let arguments = format!("ggm expand ggm-chacha20 --seed {SEED} --depth 64 --out - --backend cpu");
    let mut child = Command::new(BINARY)
        .args(arguments.split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut first = [0; 32];
    child.stdout.take().unwrap().read_exact(&mut first).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &[][..]));
    assert_eq!(Sandbox::new().run(&format!("{arguments} --count 1")).bytes, first);
    Ok(())
}

fn jobs_expand_and_puncture() -> Outcome {
    let (sandbox, tree) = (Sandbox::new(), json!({"scheme": "ggm-chacha20", "depth": 3}));
    let job = |op, more| with(with(tree.clone(), json!({"op": op})), more);
    let results = sandbox.jobs(&[
        job("expand", json!({"seed": SEED, "start": "6", "count": 1})),
        job("puncture", json!({"seed": SEED, "index": 7})),
        job("expand", json!({"seed": SEED, "start": 6, "count": 1, "out": "leaf"})),
        job("expand", json!({"seed": {"file": "leaf"}, "depth": 0, "all_nodes": true})),
    ]);
    assert_eq!([&results[0]["leaves"], &results[1]["copath"][2], &results[3]["leaves"]], [LEAF; 3]);
    assert_eq!(results[2], json!({"ok": true}));
    let others =
        sandbox.jobs(&[job("expand", json!({"copath": results[1]["copath"], "punctured": 7, "start": 6}))]);
    assert_eq!(others[0]["leaves"], format!("{LEAF}{}", "00".repeat(32)));
    Ok(())
}

fn a_bad_ggm_job_fails_alone() -> Outcome {
    let good = json!({"op": "expand", "scheme": "ggm-chacha20", "depth": 1, "seed": SEED});
    Sandbox::new().each_fails_alone(
        &good,
        &[
            (json!({"depth": 21}), "at most 32 MiB; name a file in `out`"),
            (json!({"depth": 64}), "name a file in `out`"),
            (json!({"depth": 64, "out": "x"}), "its disk has"),
            (json!({"depth": -1}), "`depth`"),
            (json!({"seed": "00"}), "the seed is 1 byte"),
            (json!({"punctured": 0}), "give either"),
            (json!({"seed": null, "copath": [SEED]}), "give either"),
            (json!({"seed": null, "copath": ["00"], "punctured": 0}), "seed 1 of the co-path"),
            (json!({"start": 2}), "leaf 2 is outside"),
            (json!({"op": "puncture"}), "`index` is missing"),
            (json!({"index": 0}), "unknown field"),
        ],
    );
    Ok(())
}
