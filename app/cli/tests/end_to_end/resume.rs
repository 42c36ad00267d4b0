//! Runs that are killed, stopped or out of room, and then resumed.

use std::fs;
use std::time::Duration;

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{random_bytes, seeded, trials};
use serde_json::{Value, json};

use crate::running::wait_until;
use crate::sandbox::{BINARY, Outcome, Ran, Sandbox, lines, seed};

pub fn tests() -> Vec<Trial> {
    trials![
        a_run_killed_50_times_equals_an_unbroken_one,
        results_torn_anywhere_are_made_whole,
        changed_jobs_are_refused,
        nothing_is_resumed_or_replaced_by_mistake,
        a_finished_key_is_recognised_and_an_index_is_skipped,
        a_signal_finishes_what_is_in_flight,
        a_full_disk_is_an_error_that_can_be_resumed,
        a_journal_of_version_1_resumes,
    ]
}

const RESUME: &str = "batch jobs --out results --resume";

/// Deterministic ones, of which some fail, some write files, and some read those or fail because they are too early.
fn jobs(rounds: usize) -> Vec<Value> {
    let round = |n: usize| {
        let (key, leaves) = (format!("key{n}"), format!("leaves{}", n % 3));
        let file = json!({"file": leaves, "format": "binary", "leaf_bytes": 32});
        [
            json!({"id": n, "op": "sign", "key": key, "message": ""}),
            json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f", "seed": format!("{n:096}"), "out": key}),
            json!({"op": "sign", "key": key, "message": {"text": key}, "deterministic": true}),
            json!({"op": "root", "scheme": "ssz", "leaves": file}),
            json!({"op": "expand", "scheme": "ggm-chacha20", "seed": format!("{n:064}"), "depth": 4, "out": leaves}),
            json!({"op": "prove", "scheme": "ssz", "leaves": file, "at": [3]}),
            json!({"op": "verify", "key": key, "message": "", "signature": "00"}),
        ]
    };
    (0..rounds).flat_map(round).collect()
}

fn roots(count: usize) -> Vec<Value> {
    (0..count).map(|n| json!({"op": "root", "scheme": "rfc6962", "leaves": [format!("{n:08}")]})).collect()
}

fn with_jobs(jobs: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("jobs", lines(jobs));
    sandbox
}

fn unbroken(jobs: &[Value]) -> Vec<u8> {
    let ran = with_jobs(jobs).run("batch jobs");
    assert_eq!(ran.json().len(), jobs.len());
    ran.bytes
}

fn a_run_killed_50_times_equals_an_unbroken_one() -> Outcome {
    const KILLS: usize = 50;
    let jobs = jobs(KILLS + 1);
    let sandbox = with_jobs(&jobs);
    // Each run gets a little more through a pipe that stays open, so it is never over before its kill.
    for (round, chance) in random_bytes(&mut seeded(10), KILLS).into_iter().map(usize::from).enumerate() {
        let mut run = sandbox.start("batch - --out results --resume");
        run.feed(&lines(&jobs[..7 * (round + 1)]));
        wait_until("results", || !run.is_alive() || sandbox.lines_in("results") >= 7 * round + chance % 6);
        std::thread::sleep(Duration::from_micros(4 * chance as u64));
        assert!(run.is_alive(), "{}", run.said());
    }
    sandbox.run(RESUME).exits(2, "of 357 jobs failed");
    assert!(sandbox.read("results") == unbroken(&jobs));
    Ok(())
}

fn results_torn_anywhere_are_made_whole() -> Outcome {
    let sandbox = with_jobs(&[roots(3), vec![json!("no job")], roots(2)].concat());
    sandbox.run(RESUME).exits(2, "5 done, 1 failed");
    let whole = sandbox.read("results");
    for length in (0..=whole.len()).rev().step_by(31) {
        sandbox.write("results", &whole[..length]);
        sandbox.write("results.resume", [&sandbox.read("results.resume")[..], b"{\"rea"].concat());
        sandbox.run(RESUME).exits(2, "5 done, 1 failed").exits(2, "the first is on line 4: ");
        assert_eq!(sandbox.read("results"), whole);
    }
    Ok(())
}

fn changed_jobs_are_refused() -> Outcome {
    let (jobs, sandbox) = (roots(3000), with_jobs(&roots(3000)));
    sandbox.run(RESUME).succeeds();
    sandbox.write("results", &sandbox.read("results")[..100_000]);
    let (torn, same) = (sandbox.read("results"), lines(&jobs));
    let swapped = lines(&[&jobs[1..2], &jobs[..1], &jobs[2..]].concat());
    let answered_changes =
        [same.replace("00000007", "00000008"), swapped, lines(&jobs[..5]), format!("\n{same}")];
    for changed in &answered_changes {
        sandbox.pipe("batch - --out results --resume", &**changed).exits(2, "the jobs have changed");
    }
    for changed in answered_changes.into_iter().chain([same.replace("00002999", "00000000"), same.repeat(2)])
    {
        sandbox.write("jobs", changed);
        sandbox.run(RESUME).exits(2, "the jobs have changed");
    }
    assert_eq!(sandbox.read("results"), torn);
    sandbox.pipe("batch - --out results --resume", same).succeeds();
    assert!(sandbox.read("results") == unbroken(&jobs));
    Ok(())
}

