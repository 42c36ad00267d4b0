//! Keys and seeds are never printed by mistake, and are not left in freed memory.

use assert_cmd::Command;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;

use crate::sandbox::{BINARY, Outcome, Ran, Sandbox, lines};

pub fn tests() -> Vec<Trial> {
    trials![
        a_secret_in_place_of_its_path_is_not_shown,
        no_secret_is_left_in_freed_memory,
        a_key_that_others_can_read_draws_a_warning
    ]
}

/// Printable, so that its raw bytes can be searched for too. Its second 16 bytes are secret in every scheme.
const SEED: &str = "Zq7#kW2!xV9$mR4&Lp3@tY8%nB5^cD1*public-seed-here";

/// With `key` from that seed, `hello`, and the seed in hex in `seed`.
fn with_key() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("seed", format!("{}\n{}\n", hex::encode(&SEED[..24]), hex::encode(&SEED[24..])));
    sandbox.write("hello", "hello\n");
    sandbox.run("keygen slh-dsa-sha2-128f --out key --seed-file seed").succeeds();
    sandbox
}

/// Some of the secret: raw, in hex, and as the key's PEM has it.
fn traces(sandbox: &Sandbox) -> [String; 3] {
    [
        SEED[16..32].into(),
        hex::encode(&SEED[16..24]),
        sandbox.text("key").lines().nth(1).unwrap()[48..64].into(),
    ]
}

fn raw_key(sandbox: &Sandbox) -> String {
    let public = sandbox.run("key info key --json").json()[0]["public_key"].as_str().unwrap().to_owned();
    hex::encode(&SEED[..32]) + &public
}

fn a_secret_in_place_of_its_path_is_not_shown() -> Outcome {
    let sandbox = with_key();
    let (pem, traces) = (sandbox.text("key"), traces(&sandbox));
    let base64: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    let is_discreet = |ran: Ran| {
        let ran = ran.exits(2, "not shown");
        assert!(
            !traces.iter().any(|trace| ran.err.contains(trace) || ran.out.contains(trace)),
            "{}{}",
            ran.out,
            ran.err
        );
    };
    let with =
        |arguments: &str, last: &str| Ran::of(Command::arg(&mut sandbox.command(BINARY, arguments), last));
    for secret in [&pem, &base64, &raw_key(&sandbox)] {
        is_discreet(with("sign hello --json --key", secret));
        is_discreet(with("verify hello", &format!("--key={secret}")));
        is_discreet(with("key info --", secret));
        is_discreet(with("key skip --count 1", secret));
        is_discreet(sandbox.pipe("batch -", lines(&[json!({"op": "sign", "key": secret, "message": ""})])));
    }
    let seed = hex::encode(&SEED[..32]);
    is_discreet(with("ggm puncture ggm-chacha20 --depth 1 --index 0 --seed-file", &seed));
    is_discreet(sandbox.pipe(
        "batch -",
        lines(&[json!({"op": "expand", "scheme": "ggm-chacha20", "depth": 1, "seed": {"file": seed}})]),
    ));
    is_discreet(with("sign --key key --", &pem));

    for path in ["keys/Release-2026.key", &"ab".repeat(32)] {
        with("key info", path).exits(2, &format!("cannot read {path}"));
    }
    Ok(())
}

fn no_secret_is_left_in_freed_memory() -> Outcome {
    let sandbox = with_key();
    let preload = sandbox.preload(include_str!("mock_free.cpp"))?;
    let (scheme, seed, tree_seed) = ("slh-dsa-sha2-128f", hex::encode(SEED), hex::encode(&SEED[..32]));
    sandbox.write("tree-seed", &tree_seed);
    sandbox.write(
        "windows",
        Vec::from_iter(format!("\u{feff}{}", sandbox.text("key")).encode_utf16().flat_map(u16::to_le_bytes)),
    );
    let jobs = [
        json!({"op": "keygen", "scheme": scheme, "seed": seed}),
        json!({"op": "prove", "scheme": "ssz", "leaves": [], "height": 64, "at": [0, 1]}),
        json!({"op": "root", "scheme": "x".repeat(250)}),
        json!({"op": "sign", "scheme": scheme, "private_key": raw_key(&sandbox), "message": "00".repeat(600_000)}),
        json!({"op": "sign", "key": "key", "message": ""}),
        json!({"op": "expand", "scheme": "ggm-chacha20", "seed": tree_seed, "depth": 0}),
    ];
    sandbox.write("jobs", lines(&jobs));
    let leaks = |script: &str, secrets: &str| {
        let ran = sandbox
            .shell(&format!("hashgrove() {{ {preload} MOCK_SECRETS='{secrets}' \"$0\" \"$@\"; }}; {script}"));
        assert!(!ran.out.is_empty() || ran.err.contains("ran 6 jobs"), "{script}: {}", ran.err);
        ran.err.contains("left in freed memory")
    };
    assert!(leaks("hashgrove key info key", "signatures left"), "the mock sees what is not wiped");

    let copath =
        sandbox.run("ggm puncture ggm-chacha20 --seed-file tree-seed --depth 9 --index 0").succeeds().out;
    sandbox.write("copath", &copath);
    let secrets = format!("{},{}", traces(&sandbox).join(","), &copath[..24]);
    for script in [
        "hashgrove keygen slh-dsa-sha2-128f --seed-file seed --out new",
        "hashgrove keygen slh-dsa-sha2-128f --seed-file - --out - <seed",
        "hashgrove keygen slh-dsa-sha2-128f --seed-file seed --out - --json",
        "hashgrove keygen hss-sha256-m32-h5-w1 --seed-file seed --out hss && hashgrove sign -k hss hello -o s",
        "hashgrove key split hss --count 3 --out part",
        "hashgrove sign --key key hello",
        "cat windows | hashgrove sign --key - hello",
        "hashgrove ggm puncture ggm-chacha20 --seed-file tree-seed --depth 9 --index 0 --json",
        "hashgrove ggm puncture ggm-chacha20 --seed-file tree-seed --depth 9 --index 0",
        "hashgrove ggm expand ggm-chacha20 --copath-file copath --depth 9 --punctured 0 --out leaves",
        "cat jobs | hashgrove batch -",
        "hashgrove batch jobs --out results; hashgrove batch jobs --out results --resume; hashgrove batch jobs --out results",
    ] {
        assert!(!leaks(script, &secrets), "{script}");
    }
    Ok(())
}

fn a_key_that_others_can_read_draws_a_warning() -> Outcome {
    const WARNING: &str = "other users can read the private key key";
    let sandbox = with_key();
    assert!(!sandbox.run("sign --key key hello").succeeds().err.contains("other users"));
    sandbox.shell("chmod 640 key; chmod 644 key.pub; hashgrove sign -k key hello").exits(0, WARNING);
    assert!(!sandbox.run("verify --key key.pub hello").succeeds().err.contains("other users"));
    let jobs = lines(&[json!({"op": "sign", "key": "key", "message": ""})]).repeat(3);
    assert_eq!(sandbox.pipe("batch -", jobs).succeeds().err.matches(WARNING).count(), 1);
    Ok(())
}
