//! Jobs on workers, with workers and servers that die.

use std::fs::{self, File};
use std::io::{BufRead, Read, Write};
use std::net::Shutdown;

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{trials, vectors};
use serde_json::{Value, json};

use crate::nats::{JETSTREAM, Nats};
use crate::running::{Running, wait_until};
use crate::sandbox::{Outcome, Ran, Sandbox, is_known_signature, lines, seed, with};

pub fn tests() -> Vec<Trial> {
    trials![
        workers_give_the_results_of_a_local_run,
        no_secret_enters_the_queue,
        a_key_may_be_on_the_workers_alone,
        a_worker_with_another_key_of_that_name_does_not_sign,
        a_forged_answer_is_not_believed,
        a_run_that_loses_a_worker_equals_an_unbroken_one,
        a_run_whose_server_restarts_equals_an_unbroken_one,
        a_chunk_that_keeps_killing_workers_fails_alone,
        a_run_waits_for_a_worker_and_leaves_no_stream,
    ]
}

/// With `key` both here and in the folder `keys`.
fn with_shared_key() -> Sandbox {
    let sandbox = Sandbox::with_key();
    sandbox.write("keys/key", sandbox.read("key"));
    sandbox
}

fn sign(id: usize) -> Value {
    json!({"id": id, "op": "sign", "key": "key", "message": {"text": id.to_string()}, "deterministic": true})
}

/// Several chunks' worth, and their results from a local run.
fn write_long_run(sandbox: &Sandbox) -> Vec<u8> {
    let root =
        |id: usize| json!({"id": id, "op": "root", "scheme": "rfc6962", "leaves": [format!("{id:08}")]});
    sandbox.write(
        "jobs",
        lines(&Vec::from_iter((0..4000).map(|id| if id % 20 == 0 { sign(id) } else { root(id) }))),
    );
    sandbox.run("batch jobs").succeeds().bytes
}

/// Starts a worker whose `name` is a pipe, and returns when it has a chunk that names that key and so is stuck.
fn stuck_worker(sandbox: &Sandbox, server: &Nats, name: &str) -> (Running, File) {
    let pipe = sandbox.path("stuck").join(name);
    if !pipe.exists() {
        Ran::of(&mut sandbox.command("mkdir", "stuck")).succeeds();
        Ran::of(sandbox.command("mkfifo", "").arg(&pipe)).succeeds();
    }
    let worker = server.worker("--keys stuck --threads 1");
    let opening = std::thread::spawn(move || File::options().write(true).open(pipe).unwrap());
    wait_until("a worker open its key", || opening.is_finished());
    (worker, opening.join().unwrap())
}

fn workers_give_the_results_of_a_local_run() -> Outcome {
    let sandbox = with_shared_key();
    sandbox.run("sign --key key hello").succeeds();
    sandbox.run("keygen xmss-sha2-10-192 --out xmss").succeeds();
    sandbox.run("sign --key xmss hello --out xmss.sig").succeeds();
    sandbox.write("txids", format!("{:064}\r\n{:064}\r\n{:064}\r\n", 1, 2, 3));
    sandbox.write("large", vec![7; 30_000]);
    let verify = json!({"op": "verify", "key": "key.pub", "message": {"file": "hello"}, "signature": {"file": "hello.sig"}});
    let log = json!({"op": "prove_consistency", "scheme": "rfc6962", "leaves": ["01", {"file": "hello"}, "03"], "old_size": 2});
    let proved = sandbox.jobs(std::slice::from_ref(&log)).remove(0);
    let zeros = "00".repeat(32);
    let on_workers = [
        sign(0),
        with(
            sign(1),
            json!({"key": "./key", "message": {"file": "hello"}, "context": "01", "prehash": "SHAKE-128"}),
        ),
        with(sign(2), json!({"internal": true, "deterministic": null, "randomness": zeros[..32]})),
        verify.clone(),
        with(verify.clone(), json!({"key": "key", "context": "01"})),
        with(verify.clone(), json!({"key": "xmss.pub", "signature": {"file": "xmss.sig"}})),
        json!({"op": "root", "scheme": "bitcoin", "leaves": {"file": "txids"}}),
        json!({"op": "prove", "scheme": "ssz", "leaves": [zeros], "height": 64, "indices": [u64::MAX], "mix_length": 1, "at": [0]}),
        json!({"op": "verify_proof", "scheme": "ssz", "root": zeros, "size": 1, "index": 0, "leaf": zeros, "path": []}),
        log,
        json!({
            "op": "verify_consistency", "scheme": "rfc6962", "old_size": 2, "size": 3,
            "old_root": proved["old_root"], "root": proved["root"], "path": proved["path"],
        }),
    ];
    let at_home = [
        with(sign(3), json!({"message": {"file": "large"}})),
        with(sign(4), json!({"message": {"file": "absent"}})),
        with(sign(5), json!({"context": "00".repeat(256)})),
        with(sign(6), json!({"key": "keys/../absent"})),
        with(verify, json!({"key": "xmss.pub"})),
        json!({"op": "root", "scheme": "bitcoin", "leaves": {"file": "hello"}}),
        json!({"op": "expand", "scheme": "ggm-chacha20", "seed": zeros, "depth": 2}),
        json!("no job"),
    ];
    sandbox.write("jobs", lines(&[&on_workers[..], &at_home].concat()).repeat(3));

    // An answer of several signatures comes in parts, and two verifications do not fit in one chunk.
    let server = Nats::with(&sandbox, &format!("{JETSTREAM}\nmax_payload: 20000"))?;
    let worker = server.worker("--keys keys");
    let ran = sandbox.run(&server.batch("jobs")).exits(2, "for 33, this machine with");
    assert_eq!(ran.out, sandbox.run("batch jobs").out);
    assert_eq!(server.streams(), 0);
    worker.signalled("TERM").exits(0, "stopped after");
    Ok(())
}

