//! The rule for outputs: no command loses a file, spends an index in vain, or leaves anything behind.

use std::fs;
use std::os::unix::fs::symlink;

use hashgrove_tests::trial::{Missing, Trial, trial};
use hashgrove_tests::trials;
use serde_json::{Value, json};

use crate::running::{Running, wait_until};
use crate::sandbox::{BINARY, Outcome, Sandbox, lines, with};

/// A name, a script that must exit 2, what it says, and the file that must stay as it was.
const REFUSALS: &[(&str, &str, &str, &str)] = &[
    (
        "a_linked_signature",
        "mkdir d; echo >d/x; ln -s ../hello d/x.sig; hashgrove sign -k key d",
        "is a link",
        "hello",
    ),
    ("a_link_by_force", "echo >x; ln -s hello x.sig; hashgrove sign -k key x --force", "is a link", "hello"),
    ("another_tools_signature", "hashgrove sign -k key gpg", "--force", "gpg.sig"),
    (
        "a_linked_folder_of_signatures",
        "mkdir -p d/sub s; echo >d/sub/x; ln -s .. s/sub; hashgrove sign -k key d --out-dir s",
        "is a link",
        "hello",
    ),
    (
        "a_foreign_manifest",
        "mkdir d; echo >d/x; ln hello d/hashgrove.manifest; hashgrove sign -k key d",
        "not hashgrove's",
        "hello",
    ),
    ("a_jobs_message", "hashgrove batch sign-hello --out hello", "line 1 reads it", "hello"),
    ("a_piped_jobs_message", "cat sign-hello | hashgrove batch - --out hello", "line 1 reads it", "hello"),
    ("a_jobs_message_by_a_link", "ln -s hello r; hashgrove batch sign-hello --out r", "reads it", "hello"),
    ("results_with_a_key", "hashgrove batch sign-hello --out keyed", "holds a private key", "keyed"),
    (
        "the_jobs_on_standard_input",
        "hashgrove batch - --out sign-hello <sign-hello",
        "standard input",
        "sign-hello",
    ),
    (
        "the_jobs_by_appending",
        "ulimit -f 999; hashgrove batch sign-hello >>sign-hello",
        "added to the jobs",
        "sign-hello",
    ),
    (
        "a_linked_journal",
        ": >empty; ln -s empty r.resume; hashgrove batch sign-hello --out r",
        "is a link",
        "hello",
    ),
    ("a_message_on_standard_input", "hashgrove sign -k key - --out hello <hello", "standard input", "hello"),
    (
        "leaves_on_standard_input",
        "hashgrove tree prove rfc6962 - --format lines --at 0 -o hello <hello",
        "standard input",
        "hello",
    ),
    (
        "a_seed_on_standard_input",
        "hashgrove ggm expand ggm-chacha20 --seed-file - --depth 3 -o seed <seed",
        "seed",
        "seed",
    ),
    ("a_seed_file", "hashgrove sign -k key hello --out seed", "may be a seed", "seed"),
    ("a_fifo_as_a_signature", "mkfifo hello.sig; hashgrove sign -k key hello", "not a regular file", "hello"),
    (
        "a_fifo_read_as_a_signature",
        "mkdir d; echo >d/x; hashgrove sign -k key d; rm d/x.sig; mkfifo d/x.sig; hashgrove verify -k key d",
        "not a regular file",
        "hello",
    ),
];

pub fn tests() -> Vec<Trial> {
    let refusals = REFUSALS.iter().map(|&(name, script, said, kept)| {
        trial(format!("no_output_harms::{name}"), move || is_refused(script, said, kept))
    });
    let signals = ["INT", "TERM", "HUP"].into_iter().flat_map(|signal| {
        ["usual", "plain"].map(|kind| {
            trial(format!("a_signal_leaves_no_leaves::{signal}::{kind}"), move || {
                a_signal_leaves_no_leaves(signal, kind)
            })
        })
    });
    let others = trials![
        a_changed_file_is_signed_again_and_force_replaces_a_foreign_signature,
        an_expand_job_replaces_nothing_that_the_run_needs,
        a_resumed_run_remembers_what_earlier_jobs_read,
        standard_output_by_name_is_appended_to,
        a_stateful_key_spends_nothing_on_a_run_that_must_fail,
        a_stateful_keys_cache_harms_no_other_file,
        a_key_is_made_without_links_or_exclusive_renames,
        a_key_that_may_not_be_on_the_disk_is_an_error,
    ];
    refusals.chain(signals).chain(others).collect()
}

fn seed() -> String {
    "ab".repeat(32)
}

