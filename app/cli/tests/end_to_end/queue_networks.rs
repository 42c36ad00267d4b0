//! The queue over slow links, in a cluster that loses a node, and under an account's limits.

use std::net::TcpListener;

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{random_bytes, seeded, trials};
use serde_json::{Value, json};

use crate::nats::{JETSTREAM, Nats};
use crate::passphrases::with_locked_key;
use crate::running::wait_until;
use crate::sandbox::{Outcome, Sandbox, lines};
use crate::throttle::Throttle;

pub fn tests() -> Vec<Trial> {
    trials![
        a_worker_on_a_slow_link_gets_each_chunk_once,
        a_submitter_on_a_slow_link_sends_each_chunk_once,
        a_run_outlives_the_node_that_leads_its_queue,
        silent_servers_in_the_list_are_passed_over,
        the_queue_fits_the_accounts_limits,
        a_missing_permission_is_named,
        a_worker_signs_digests_with_an_encrypted_key,
    ]
}

const LARGE_BYTES: usize = 900_000;

fn root_of_file(id: usize, file: &str) -> Value {
    json!({"id": id, "op": "root", "scheme": "rfc6962", "leaves": [{"file": file}, format!("{id:08}")]})
}

/// Writes so many `jobs` that each carry a file of so many `bytes`, and gives the results of a local run.
fn write_jobs(sandbox: &Sandbox, jobs: usize, bytes: usize) -> String {
    sandbox.write("file", random_bytes(&mut seeded(1), bytes));
    sandbox.write("jobs", lines(&Vec::from_iter((0..jobs).map(|id| root_of_file(id, "file")))));
    sandbox.run("batch jobs").succeeds().out
}

/// The chunk takes longer to arrive than the server waits for a word about it.
fn a_worker_on_a_slow_link_gets_each_chunk_once() -> Outcome {
    let sandbox = Sandbox::new();
    let (server, expected) = (Nats::start(&sandbox)?, write_jobs(&sandbox, 2, LARGE_BYTES));
    let link = Throttle::to(server.address(), 1.2);
    let _worker = sandbox.start(&format!("worker --nats {}", link.address)).says("waiting for jobs");
    assert_eq!(sandbox.run(&server.batch("jobs")).exits(0, "on 1 worker").out, expected);
    assert!(link.bytes() < 3 * LARGE_BYTES, "{} bytes crossed", link.bytes());
    Ok(())
}

fn a_submitter_on_a_slow_link_sends_each_chunk_once() -> Outcome {
    let sandbox = Sandbox::new();
    let (server, expected) = (Nats::start(&sandbox)?, write_jobs(&sandbox, 12, LARGE_BYTES));
    let (link, _worker) = (Throttle::to(server.address(), 8.0), server.worker(""));
    assert_eq!(
        sandbox.run(&format!("batch jobs --nats {}", link.address)).exits(0, "on 1 worker").out,
        expected
    );
    assert!(link.bytes() < 13 * LARGE_BYTES, "{} bytes crossed", link.bytes());
    Ok(())
}

fn a_run_outlives_the_node_that_leads_its_queue() -> Outcome {
    let sandbox = Sandbox::new();
    let (mut nodes, expected) = (Nats::cluster(&sandbox)?, write_jobs(&sandbox, 600, 20_000));
    let addresses = nodes.each_ref().map(Nats::address).join(",");
    let _worker = sandbox.start(&format!("worker --nats {addresses}")).says("waiting for jobs");
    let mut run = sandbox.start(&format!("batch - --nats {addresses} --out results"));
    let jobs = sandbox.text("jobs");
    let (early, late) = jobs.split_at(jobs.match_indices('\n').nth(299).unwrap().0 + 1);
    run.feed(early);
    wait_until("a result", || sandbox.lines_in("results") > 0 || !run.is_alive());

    let stream = nodes[0].ask("STREAM.LIST")["streams"][0].clone();
    assert_eq!([&stream["config"]["num_replicas"], &stream["config"]["max_bytes"]], [3, 1 << 30]);
    nodes.iter_mut().find(|node| stream["cluster"]["leader"] == node.name()).unwrap().kill();
    run.feed(late);
    run.end().exits(0, "on 1 worker");
    assert_eq!(sandbox.text("results"), expected);
    Ok(())
}