fn no_secret_enters_the_queue() -> Outcome {
    let (sandbox, scheme) = (with_shared_key(), "slh-dsa-sha2-128f");
    let keygen = json!({"op": "keygen", "scheme": scheme, "seed": seed()});
    let private_key = &sandbox.jobs(std::slice::from_ref(&keygen))[0]["private_key"];
    let (private, seed32) = (json!({"text": "for this machine"}), &seed()[..64]);
    let jobs = [
        keygen.clone(),
        with(keygen, json!({"scheme": "xmss-sha2-10-192", "seed": seed() + &seed()[..48], "out": "xmss"})),
        json!({"op": "sign", "key": "xmss", "message": private}),
        json!({"op": "sign", "scheme": scheme, "private_key": private_key, "message": private}),
        json!({"op": "verify", "scheme": scheme, "public_key": private_key, "message": private, "signature": ""}),
        json!({"op": "expand", "scheme": "ggm-chacha20", "seed": seed32, "depth": 0}),
        json!({"op": "puncture", "scheme": "ggm-chacha20", "seed": seed32, "depth": 1, "index": 0}),
        json!({"op": "sign", "key": "keys/key", "message": {"text": "for a worker"}}),
        json!({"op": "verify", "key": "key", "message": "", "signature": ""}),
    ];
    let server = Nats::start(&sandbox)?;
    let (mut tap, _worker) = (server.session("SUB > 1\r\n"), server.worker("--keys keys"));
    let mut end = tap.get_ref().try_clone().unwrap();
    let tapped = std::thread::spawn(move || {
        let mut traffic = Vec::new();
        _ = tap.read_to_end(&mut traffic);
        traffic
    });
    sandbox.pipe(&server.batch("-"), lines(&jobs)).exits(2, "for 2, this machine with").exits(2, "7 done");
    end.write_all(b"PING\r\n").and_then(|()| end.shutdown(Shutdown::Write)).unwrap();
    let traffic = tapped.join().unwrap();
    let carries = |bytes: &[u8]| traffic.windows(bytes.len()).any(|window| window == bytes);
    assert!(carries(b"for a worker") && carries(b"STREAM.DELETE"));
    let secrets: [&[u8]; 4] =
        [&Vec::from_iter(0..16), &seed32.as_bytes()[..32], b"for this machine", b"keys/"];
    assert_eq!(secrets.map(carries), [false; 4]);
    Ok(())
}

fn a_key_may_be_on_the_workers_alone() -> Outcome {
    let sandbox = with_shared_key();
    fs::remove_file(sandbox.path("key")).unwrap();
    sandbox.run("keygen lms-sha256-m32-h5-w1 --out keys/lms").succeeds();
    sandbox.run("sign --key keys/key hello").succeeds();
    sandbox.write("large", vec![0; 2 << 20]);
    let server = Nats::start(&sandbox)?;
    let _worker = server.worker("--keys keys");

    let good = with(sign(0), json!({"message": {"file": "hello"}}));
    let verify = json!({"op": "verify", "key": "key", "message": {"file": "hello"}, "signature": {"file": "hello.sig"}});
    let mistakes = [
        (json!({"key": "other"}), "cannot read the worker's key other"),
        (json!({"key": "lms"}), "signs only on the submitter"),
        (json!({"key": "../keys/key"}), "cannot read ../keys/key"),
        (json!({"message": {"file": "absent"}}), "cannot read absent"),
        (json!({"message": {"file": "large"}}), "cannot go to a worker, and its key is not on this machine"),
    ];
    let bad = mistakes.iter().map(|(change, _)| with(good.clone(), change.clone()));
    let jobs = Vec::from_iter(bad.chain([good.clone(), verify]));
    let results = sandbox.pipe(&server.batch("-"), lines(&jobs)).exits(2, "2 done").json();
    for ((_, cause), result) in mistakes.iter().zip(&results) {
        assert!(result["error"]["message"].as_str().unwrap().contains(cause), "{cause}: {result}");
    }
    assert!(is_known_signature(&vectors::bytes(&results[5]["signature"])) && results[6]["valid"] == true);
    Ok(())
}