fn is_refused(script: &str, said: &str, kept: &str) -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("gpg", "a release");
    sandbox.write("gpg.sig", "-----BEGIN PGP SIGNATURE-----\n");
    sandbox.write("seed", seed());
    sandbox.write("sign-hello", lines(&[json!({"op": "sign", "key": "key", "message": {"file": "hello"}})]));
    sandbox
        .pipe("batch - --out keyed", lines(&[json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f"})]))
        .succeeds();
    let before = sandbox.read(kept);
    sandbox.shell(script).exits(2, said);
    assert_eq!(sandbox.read(kept), before);
    assert!(!sandbox.path("hello.resume").exists());
    Ok(())
}

fn a_changed_file_is_signed_again_and_force_replaces_a_foreign_signature() -> Outcome {
    let sandbox = Sandbox::with_key();
    // As long as an Ed25519 signature, and as a raw private key.
    sandbox.write("hello.sig", [0xfe; 64]);
    sandbox.run("sign --key key hello --force").succeeds();
    sandbox.write("hello", "changed");
    sandbox.run("sign --key key hello").succeeds();
    sandbox.run("verify --key key.pub hello").succeeds();

    sandbox.write("hello.sig", sandbox.read("key"));
    sandbox.run("sign --key key hello --force").exits(2, "it holds a key");
    Ok(())
}

fn expand(out: &str) -> Value {
    json!({"op": "expand", "scheme": "ggm-chacha20", "seed": seed(), "depth": 3, "out": out})
}

fn root_of(file: &str) -> Value {
    json!({"op": "root", "scheme": "rfc6962", "leaves": [{"file": file}]})
}

fn results(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.text("results").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn an_expand_job_replaces_nothing_that_the_run_needs() -> Outcome {
    let sandbox = Sandbox::with_key();
    let raw_seed = "a raw seed of thirty-two letters";
    sandbox.write("seed", raw_seed);
    let jobs = [
        (with(expand("seed"), json!({"seed": {"file": "seed"}})), false),
        (expand("results"), false),
        (expand("results.resume"), false),
        (expand("jobs"), false),
        (root_of("results"), false),
        (root_of("hello"), true),
        (expand("./hello"), false),
        // What the run itself wrote may be read, and then written again.
        (expand("leaves"), true),
        (root_of("leaves"), true),
        (expand("leaves"), true),
    ];
    let (jobs, expected): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
    sandbox.write("jobs", lines(&jobs));
    sandbox.run("batch jobs --out results").exits(2, "6 of 10 jobs failed");
    assert_eq!(Vec::from_iter(results(&sandbox).iter().map(|result| result["ok"] == true)), expected);
    assert_eq!(
        [sandbox.text("seed"), sandbox.text("hello"), sandbox.text("jobs")],
        [raw_seed, "hello\n", &lines(&jobs)]
    );

    assert_eq!(sandbox.jobs(&[expand("/dev/stdout")])[0]["ok"], false);
    Ok(())
}

fn a_resumed_run_remembers_what_earlier_jobs_read() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("jobs", lines(&[root_of("hello"), expand("hello")]));
    sandbox.run("batch jobs --out results").exits(2, "has read it");
    let whole = sandbox.text("results");
    sandbox.write("results", whole.split_inclusive('\n').next().unwrap());
    sandbox.run("batch jobs --out results --resume").exits(2, "has read it");
    assert_eq!([sandbox.text("results"), sandbox.text("hello")], [&whole, "hello\n"]);
    Ok(())
}

fn standard_output_by_name_is_appended_to() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("jobs", lines(&[root_of("hello")]));
    let seeded = format!("ggm-chacha20 --seed {} --depth 3", seed());
    for command in [
        "sign --key key hello --deterministic",
        "batch jobs",
        "tree prove rfc6962 hello --format lines --at 0",
        &format!("ggm expand {seeded}"),
        &format!("ggm puncture {seeded} --index 1"),
    ] {
        let expected =
            [b"earlier\n", &sandbox.run(&format!("{command} --out -")).succeeds().bytes[..]].concat();
        for redirection in ["/dev/stdout >>log", "/dev/fd/5 5>>log"] {
            sandbox.write("log", "earlier\n");
            sandbox.shell(&format!("hashgrove {command} --out {redirection}")).succeeds();
            assert!(sandbox.read("log") == expected, "{command} --out {redirection}");
            assert!(!sandbox.path("log.resume").exists());
        }
    }
    Ok(())
}

fn a_stateful_key_spends_nothing_on_a_run_that_must_fail() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.run("keygen lms-sha256-m24-h5-w2 --out keys/key").exits(2, "cannot write keys/key");
    sandbox.write("keys/notes", "");
    sandbox.run("keygen lms-sha256-m24-h5-w2 --out keys/key").succeeds();
    (0..32).for_each(|number| sandbox.write(&format!("many/{number}"), ""));
    ["few/a", "few/sub/b", "blocked/sub", "foreign/a", "foreign/b", "foreign/b.sig"]
        .iter()
        .for_each(|name| sandbox.write(name, name));
    for (arguments, cause) in [
        ("few --out-dir few/a/sigs", "cannot write few/a/sigs"),
        ("few --out-dir /proc/sigs", "cannot write /proc/sigs"),
        ("few --out-dir blocked", "cannot write blocked/sub"),
        ("few/a --out nowhere/a.sig", "cannot write nowhere/a.sig"),
        ("foreign", "--force"),
        ("many", "has 32 signatures left, and this needs 33"),
        ("keys", "move the key out of the folder"),
    ] {
        sandbox.run(&format!("sign --key keys/key {arguments}")).exits(2, cause);
        sandbox.run("key info keys/key").exits(0, "32 of 32");
    }
    sandbox.run("sign --key keys/key many --manifest-only").succeeds();
    sandbox.run("key info keys/key").exits(0, "31 of 32");
    Ok(())
}

