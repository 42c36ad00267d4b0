//! Several keys, digests in place of files, public keys, and quiet runs.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::sandbox::{Outcome, Sandbox, with};

pub fn tests() -> Vec<Trial> {
    trials![
        any_of_several_keys_may_have_signed,
        a_stateful_signature_gives_its_index,
        a_digest_stands_for_its_message,
        quiet_leaves_results_and_warnings
    ]
}

fn any_of_several_keys_may_have_signed() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("dist/a", "a");
    sandbox.run("keygen lms-sha256-m32-h5-w1 --out new").succeeds();
    sandbox.run("keygen slh-dsa-sha2-128f --out other").succeeds();
    sandbox.run("sign --key key hello").succeeds();
    // Its manifest has SHA-512, and the first key's would have SHA-256.
    sandbox.run("sign --key new dist").succeeds();
    let keys = "--key other.pub --key key.pub --key new.pub --scheme lms";
    let results = sandbox.run(&format!("verify {keys} hello dist --json")).succeeds().json();
    assert_eq!([&results[0]["key"], &results[1]["key"]], ["key.pub", "new.pub"]);
    sandbox.pipe(&format!("verify {keys} - --sig hello.sig"), "hello\n").exits(0, "valid, under key.pub");
    sandbox.pipe(&format!("verify {keys} - --sig hello.sig"), "").exits(1, "any of the 3 keys");
    sandbox.run("verify --key other.pub --key key.pub dist").exits(1, "any of the 2 keys");
    assert_eq!(sandbox.run("key public new --raw").succeeds().bytes, sandbox.read("new.pub"));
    Ok(())
}

fn a_stateful_signature_gives_its_index() -> Outcome {
    let sandbox = Sandbox::with_key();
    for scheme in ["hss-sha256-m32-h5-w1-h5-w1-h5-w1", "xmssmt-sha2-20-4-256"] {
        sandbox.run(&format!("keygen {scheme} --out {scheme}")).succeeds();
        sandbox.run(&format!("key skip {scheme} --count 1234")).succeeds();
        sandbox.run(&format!("sign --key {scheme} hello --force")).succeeds();
        assert_eq!(
            sandbox.run(&format!("verify --key {scheme}.pub hello --json")).succeeds().json()[0]["index"],
            1234
        );
    }
    Ok(())
}

fn a_digest_stands_for_its_message() -> Outcome {
    let (sandbox, digest) = (Sandbox::with_key(), hex::encode(Sha256::digest("hello\n")));
    let (by_digest, mode) = (format!("--digest {digest}"), "--prehash SHA2-256 --context C");
    sandbox.run(&format!("sign --key key hello {mode} --deterministic")).succeeds();
    sandbox.run(&format!("sign --key key {by_digest} {mode} --deterministic --out sig")).succeeds();
    assert!(sandbox.read("sig") == sandbox.read("hello.sig"));
    sandbox.run(&format!("verify --key key.pub {by_digest} {mode} --sig sig")).exits(0, "valid");
    sandbox
        .run(&format!("verify --key key.pub --digest {} {mode} --sig sig", "0".repeat(64)))
        .exits(1, "INVALID");
    sandbox.run(&format!("sign --key key {by_digest} --out sig")).exits(2, "--prehash SHA2-256");
    sandbox
        .run(&format!("sign --key key {by_digest} --prehash SHA2-512 --out sig"))
        .exits(2, "is 32 bytes, and one of SHA2-512 is 64");

    let job = json!({"op": "verify", "key": "key.pub", "digest": digest, "prehash": "SHA2-256", "context": "43", "signature": {"file": "sig"}});
    assert_eq!(sandbox.jobs(&[with(job.clone(), json!({}))])[0]["valid"], true);
    sandbox.each_fails_alone(
        &job,
        &[(json!({"message": ""}), "exclude each other"), (json!({"prehash": null}), "pre-hash function")],
    );
    Ok(())
}

fn quiet_leaves_results_and_warnings() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.write("dist/a", "a");
    sandbox.write("dist/b", "b");
    sandbox.write("jobs", r#"{"op":"root","scheme":"rfc6962","leaves":[]}"#);
    for command in ["sign --key key dist", "verify --key key.pub dist", "batch jobs"] {
        let (quiet, usual) = (sandbox.run(&format!("{command} --quiet")).succeeds(), sandbox.run(command));
        assert!(
            quiet.err.is_empty() && !usual.err.is_empty() && quiet.out == usual.out,
            "{command}: {}",
            quiet.err
        );
    }
    sandbox.pipe("tree root poseidon-t3 - --quiet", "1,2").exits(0, "insecure");
    Ok(())
}
