//! Reaching a server, and being let in.

use std::net::TcpListener;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::nats::{JETSTREAM, Nats};
use crate::openssl::openssl;
use crate::sandbox::{Outcome, Sandbox, with};

pub fn tests() -> Vec<Trial> {
    trials![
        a_server_that_is_of_no_use_is_exit_3,
        a_password_works_and_is_not_shown,
        a_password_that_breaks_its_url_is_not_dialled,
        a_worker_with_keys_refuses_a_server_that_lets_anybody_in,
        the_set_up_in_the_help_runs_as_written,
        tls_works,
        credentials_work
    ]
}

/// With these `options`, a worker and a batch both get in.
fn serves(sandbox: &Sandbox, options: &str) {
    let _worker = sandbox.start(&format!("worker {options}")).says("waiting for jobs");
    let job = json!({"op": "root", "scheme": "rfc6962", "leaves": []});
    sandbox.pipe(&format!("batch - {options}"), format!("{job}\n")).exits(0, "on 1 worker with cpu");
}

#[track_caller]
fn refuses(sandbox: &Sandbox, options: &str, status: i32, cause: &str) {
    for command in ["batch -", "worker"] {
        let ran = sandbox.start(&format!("{command} {options}")).end().exits(status, cause);
        assert!(!ran.err.contains("sesame"), "{}", ran.err);
    }
}

fn a_server_that_is_of_no_use_is_exit_3() -> Outcome {
    let sandbox = Sandbox::new();
    let closed = TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).unwrap();
    refuses(
        &sandbox,
        &format!("--nats nats://{closed}"),
        3,
        &format!("cannot connect to the NATS server at {closed}"),
    );
    refuses(&sandbox, "--nats http://user:sesame@127.0.0.1", 2, "--nats takes a URL");
    sandbox.run("worker").exits(2, "--nats");
    sandbox.run(&format!("worker --nats {closed} --keys absent")).exits(2, "cannot read absent");
    let server = Nats::with(&sandbox, "")?;
    refuses(&sandbox, &format!("--nats {}", server.address()), 3, "nats-server -js");
    Ok(())
}

fn a_password_works_and_is_not_shown() -> Outcome {
    let sandbox = Sandbox::new();
    let server =
        Nats::with(&sandbox, &format!("{JETSTREAM}\nauthorization {{ user: ali, password: \"sesame@1\" }}"))?;
    serves(&sandbox, &format!("--nats nats://ali:sesame%401@{}", server.address()));
    refuses(&sandbox, &format!("--nats nats://ali:sesame@{}", server.address()), 2, "authorization");
    Ok(())
}

fn a_password_that_breaks_its_url_is_not_dialled() -> Outcome {
    let sandbox = Sandbox::new();
    for user in [
        "localhost:1/sesame",
        "localhost:1?sesame",
        "localhost:1#sesame",
        "localhost:1,sesame",
        "ali:sesame/1",
        "ali:1@localhost,sesame",
    ] {
        refuses(&sandbox, &format!("--nats nats://{user}@127.0.0.1:1"), 2, "must be percent-encoded");
    }
    refuses(&sandbox, "--nats 127.0.0.1:1 --nats-token-file sesame", 2, "not shown");
    Ok(())
}

fn a_worker_with_keys_refuses_a_server_that_lets_anybody_in() -> Outcome {
    const USERS: &str = "authorization { users: [{ user: ali, password: sesame }] }";
    let sandbox = Sandbox::with_key();
    sandbox.write("keys/key", sandbox.read("key"));
    sandbox.write("password", "\u{feff}sesame\r\n");
    let mut server = Nats::with(&sandbox, JETSTREAM)?;
    let worker = format!("worker --nats {} --keys keys", server.address());
    let as_ali = format!("{worker} --nats-user ali --nats-password-file password");

    // It is on loopback at first, and comes back listening everywhere.
    let running = sandbox.start(&worker).says("waiting for jobs");
    server.host = "0.0.0.0";
    server.restart()?;
    running.end().exits(2, "lets anybody in");
    sandbox.start(&worker).end().exits(2, "nats-server -js -a 127.0.0.1");
    serves(&sandbox, &format!("--nats {}", server.address()));

    sandbox.write("nats.conf", format!("{JETSTREAM}\n{USERS}\nno_auth_user: ali"));
    server.restart()?;
    sandbox.start(&as_ali).end().exits(2, "lets anybody in");

    sandbox.write("nats.conf", format!("{JETSTREAM}\n{USERS}"));
    server.restart()?;
    let _worker = sandbox.start(&as_ali).says("waiting for jobs");
    sandbox.write("jobs", json!({"op": "sign", "key": "key", "message": ""}).to_string());
    let batch = format!(
        "NATS_USER=ali NATS_PASSWORD=sesame; export NATS_USER NATS_PASSWORD; hashgrove {}",
        server.batch("jobs")
    );
    sandbox.shell(&batch).exits(0, "on 1 worker");
    Ok(())
}