fn a_stateful_keys_cache_harms_no_other_file() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.run("keygen lms-sha256-m24-h10-w1 --out lms").succeeds();
    for plant in ["ln -s hello lms.cache", "mkfifo lms.cache", "cp hello lms.cache"] {
        sandbox
            .shell(&format!("rm lms.cache; {plant}; hashgrove sign -k lms hello"))
            .exits(0, "without that cache");
        assert_eq!(sandbox.text("hello"), "hello\n");
    }
    assert_eq!(sandbox.text("lms.cache"), "hello\n");
    Ok(())
}

/// The variables that give a process the `fault` of `mock_file_system.cpp`.
fn mock(sandbox: &Sandbox, fault: &str) -> Result<String, Missing> {
    let variables =
        format!("{} MOCK_FILE_SYSTEM={fault}", sandbox.preload(include_str!("mock_file_system.cpp"))?);
    let works = sandbox.shell(&format!("env {variables} true")).status == 0;
    works.then_some(variables).ok_or_else(|| Missing::Tool("the mock file system needs seccomp".into()))
}

fn a_signal_leaves_no_leaves(signal: &str, file_system: &str) -> Outcome {
    let sandbox = Sandbox::new();
    let variables = mock(&sandbox, file_system)?;
    fs::create_dir(sandbox.path("out")).unwrap();
    let expand = format!(
        "ggm expand ggm-spongent-128 --seed {} --depth 25 --out out/leaves --backend cpu",
        &seed()[..32]
    );
    // The tests may have been started with the signal ignored, as under nohup.
    let running =
        Running::of(&sandbox, "env", &format!("--default-signal {variables} {BINARY} {expand}")).unwrap();
    let mut looks = 0;
    wait_until("its file", || {
        looks = if running.has_open_a_file_in(&sandbox.path("out")) { looks + 1 } else { 0 };
        // The first file there only shows that the folder can be written.
        looks == 50
    });
    assert_ne!(running.signalled(signal).status, 0);
    assert_eq!(sandbox.names_in("out"), [""; 0]);
    Ok(())
}

fn a_key_is_made_without_links_or_exclusive_renames() -> Outcome {
    let sandbox = Sandbox::with_key();
    let variables = mock(&sandbox, "plain")?;
    for (scheme, key) in [("slh-dsa-sha2-128f", "a"), ("hss-sha256-m24-h5-w2", "b")] {
        let keygen = format!("export {variables}; hashgrove keygen {scheme} --out {key}");
        sandbox
            .shell(&format!(
                "{keygen} && hashgrove sign -k {key} hello -o s && hashgrove verify -k {key}.pub hello -s s"
            ))
            .succeeds();
        sandbox.shell(&keygen).exits(2, "replaces no file");
    }
    symlink("nowhere", sandbox.path("c")).unwrap();
    sandbox
        .shell(&format!("export {variables}; hashgrove keygen slh-dsa-sha2-128f --out c"))
        .exits(2, "replaces no file");
    assert!(!sandbox.names_in("").iter().any(|name| name.starts_with(".hashgrove")));
    Ok(())
}

fn a_key_that_may_not_be_on_the_disk_is_an_error() -> Outcome {
    let sandbox = Sandbox::new();
    let variables = mock(&sandbox, "folder_sync")?;
    sandbox
        .shell(&format!("export {variables}; hashgrove keygen slh-dsa-sha2-128f --out key"))
        .exits(2, "cannot sync its folder");
    sandbox.run("key info key").succeeds();
    Ok(())
}