fn nothing_is_resumed_or_replaced_by_mistake() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("jobs", lines(&roots(2)));
    sandbox.run("batch jobs --resume").exits(2, "name it in --out");
    sandbox.run("batch jobs --out /dev/null --resume").exits(2, "not a regular file");
    sandbox.run("batch jobs --out key --resume").exits(2, "it holds a key");
    sandbox.run("batch jobs --out hello --resume").exits(2, "hello.resume is missing");
    sandbox.run("batch . --out hello").exits(2, "cannot read .");
    sandbox.run("batch jobs --out hello --nats 127.0.0.1:1").exits(3, "cannot connect");
    assert!(sandbox.text("hello") == "hello\n" && !sandbox.path("hello.resume").exists());
    for (foreign, cause) in
        [("notes", "not hashgrove's"), ("{\"format\":\"hashgrove-resume\",\"version\":2}\n", "version 2")]
    {
        sandbox.write("hello.resume", foreign);
        sandbox.run("batch jobs --out hello").exits(2, cause);
        assert_eq!((&*sandbox.text("hello"), &*sandbox.text("hello.resume")), ("hello\n", foreign));
    }

    let mut first = sandbox.start("batch - --out results");
    first.feed(&lines(&roots(1)));
    wait_until("a result", || sandbox.lines_in("results") == 1);
    sandbox.run(RESUME).exits(2, "another run is writing");
    drop(first);
    sandbox.run("batch jobs --out results").exits(2, "add --resume");
    sandbox.run(RESUME).exits(0, "ran 1 job ");
    sandbox.run(RESUME).exits(0, "ran 0 jobs");
    sandbox.write("results", format!("text\n{}", sandbox.text("results")));
    sandbox.run(RESUME).exits(2, "its line 1 is no result");
    sandbox.run("batch jobs --out results").exits(0, "ran 2 jobs");
    assert_eq!(sandbox.read("results"), unbroken(&roots(2)));
    Ok(())
}

fn a_finished_key_is_recognised_and_an_index_is_skipped() -> Outcome {
    let keygen = |scheme, out| json!({"op": "keygen", "scheme": scheme, "out": out});
    let sign = json!({"op": "sign", "key": "lms", "message": ""});
    let stateless = |out| keygen("slh-dsa-sha2-128f", out);
    let sandbox = with_jobs(&[
        stateless("new"),
        keygen("lms-sha256-m32-h5-w1", "lms"),
        stateless("old"),
        sign.clone(),
        sign,
    ]);
    sandbox.run("keygen slh-dsa-sha2-128f --out old").succeeds();
    let results = || {
        sandbox.run(RESUME).exits(2, "line 3: cannot write old: it exists");
        Vec::from_iter(
            sandbox.text("results").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()),
        )
    };
    let (first, public_key) = (results(), sandbox.read("new.pub"));

    // As if no result had reached the disk, and the first run had been killed between a key's two files.
    sandbox.write("results", "");
    fs::remove_file(sandbox.path("new.pub")).unwrap();
    let second = results();
    assert_eq!((&second[..3], sandbox.read("new.pub")), (&first[..3], public_key));
    assert_eq!(
        Vec::from_iter(first[3..].iter().chain(&second[3..]).map(|result| &result["index"])),
        [0, 1, 2, 3]
    );
    Ok(())
}

fn a_signal_finishes_what_is_in_flight() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.run("keygen hss-sha256-m32-h10-w1-h10-w1 --out counting").succeeds();
    let jobs = ["key", "counting"].map(|key| json!({"op": "sign", "key": key, "message": ""}));
    sandbox.write("jobs", lines(&jobs).repeat(100_000));
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let (before, run) = (sandbox.lines_in("results"), sandbox.start(RESUME));
        wait_until("results", || sandbox.lines_in("results") > before);
        run.signalled(signal).exits(status, "--resume goes on from here");
        // No index was taken for a signature that was then dropped.
        let left = &sandbox.run("key info counting --json").json()[0]["signatures_left"];
        assert!(
            *left == (1 << 20) - sandbox.lines_in("results") / 2 && sandbox.text("results").ends_with('\n')
        );
    }
    let mut idle = sandbox.start("batch - --out other");
    idle.feed(&lines(&roots(1)));
    wait_until("a result", || sandbox.lines_in("other") == 1);
    idle.signalled("TERM").exits(143, "ran 1 job ");
    Ok(())
}

fn a_full_disk_is_an_error_that_can_be_resumed() -> Outcome {
    let jobs = jobs(4);
    let sandbox = with_jobs(&jobs);
    // In blocks of 512 bytes.
    for blocks in [0, 20, 100] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {RESUME}");
        Ran::of(sandbox.command("sh", "-c").args([&script, BINARY]))
            .exits(2, "cannot write results: File too large");
        assert_eq!(sandbox.read("results").len(), 512 * blocks);
    }
    sandbox.run(RESUME).exits(2, "of 28 jobs failed");
    assert!(sandbox.read("results") == unbroken(&jobs));
    Ok(())
}

/// The digests are from the description in `docs/batch.md`, by way of Python's hashlib.
fn a_journal_of_version_1_resumes() -> Outcome {
    let keygen = json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f", "seed": seed(), "out": "key"});
    let sandbox = Sandbox::with_key();
    sandbox.write("jobs", format!("{}\n\n{keygen}\n", roots(1)[0]));
    sandbox.write("results", "{\"ok\":true}\n");
    let journal = [
        json!({"format": "hashgrove-resume", "version": 1, "jobs_file": {"bytes": 219, "start_sha256": "8695c15583b701343ca92f75c29355bca5155fdd046b124c19d5cf80b1b35fec"}}),
        json!({"read": {"jobs": 2, "digest": 12_626_934_311_982_237_777_u64}}),
        json!({"making": 3}),
    ];
    sandbox.write("results.resume", lines(&journal));
    sandbox.run(RESUME).exits(0, "with 1 earlier, 2 done");
    assert!(sandbox.text("results.resume").ends_with("\"finished\"\n"));
    Ok(())
}
