//! Stateful keys through the commands and the jobs, with signers that race and are killed.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{random_bytes, seeded, trials};
use serde_json::{Value, json};

use crate::sandbox::{BINARY, Outcome, Ran, Sandbox, with};

pub fn tests() -> Vec<Trial> {
    trials![
        each_family_makes_a_key_signs_and_verifies,
        a_key_counts_down_and_is_then_exhausted,
        a_long_run_says_seldom_that_few_are_left,
        mistakes_are_named_and_use_no_index,
        jobs_take_indices_in_their_order,
        a_bad_job_fails_alone,
        public_keys_are_read_as_people_save_them,
        #[cfg(unix)]
        a_state_that_cannot_be_saved_releases_nothing,
        #[cfg(unix)]
        signers_that_race_and_are_killed_use_no_index_twice,
    ]
}

fn with_key(scheme: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("keygen {scheme} --out key")).exits(0, "never copy it to another machine");
    sandbox.write("hello", "hello\n");
    sandbox
}

fn signatures_left(sandbox: &Sandbox) -> Value {
    sandbox.run("key info key --json").succeeds().json()[0]["signatures_left"].clone()
}

fn each_family_makes_a_key_signs_and_verifies() -> Outcome {
    // RFC 9802: the algorithm's identifier without parameters, and then the raw key as a bit string.
    for (scheme, family, before_raw_key) in [
        ("lms-shake-m24-h5-w2", "lms", ""),
        ("hss-sha256-m32-h5-w2-h5-w1", "hss", "304e300d060b2a864886f70d0109100311033d00"),
        ("xmss-sha2-10-192", "xmss", "3043300a06082b06010505070622033500"),
        ("xmssmt-sha2-20-4-256", "xmssmt", "3053300a06082b06010505070623034500"),
    ] {
        let sandbox = with_key(scheme);
        assert_eq!(sandbox.run("sign --key key hello --json").succeeds().json()[0]["index"], 0);
        for name in [family, scheme] {
            sandbox.run(&format!("verify --key key.pub --scheme {name} hello")).exits(0, "hello: valid");
        }
        sandbox.run("verify --key key key.pub --sig hello.sig").exits(1, "does not match");
        if family == "lms" {
            sandbox.run("verify --key key.pub hello").exits(2, "name its scheme, perhaps lms");
            continue;
        }
        let raw = sandbox.run("key info key.pub --json").json()[0]["public_key"].as_str().unwrap().to_owned();
        assert_eq!(
            hex::encode(pem::parse(sandbox.read("key.pub")).unwrap().contents()),
            before_raw_key.to_owned() + &raw
        );
    }
    let sandbox = with_key("hss-sha256-m32-h5-w1 --raw-public-key");
    assert_eq!(sandbox.read("key.pub")[..12], [0, 0, 0, 1, 0, 0, 0, 5, 0, 0, 0, 1]);
    Ok(())
}

fn a_key_counts_down_and_is_then_exhausted() -> Outcome {
    let sandbox = with_key("lms-sha256-m24-h5-w2");
    (10..40).for_each(|number| sandbox.write(&format!("dist/{number}"), number.to_string()));
    sandbox.run("sign --key key dist").exits(0, "the key has 2 signatures left");
    sandbox.run("key info key").exits(0, "signatures left  1 of 32");
    sandbox.run("verify --key key dist").exits(0, "all 30 files are valid");

    let refusal = sandbox.run("sign --key key dist/10 hello --json").exits(2, "nothing was signed").json();
    assert_eq!(refusal[0]["error"]["kind"], "key_spent");
    assert_eq!(sandbox.run("sign --key key dist/10 --json").succeeds().json()[0]["index"], 31);
    sandbox.run("sign --key key hello").exits(2, "the key is exhausted");
    assert!(!sandbox.path("hello.sig").exists());
    Ok(())
}

fn a_long_run_says_seldom_that_few_are_left() -> Outcome {
    let (sandbox, scheme) = (with_key("lms-sha256-m24-h5-w1"), "lms-sha256-m24-h5-w1");
    // A job that writes a file ends its batch, so each signature is one of its own.
    let leaves =
        json!({"op": "expand", "scheme": "ggm-chacha20", "seed": "00".repeat(32), "depth": 0, "out": "leaf"});
    let jobs = format!("{}\n{leaves}\n", json!({"op": "sign", "key": "key", "message": ""})).repeat(32);
    let said = sandbox.pipe("batch -", jobs).succeeds().err;
    let told = said.lines().filter_map(|line| line.split("the key has ").nth(1));
    assert_eq!(Vec::from_iter(told), ["3 signatures left", "1 signature left", "0 signatures left"]);
    assert!(!sandbox.run(&format!("bench {scheme} --op sign --backend cpu")).succeeds().err.contains("left"));
    Ok(())
}

