//! Copies, restored backups, reused seeds and split keys use no index twice.

use std::collections::HashSet;
use std::time::Duration;
use std::{fs, thread};

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{random_bytes, seeded, trials};
use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox, seed};
use crate::stateful::sign_until_killed;

pub fn tests() -> Vec<Trial> {
    trials![
        a_copy_a_backup_and_the_same_seed_go_on_after_the_ledger,
        one_seed_signs_under_one_scheme,
        the_parts_of_a_split_key_work_on_one_machine_and_on_two,
        a_backup_from_before_a_split_leaves_the_other_part_alone,
        a_whole_key_can_be_split_off_and_split_again,
        skipped_indices_stay_skipped_on_another_machine,
        a_wrong_split_or_skip_changes_nothing,
        without_a_sound_ledger_nothing_is_signed,
        hundreds_of_signers_over_copies_restores_and_splits_use_no_index_twice,
    ]
}

const SCHEME: &str = "hss-sha256-m24-h5-w2-h5-w2";

fn with_key(scheme: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("keygen {scheme} --out key --seed {}", &seed()[..80])).succeeds();
    sandbox.write("hello", "hello\n");
    sandbox
}

/// Signs with `key`, checks the signature under the one public key, and gives its index and any warning.
#[track_caller]
fn sign(sandbox: &Sandbox, key: &str) -> (u64, bool) {
    let signed = sandbox.run(&format!("sign --key {key} hello --json")).succeeds();
    sandbox.run("verify --key key.pub hello").succeeds();
    (signed.json()[0]["index"].as_u64().unwrap(), signed.err.contains("behind the ledger"))
}

fn left(sandbox: &Sandbox, key: &str) -> Value {
    sandbox.run(&format!("key info {key} --json")).succeeds().json()[0]["signatures_left"].clone()
}

/// Another machine, with these files.
fn elsewhere(sandbox: &Sandbox, names: &[&str]) -> Sandbox {
    let other = Sandbox::new();
    names.iter().chain(&["key.pub", "hello"]).for_each(|name| other.write(name, sandbox.read(name)));
    other
}

fn a_copy_a_backup_and_the_same_seed_go_on_after_the_ledger() -> Outcome {
    let sandbox = with_key(SCHEME);
    sandbox.shell("cp key copy; cp key backup").succeeds();
    assert_eq!(
        [sign(&sandbox, "key"), sign(&sandbox, "copy"), sign(&sandbox, "copy")],
        [(0, false), (1, true), (2, false)]
    );
    assert_eq!(left(&sandbox, "backup"), 1021);

    // Into another lower tree than the backup knows.
    sandbox.run("key skip key --count 40").succeeds();
    sandbox.shell("cp backup key").succeeds();
    assert_eq!(sign(&sandbox, "key"), (43, true));

    let again = sandbox.run(&format!("keygen {SCHEME} --out again --seed {} --json", &seed()[..80]));
    assert_eq!(again.exits(0, "behind the ledger").json()[0]["signatures_left"], 980);
    assert_eq!(sign(&elsewhere(&sandbox, &["again"]), "again"), (44, false));
    Ok(())
}

fn one_seed_signs_under_one_scheme() -> Outcome {
    let sandbox = with_key(SCHEME);
    let keygen = |scheme: &str, out: &str| {
        sandbox.run(&format!("keygen {scheme} --out {out} --seed {}", &seed()[..80]))
    };
    keygen("lms-sha256-m24-h10-w2", "taller").succeeds();
    sign(&sandbox, "key");
    sandbox.run("sign --key taller hello --force").exits(2, &format!("has already signed as {SCHEME}"));
    keygen("hss-sha256-m24-h5-w2", "shorter").exits(2, "make a key from a new seed");
    keygen("lms-shake-m24-h5-w2", "unrelated").succeeds();
    Ok(())
}