fn silent_servers_in_the_list_are_passed_over() -> Outcome {
    let sandbox = Sandbox::new();
    let (server, expected) = (Nats::start(&sandbox)?, write_jobs(&sandbox, 1, 10));
    let (silent, _worker) = ([0; 3].map(|_| TcpListener::bind("127.0.0.1:0").unwrap()), server.worker(""));
    let silent = silent.each_ref().map(|listener| listener.local_addr().unwrap().to_string());
    assert_eq!(
        sandbox.run(&format!("batch jobs --nats {},{}", silent.join(","), server.address())).succeeds().out,
        expected
    );
    sandbox.run(&format!("batch jobs --nats {}", silent[0])).exits(3, "does not answer");
    Ok(())
}

fn the_queue_fits_the_accounts_limits() -> Outcome {
    let sandbox = Sandbox::new();
    let expected = write_jobs(&sandbox, 40, 100_000);
    for (limits, place) in [
        ("max_mem: 20MB, max_file: 0, max_bytes_required: true", "on 1 worker"),
        ("max_mem: 0, max_file: 1GB", "on 1 worker"),
        ("max_mem: 300KB, max_file: 0", "on 1 worker"),
        // No job fits, so all run at home.
        ("max_mem: 50KB, max_file: 0", "on cpu"),
    ] {
        let account =
            format!("accounts {{ A {{ jetstream {{ {limits} }}, users: [{{ user: ali, password: x }}] }} }}");
        let server = Nats::with(&sandbox, &format!("{JETSTREAM}\n{account}\nno_auth_user: ali"))?;
        let _worker = server.worker("");
        assert_eq!(
            sandbox.run(&server.batch("jobs --backend cpu")).exits(0, place).out,
            expected,
            "{limits}"
        );
    }
    Ok(())
}

fn a_missing_permission_is_named() -> Outcome {
    let sandbox = Sandbox::new();
    write_jobs(&sandbox, 1, 10);
    for (permissions, subject) in [
        (r#"publish: { deny: "$JS.>" }"#, "$JS.API"),
        (r#"publish: { deny: "hashgrove.v1.*.chunk.>" }"#, ".chunk."),
        (r#"subscribe: { deny: "_INBOX.>" }"#, "_INBOX"),
    ] {
        let users = format!(
            "authorization {{ users: [{{ user: ali, password: x, permissions: {{ {permissions} }} }}] }}"
        );
        let server = Nats::with(&sandbox, &format!("{JETSTREAM}\n{users}"))?;
        sandbox
            .run(&format!("batch jobs --nats ali:x@{}", server.address()))
            .exits(2, "denies this user a permission")
            .exits(2, subject);
    }
    Ok(())
}

fn a_worker_signs_digests_with_an_encrypted_key() -> Outcome {
    let sandbox = with_locked_key();
    sandbox.write("keys/remote", sandbox.read("locked"));
    sandbox.write("remote.pub", sandbox.read("key.pub"));
    let sign = |key| {
        lines(&[
            json!({"op": "sign", "key": key, "digest": "ab".repeat(32), "prehash": "SHA2-256", "deterministic": true}),
        ])
    };
    let server = Nats::start(&sandbox)?;
    sandbox
        .run(&format!("worker --nats {} --keys keys --passphrase-file hello", server.address()))
        .exits(2, "passphrase is wrong");
    let _worker = server.worker("--keys keys --passphrase-file pass");
    assert_eq!(
        sandbox.pipe(&server.batch("-"), sign("remote")).succeeds().out,
        sandbox.pipe("batch -", sign("key")).out
    );
    Ok(())
}