fn mistakes_are_named_and_use_no_index() -> Outcome {
    let sandbox = with_key("lms-sha256-m24-h5-w2");
    for (command, cause) in [
        ("sign --key key missing", "cannot read missing"),
        ("sign --key key hello --context demo", "takes no context"),
        ("sign --key key hello --prehash SHA2-256", "takes no pre-hash"),
        ("sign --key key hello --deterministic", "takes no --deterministic"),
        ("sign --key key.pub --scheme lms hello", "this is a public key"),
        ("sign --key key --scheme lms-sha256-m24-h5-w4 hello", "is for lms-sha256-m24-h5-w2, not"),
        ("verify --key key.pub --scheme hss hello", "this is a bare LMS key"),
        ("keygen lms --out other", "as in lms-sha256-m32-h10-w8"),
        ("keygen hss-sha256-m32-h5 --out other", "for each of 1 to 8 levels"),
        ("keygen lms-sha256-m24-h25-w8 --out -", "cannot be printed"),
        ("keygen lms-sha256-m24-h25-w8 --out other --seed 00", "the seed is 1 bytes, and"),
        ("keygen slh-dsa-sha2-128f --out other --raw-public-key", "takes no --raw-public-key"),
        // These would take hours if they were refused only at the end.
        ("keygen lms-sha256-m24-h25-w8 --out key", "replaces no file"),
        ("keygen lms-sha256-m24-h25-w8 --out nowhere/key", "cannot write nowhere/key"),
    ] {
        sandbox.run(command).exits(2, cause);
    }
    sandbox.pipe("sign --key - hello", sandbox.read("key")).exits(2, "only from its own file");
    assert_eq!(signatures_left(&sandbox), 32);

    for target in ["key", "key.pub"] {
        sandbox.run(&format!("sign --key key hello --out {target}")).exits(2, "no output replaces one");
    }
    sandbox.run("sign --key key hello").succeeds();
    Ok(())
}

fn jobs_take_indices_in_their_order() -> Outcome {
    let sandbox = Sandbox::new();
    let sign = |key: &str, text: &str| json!({"op": "sign", "key": key, "message": {"text": text}});
    let keygen = |out: &str| json!({"op": "keygen", "scheme": "hss-sha256-m24-h5-w2", "out": out});
    let results = sandbox.jobs(&[
        keygen("a"),
        keygen("b"),
        sign("a", "0"),
        sign("b", "0"),
        sign("./a", "1"),
        with(sign("a", ""), json!({"message": {"file": "missing"}})),
        sign("a", "2"),
    ]);
    let indices = results[2..].iter().map(|result| result["index"].as_u64());
    assert_eq!(Vec::from_iter(indices), [Some(0), Some(0), Some(1), None, Some(2)]);

    let verify = |text: &str| {
        json!({
            "op": "verify", "scheme": "HSS", "public_key": results[0]["public_key"],
            "message": {"text": text}, "signature": results[6]["signature"],
        })
    };
    let verdicts = sandbox.jobs(&[verify("2"), verify("1")]);
    assert_eq!([&verdicts[0]["valid"], &verdicts[1]["valid"]], [true, false]);

    let to_the_end = sandbox.jobs(&vec![sign("a", ""); 30]);
    assert_eq!(
        [&to_the_end[28]["index"], &to_the_end[29]["error"]["kind"]],
        [&json!(31), &json!("key_spent")]
    );
    Ok(())
}

fn a_bad_job_fails_alone() -> Outcome {
    let sandbox = with_key("hss-sha256-m24-h5-w2-h5-w2");
    let sign = json!({"op": "sign", "key": "key", "message": "00"});
    sandbox.each_fails_alone(
        &sign,
        &[
            (json!({"context": ""}), "takes no `context`"),
            (json!({"internal": true}), "takes no `internal`"),
            (json!({"deterministic": true}), "takes no `deterministic`"),
            (json!({"randomness": "00"}), "takes no `randomness`"),
            (json!({"scheme": "hss-sha256-m24-h5-w2-h5-w1"}), "the key is for"),
            (json!({"key": null, "scheme": "hss", "private_key": "00"}), "only from its file"),
        ],
    );
    let raw = sandbox.run("key info key --json").json()[0]["public_key"].clone();
    sandbox.each_fails_alone(
        &json!({"op": "verify", "scheme": "hss", "public_key": raw, "message": "00", "signature": "00"}),
        &[
            (json!({"scheme": "lms"}), "this is an HSS key"),
            (json!({"scheme": "hss-sha256-m24-h5-w2"}), "is for hss-sha256-m24-h5-w2-… (2 levels), not"),
            (json!({"scheme": "xmss"}), "no public key of xmss"),
            (json!({"prehash": "SHA2-256"}), "takes no `prehash`"),
        ],
    );
    let unsaved = &sandbox.jobs(&[json!({"op": "keygen", "scheme": "xmss-sha2-10-256"})])[0];
    assert!(unsaved["error"]["message"].as_str().unwrap().contains("needs `out`"));
    Ok(())
}