fn the_parts_of_a_split_key_work_on_one_machine_and_on_two() -> Outcome {
    let sandbox = with_key(SCHEME);
    sign(&sandbox, "key");
    sandbox
        .run("key split key --count 100 --out part")
        .exits(0, "key: 923 signatures left\npart: 100 signatures left");
    assert_eq!(sandbox.read("part.pub"), sandbox.read("key.pub"));
    sandbox.run("key info part").exits(0, "100 of 100; this file has indices 924 to 1023 of 1024");
    // A reader of version 1 refuses any other.
    assert_eq!([sandbox.read("key")[27], sandbox.read("part")[27]], [2, 2]);

    let (with_part, with_key) = (elsewhere(&sandbox, &["part"]), elsewhere(&sandbox, &["key"]));
    assert_eq!([sign(&with_part, "part"), sign(&with_key, "key")], [(924, false), (1, false)]);
    with_key.run("key skip key --count 921").succeeds();
    assert_eq!(sign(&with_key, "key"), (923, false));
    with_key.run("sign --key key hello").exits(2, "the key is exhausted");

    let turns = ["part", "key", "part", "key"].map(|key| sign(&sandbox, key));
    assert_eq!(turns, [(924, false), (1, false), (925, false), (2, false)]);
    Ok(())
}

fn a_backup_from_before_a_split_leaves_the_other_part_alone() -> Outcome {
    let sandbox = with_key(SCHEME);
    sandbox.shell("cp key backup; hashgrove key split key --count 1022 --out part").succeeds();
    assert_eq!([sign(&sandbox, "backup"), sign(&sandbox, "key")], [(0, true), (1, true)]);
    sandbox.run("sign --key backup hello").exits(2, "the key is exhausted");
    assert_eq!(left(&elsewhere(&sandbox, &["backup"]), "backup"), 1);
    Ok(())
}

fn a_whole_key_can_be_split_off_and_split_again() -> Outcome {
    let sandbox = with_key(SCHEME);
    sandbox.run("key split key --count 1024 --out all").succeeds();
    sandbox.run("key split all --count 4 --out last").succeeds();
    sandbox.run("key info key").exits(0, "0 of 0");
    assert_eq!([sign(&sandbox, "last"), sign(&sandbox, "all")], [(1020, false), (0, false)]);
    Ok(())
}

fn skipped_indices_stay_skipped_on_another_machine() -> Outcome {
    let sandbox = with_key(SCHEME);
    assert_eq!(sandbox.run("key skip key --count 64 --json").succeeds().json()[0]["signatures_left"], 960);
    assert_eq!(sandbox.read("key")[27], 1);
    assert_eq!(sign(&elsewhere(&sandbox, &["key"]), "key"), (64, false));
    Ok(())
}

fn a_wrong_split_or_skip_changes_nothing() -> Outcome {
    let sandbox = with_key(SCHEME);
    sandbox.run("keygen slh-dsa-sha2-128f --out stateless").succeeds();
    let before = sandbox.read("key");
    for (arguments, cause) in [
        ("split key --count 1025 --out new", "has 1,024 signatures left, not 1,025"),
        ("split key --count 0 --out new", "at least one"),
        ("split key --count 1 --out hello", "replaces no file"),
        ("split key --count 1 --out nowhere/new", "cannot write nowhere/new"),
        ("split key --count 1 --out -", "cannot be printed"),
        ("split key.pub --count 1 --out new", "only the private key of a stateful scheme"),
        ("skip stateless --count 1", "only the private key of a stateful scheme"),
        ("skip key --count 18446744073709551615", "has 1,024 signatures left"),
    ] {
        sandbox.run(&format!("key {arguments}")).exits(2, cause);
    }
    assert!(sandbox.read("key") == before && left(&sandbox, "key") == 1024 && !sandbox.path("new").exists());
    Ok(())
}