fn a_worker_with_another_key_of_that_name_does_not_sign() -> Outcome {
    let sandbox = Sandbox::with_key();
    fs::create_dir(sandbox.path("keys")).unwrap();
    sandbox.run("keygen slh-dsa-sha2-128f --out keys/key").succeeds();
    let server = Nats::start(&sandbox)?;
    let (_worker, job) = (server.worker("--keys keys"), with(sign(0), json!({"message": {"file": "hello"}})));
    let ran = sandbox.pipe(&server.batch("-"), lines(&[job])).exits(0, "is not the submitter's of that name");
    assert!(is_known_signature(&vectors::bytes(&ran.json()[0]["signature"])));
    Ok(())
}

fn a_forged_answer_is_not_believed() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("remote.pub", sandbox.read("key.pub"));
    let job = with(sign(0), json!({"message": {"file": "hello"}}));
    let server = Nats::start(&sandbox)?;
    for (key, status) in [("key", 0), ("remote", 3)] {
        let mut impostor = server.session("SUB hashgrove.v1.*.chunk.* 1\r\n");
        sandbox.write("jobs", lines(&[with(job.clone(), json!({"key": key}))]));
        let run = sandbox.start(&server.batch(&format!("jobs --out {key}.results")));
        let mut line = Vec::new();
        while !line.starts_with(b"HMSG ") {
            line.clear();
            assert!(impostor.read_until(b'\n', &mut line).unwrap() > 0);
        }
        let subject = String::from_utf8(line).unwrap().split(' ').nth(1).unwrap().replace("chunk", "result");
        // One whole part, from worker 7 with the devices "d": a signature of the one byte "g".
        let note = "\x01\x07\0\x07\x07\x07\x01d\x01\0\x01g";
        write!(impostor.get_mut(), "PUB {subject} nowhere {}\r\n{note}\r\n", note.len()).unwrap();

        run.end().exits(status, "is not a valid signature");
        let result: Value = serde_json::from_str(&sandbox.text(&format!("{key}.results"))).unwrap();
        assert!(
            result["error"]["kind"] == "device" || is_known_signature(&vectors::bytes(&result["signature"]))
        );
    }
    Ok(())
}

fn a_run_that_loses_a_worker_equals_an_unbroken_one() -> Outcome {
    let sandbox = with_shared_key();
    let (server, expected) = (Nats::start(&sandbox)?, write_long_run(&sandbox));
    let run = sandbox.start(&server.batch("jobs --out results"));
    let doomed = stuck_worker(&sandbox, &server, "key");
    let _others = [server.worker("--keys keys"), server.worker("--keys keys")];
    drop(doomed);
    assert!(!run.end().exits(0, "4,000 done").err.contains("this machine with"));
    assert!(sandbox.read("results") == expected);
    Ok(())
}

fn a_run_whose_server_restarts_equals_an_unbroken_one() -> Outcome {
    let sandbox = with_shared_key();
    let (mut server, expected) = (Nats::start(&sandbox)?, write_long_run(&sandbox));
    let jobs = sandbox.text("jobs");
    let (first, rest) = jobs.split_at(jobs.len() / 2);
    // Once with every chunk waiting, once with some in a worker's hands, and once with jobs coming while it is away.
    let mut run = sandbox.start(&server.batch("- --out results"));
    run.feed(first);
    run = run.says("waiting for a worker");
    server.restart()?;
    let _worker = server.worker("--keys keys --threads 1");
    wait_until("results", || sandbox.lines_in("results") > 0);
    server.kill();
    run.feed(rest);
    server.restart()?;
    run.end().exits(0, "4,000 done").exits(0, "trying again");
    assert!(sandbox.read("results") == expected && server.streams() == 0);
    Ok(())
}

fn a_chunk_that_keeps_killing_workers_fails_alone() -> Outcome {
    let sandbox = with_shared_key();
    let server = Nats::start(&sandbox)?;
    let mut run = sandbox.start(&server.batch("- --out results"));
    run.feed(&lines(&[sign(0)]));
    for _ in 0..4 {
        drop(stuck_worker(&sandbox, &server, "key"));
    }
    let _worker = server.worker("--keys keys");
    run.feed(&lines(&[sign(1)]));
    run.end().exits(3, "line 1: its chunk went to 4 workers").exits(3, "1 done, 1 failed");
    Ok(())
}

fn a_run_waits_for_a_worker_and_leaves_no_stream() -> Outcome {
    let sandbox = with_shared_key();
    sandbox.write("jobs", lines(&[sign(0)]));
    let server = Nats::start(&sandbox)?;
    let waiting =
        |out: &str| sandbox.start(&server.batch(&format!("jobs --out {out}"))).says("waiting for a worker");
    let (stopped, patient, killed) = (waiting("a"), waiting("b"), waiting("c"));
    drop(killed);
    stopped.signalled("INT").exits(130, "ran 0 jobs");
    assert_eq!(server.streams(), 2);
    let _worker = server.worker("--keys keys");
    patient.end().exits(0, "1 done");
    wait_until("the killed run's stream go", || server.streams() == 0);
    sandbox.run(&server.batch("jobs --out a --resume")).succeeds();
    assert!(sandbox.read("a") == sandbox.read("b"));
    Ok(())
}