fn the_set_up_in_the_help_runs_as_written() -> Outcome {
    let sandbox = Sandbox::with_key();
    let _ = openssl(&sandbox)?;
    sandbox.write("keys/key", sandbox.read("key"));
    sandbox.write("jobs.jsonl", json!({"op": "sign", "key": "key", "message": ""}).to_string());
    let help = sandbox.run("worker --help").out;
    let commands = |start: &'static str| help.lines().filter_map(move |line| line.trim().strip_prefix(start));
    for rest in commands("(umask") {
        sandbox
            .shell(&format!(
                "openssl() {{ \"${{HASHGROVE_OPENSSL:-$(which openssl)}}\" \"$@\"; }}; (umask{rest}"
            ))
            .succeeds();
    }
    assert_eq!(Vec::from_iter(commands("nats-server ")), ["-js -c nats.conf"]);
    let mut server = Nats::with(&sandbox, &format!("{JETSTREAM}\n{}", sandbox.text("nats.conf")))?;
    server.host = "0.0.0.0";
    server.restart()?;

    let [worker, batch] =
        Vec::from_iter(commands("hashgrove ").map(|line| line.replace("queue:4222", &server.address())))
            .try_into()
            .unwrap();
    let _worker = sandbox.start(&worker).says("waiting for jobs");
    sandbox.run(&batch).exits(0, "on 1 worker");
    sandbox.run(&server.batch("jobs.jsonl")).exits(2, "authorization");
    sandbox
        .shell(&format!("export NATS_TOKEN=$(cat nats.token); hashgrove {}", server.batch("jobs.jsonl")))
        .succeeds();
    Ok(())
}

fn tls_works() -> Outcome {
    let sandbox = Sandbox::new();
    let openssl = openssl(&sandbox)?;
    let certify = |name: &str, more: &str| {
        let is_authority = more.is_empty();
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        openssl(&format!(
            "req -config /dev/null -x509 -addext basicConstraints=CA:{is_authority} {key} -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
        ));
    };
    let leaf = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1";
    for (name, more) in [("ca", ""), ("other", ""), ("server", leaf), ("client", leaf)] {
        certify(name, more);
    }
    let tls = "tls { cert_file: server.pem, key_file: server.key, ca_file: ca.pem, verify: true }";
    let server = Nats::with(&sandbox, &format!("{JETSTREAM}\n{tls}"))?;
    let (url, identity) =
        (format!("--nats tls://{}", server.address()), "--nats-cert client.pem --nats-key client.key");
    serves(&sandbox, &format!("{url} --nats-ca ca.pem {identity}"));
    refuses(&sandbox, &format!("{url} --nats-ca other.pem {identity}"), 3, "certificate");
    refuses(&sandbox, &format!("{url} --nats-ca ca.pem"), 3, "cannot connect");
    refuses(&sandbox, &format!("{url} --nats-ca absent {identity}"), 2, "cannot read absent");
    // Asking for TLS never ends in a connection without it.
    let plain = Nats::start(&sandbox)?;
    refuses(&sandbox, &format!("--nats {} --nats-ca ca.pem", plain.address()), 3, "cannot connect");
    Ok(())
}

/// The claims of `issuer` about `subject`, as NATS's own tool writes them.
fn token(issuer: &KeyPair, subject: &KeyPair, kind: &str, claims: Value) -> String {
    let nats = with(json!({"type": kind, "version": 2}), claims);
    let body = json!({"iat": 1, "iss": issuer.public_key(), "sub": subject.public_key(), "name": kind, "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), body];
    let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

fn credentials_work() -> Outcome {
    let sandbox = Sandbox::new();
    let (operator, system, account) =
        (KeyPair::new_operator(), KeyPair::new_account(), KeyPair::new_account());
    let unlimited = |names: &[&str]| Value::from_iter(names.iter().map(|&name| (name, -1)));
    let limits =
        unlimited(&["subs", "data", "payload", "conn", "mem_storage", "disk_storage", "streams", "consumer"]);
    let configuration = format!(
        "{JETSTREAM}\noperator: {}\nsystem_account: {}\nresolver: MEMORY\nresolver_preload {{ {1}: {}, {}: {} }}",
        token(&operator, &operator, "operator", json!({})),
        system.public_key(),
        token(&operator, &system, "account", json!({})),
        account.public_key(),
        token(&operator, &account, "account", json!({"limits": with(limits, json!({"wildcards": true}))})),
    );
    let server = Nats::with(&sandbox, &configuration)?;
    let credentials = |issuer| {
        let user = KeyPair::new_user();
        let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n");
        block("NATS USER JWT", token(issuer, &user, "user", unlimited(&["subs", "data", "payload"])))
            + &block("USER NKEY SEED", user.seed().unwrap())
    };
    sandbox.write("ours", credentials(&account));
    sandbox.write("windows", credentials(&account).replace('\n', "\r\n"));
    sandbox.write("theirs", credentials(&KeyPair::new_account()));
    let with_file = |name| format!("--nats {} --nats-creds {name}", server.address());
    serves(&sandbox, &with_file("ours"));
    serves(&sandbox, &with_file("windows"));
    refuses(&sandbox, &with_file("theirs"), 2, "authorization");
    refuses(&sandbox, &with_file("nats.conf"), 2, "cannot read nats.conf");
    Ok(())
}