fn without_a_sound_ledger_nothing_is_signed() -> Outcome {
    let sandbox = with_key(SCHEME);
    let refusal = sandbox.shell("export HASHGROVE_HOME=hello; hashgrove sign -k key key.pub -o -");
    assert_eq!(
        refusal.exits(2, "its ledger, in hello/ledger, can be saved").exits(2, "set HASHGROVE_HOME").bytes,
        b""
    );
    assert_eq!(sign(&sandbox, "key"), (0, false));

    let page = format!(".home/ledger/{}", sandbox.names_in(".home/ledger")[0]);
    let whole = sandbox.text(&page);
    for (text, cause) in [
        (String::new(), "is corrupt"),
        (whole[..whole.len() - 1].into(), "is corrupt"),
        (whole.replace("0 0 1 ", "0 0 0 "), "is corrupt"),
        (whole.replace("ledger 1", "ledger 2"), "is of version 2"),
    ] {
        sandbox.write(&page, &text);
        assert_eq!(sandbox.run("sign --key key hello --out -").exits(2, cause).exits(2, &page).bytes, b"");
        assert_eq!(sandbox.text(&page), text);
    }
    fs::remove_file(sandbox.path(&page)).unwrap();
    sandbox.shell("cp key copy").succeeds();
    assert_eq!([sign(&sandbox, "key"), sign(&sandbox, "copy")], [(1, false), (2, true)]);
    Ok(())
}

fn hundreds_of_signers_over_copies_restores_and_splits_use_no_index_twice() -> Outcome {
    const ROUNDS: usize = 60;
    const PART: u64 = 10_000;
    let sandbox = &with_key("hss-sha256-m24-h5-w1-h5-w1-h5-w1-h5-w1-h5-w2");
    let as_new = &sandbox.read("key");
    let delays = |seed| random_bytes(&mut seeded(seed), ROUNDS).into_iter().enumerate();

    let of_one_file = |name: &'static str, seed| {
        move || Vec::from_iter(delays(seed).flat_map(|(_, delay)| sign_until_killed(sandbox, name, delay)))
    };
    let of_restored_backups = || {
        let restore_and_sign = |(_, delay)| {
            sandbox.write("restored", as_new);
            sign_until_killed(sandbox, "restored", delay)
        };
        Vec::from_iter(delays(3).flat_map(restore_and_sign))
    };
    // Each split is killed at some moment. A part that comes of it signs here, or alone on a machine of its own.
    let of_parts = || {
        let mut results = Vec::new();
        for (round, delay) in delays(4) {
            let (source, part) = (["key", "copy"][round % 2], format!("part{round}"));
            let split = sandbox.start(&format!("key split {source} --count {PART} --out {part}"));
            if round % 3 == 0 {
                split.end().succeeds();
            } else {
                thread::sleep(Duration::from_micros(200 * u64::from(delay)));
                drop(split);
            }
            if sandbox.path(&part).exists() {
                let other = (round % 4 < 2).then(|| elsewhere(sandbox, &[&part]));
                results.extend(sign_until_killed(other.as_ref().unwrap_or(sandbox), &part, delay));
            }
        }
        results
    };
    sandbox.write("copy", as_new);
    let released = thread::scope(|scope| {
        let signers = [
            scope.spawn(of_one_file("key", 1)),
            scope.spawn(of_one_file("copy", 2)),
            scope.spawn(of_restored_backups),
            scope.spawn(of_parts),
        ];
        signers.map(|signer| signer.join().unwrap()).concat()
    });
    let indices: HashSet<_> = released.iter().map(|result| result["index"].as_u64().unwrap()).collect();
    assert!(
        indices.len() == released.len() && indices.len() >= 200,
        "{} of {}",
        indices.len(),
        released.len()
    );

    // Whatever the kills left, no part lies within what any file could still sign.
    let parts = (0..ROUNDS).map(|round| format!("part{round}")).filter(|part| sandbox.path(part).exists());
    let in_parts = parts.count() as u64 * PART;
    assert!(left(sandbox, "restored").as_u64().unwrap() + in_parts < 1 << 25);
    Ok(())
}