fn public_keys_are_read_as_people_save_them() -> Outcome {
    let sandbox = with_key("hss-sha256-m24-h5-w2");
    sandbox.run("sign --key key hello").succeeds();
    let text = sandbox.text("key.pub");
    let from_windows = format!("\u{feff}The boot key:\r\n{}", text.replace('\n', "\r\n"));
    for contents in [from_windows.as_bytes(), pem::parse(&text).unwrap().contents()] {
        sandbox.pipe("verify --key - hello", contents).exits(0, "hello: valid");
    }
    Ok(())
}

/// A limit on the size of files fails a write as a full disk does, even for root.
#[cfg(unix)]
fn a_state_that_cannot_be_saved_releases_nothing() -> Outcome {
    let sandbox = with_key("lms-sha256-m24-h5-w2");
    // In blocks of 512 bytes: before the first copy of the state, and before the second.
    for blocks in [8, 16] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" sign --key key hello --out -");
        let ran = Ran::of(sandbox.command("sh", "-c").args([&script, BINARY]));
        assert_eq!(ran.exits(2, "signs nothing unless its state can be saved").bytes, b"");
    }
    assert_eq!(sandbox.run("sign --key key hello --json").succeeds().json()[0]["index"], 1);
    Ok(())
}

#[cfg(unix)]
fn signers_that_race_and_are_killed_use_no_index_twice() -> Outcome {
    const KILLS_EACH: usize = 67;
    let sandbox = &with_key("hss-sha256-m24-h10-w1-h5-w1-h5-w2");
    std::os::unix::fs::symlink("key", sandbox.path("symbolic")).unwrap();
    fs::hard_link(sandbox.path("key"), sandbox.path("hard")).unwrap();

    let signer = |name, seed| {
        let delays = random_bytes(&mut seeded(seed), KILLS_EACH);
        Vec::from_iter(delays.into_iter().flat_map(|delay| sign_until_killed(sandbox, name, delay)))
    };
    let released = thread::scope(|scope| {
        let threads = [("key", 1), ("symbolic", 2), ("hard", 3)]
            .map(|(name, seed)| scope.spawn(move || signer(name, seed)));
        threads.map(|thread| thread.join().unwrap()).concat()
    });
    let indices: HashSet<_> = released.iter().map(|result| result["index"].as_u64().unwrap()).collect();
    assert_eq!(indices.len(), released.len());
    // The signatures themselves say so too: each starts with its leaves, and all sign one message.
    let signatures: HashSet<_> =
        released.iter().map(|result| result["signature"].as_str().unwrap()).collect();
    assert_eq!(signatures.len(), released.len());

    let next = sandbox.run("sign --key hard hello --json").succeeds().json()[0]["index"].as_u64();
    assert!(next > indices.into_iter().max());
    sandbox.run("verify --key key.pub hello").exits(0, "hello: valid");
    Ok(())
}

/// The results that a signer got out. It is killed in the midst of its work, up to 25 ms after its first.
#[cfg(unix)]
pub fn sign_until_killed(sandbox: &Sandbox, key: &str, delay: u8) -> Vec<Value> {
    let mut command = Command::new(BINARY);
    command.args(["batch", "-", "--backend", "cpu", "--threads", "1"]).current_dir(sandbox.path(""));
    command.env("HASHGROVE_HOME", sandbox.path(".home"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut jobs, mut results) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    // One job at a time, so that it is always on its way to another write.
    let job = format!("{}\n", json!({"op": "sign", "key": key, "message": "00"}));
    let mut converse = move || {
        let mut line = String::new();
        jobs.write_all(job.as_bytes()).and_then(|()| results.read_line(&mut line)).ok()?;
        line.ends_with('\n').then(|| serde_json::from_str::<Value>(&line).unwrap())
    };
    let first = converse().unwrap();
    let rest = thread::spawn(move || Vec::from_iter(std::iter::from_fn(converse)));
    thread::sleep(Duration::from_micros(100 * u64::from(delay)));
    child.kill().and_then(|()| child.wait()).unwrap();
    [vec![first], rest.join().unwrap()].concat()
}
