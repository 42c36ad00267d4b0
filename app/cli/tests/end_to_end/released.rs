//! What each release stored opens whole. The files under `tests/released` never change, and their keys are throwaway.

use std::path::Path;

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::sandbox::{Outcome, Sandbox};

pub fn tests() -> Vec<Trial> {
    trials![
        stateless_keys_and_signatures_of_0_1_0_open,
        stateful_keys_of_0_1_0_go_on_from_their_index,
        proofs_and_copaths_of_0_1_0_hold,
        a_batch_of_0_1_0_resumes,
        a_recording_and_a_profile_of_0_1_0_are_read,
        a_manifest_a_ledger_and_split_keys_of_0_2_0_open,
    ]
}

fn copy_of(release: &str) -> Sandbox {
    let (sandbox, folder) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(release));
    for entry in
        WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
    {
        let name = entry.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        sandbox.write(name, std::fs::read(entry.path()).unwrap());
    }
    sandbox
}

fn sha256_start(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}

fn stateless_keys_and_signatures_of_0_1_0_open() -> Outcome {
    let sandbox = copy_of("0.1.0");
    sandbox.run("verify --key slh.key.pub folder --no-manifest").exits(0, "all 2 files are valid");
    sandbox.run("verify --key slh.key.pub folder").exits(1, "--no-manifest");
    sandbox.run("sign --key slh.key folder").succeeds();
    sandbox.run("verify --key slh.key.pub folder").exits(0, "all 2 files are valid");

    let sphincs = "--scheme sphincs-sha256-128f-simple message.txt";
    sandbox.run(&format!("verify --key sphincs.key.pub {sphincs} --sig sphincs.sig")).succeeds();
    sandbox.run(&format!("sign --key sphincs.key {sphincs}")).succeeds();
    sandbox.run(&format!("verify --key sphincs.key.pub {sphincs}")).succeeds();
    Ok(())
}

fn stateful_keys_of_0_1_0_go_on_from_their_index() -> Outcome {
    let sandbox = copy_of("0.1.0");
    let cache = sandbox.read("lms.key.cache");
    for (family, next) in [("lms", 3), ("hss", 37), ("xmssmt", 33)] {
        let verify =
            format!("verify --key {family}.key.pub --scheme {family} message.txt --sig {family}.sig");
        sandbox.run(&verify).succeeds();
        let signed = sandbox
            .run(&format!("sign --key {family}.key message.txt --out {family}.sig --json --backend cpu"));
        assert_eq!(signed.json()[0]["index"], next);
        assert!(!signed.err.contains("cache") && !signed.err.contains("ledger"), "{}", signed.err);
        sandbox.run(&verify).succeeds();
    }
    assert_eq!(sandbox.read("lms.key.cache"), cache);
    Ok(())
}

fn proofs_and_copaths_of_0_1_0_hold() -> Outcome {
    let sandbox = copy_of("0.1.0");
    for (tree, leaves, proofs, root) in [
        (
            "rfc6962",
            "log.txt --format lines",
            "rfc6962-proofs.jsonl",
            "3b0efa5ec3137f759846df4335e292955ae68c96297c3e47080ebbf683ed5cd0",
        ),
        (
            "ssz --height 32 --mix-length 3",
            "deposits.txt",
            "ssz-proofs.jsonl",
            "9e0c89062c30542c0a230aa95c199c7ad804179da7927a332588dff476cb2ddb",
        ),
    ] {
        sandbox.run(&format!("tree root {tree} {leaves}")).exits(0, root);
        sandbox.run(&format!("tree verify {tree} {proofs} --size 3 --root {root}")).succeeds();
        sandbox.run(&format!("batch {proofs}")).succeeds();
    }
    let leaves =
        sandbox.run("ggm expand ggm-chacha20 --copath-file copath.hex --depth 6 --punctured 9 --out -");
    assert_eq!(sha256_start(&leaves.bytes), "812ebb6cd61cf321");
    Ok(())
}

fn a_batch_of_0_1_0_resumes() -> Outcome {
    let sandbox = copy_of("0.1.0");
    sandbox.run("batch jobs.jsonl --out results.jsonl --resume").exits(0, " earlier, 6 done");
    assert_eq!(sha256_start(&sandbox.read("results.jsonl")), "8d5692bbfb0c1e33");
    Ok(())
}

fn a_recording_and_a_profile_of_0_1_0_are_read() -> Outcome {
    let sandbox = copy_of("0.1.0");
    assert!(!sandbox.run("tune --replay recording.jsonl").exits(0, "winner").err.contains("cut short"));
    sandbox.write(".home/profiles/slh-dsa-sha2-128f.sign.33792.cuda.json", sandbox.read("profile.json"));
    sandbox.run("profiles list").exits(0, "NVIDIA H200");
    Ok(())
}

fn a_manifest_a_ledger_and_split_keys_of_0_2_0_open() -> Outcome {
    let sandbox = copy_of("0.2.0");
    sandbox.run("verify --key whole.key.pub folder message.txt").exits(0, "all 3 files are valid");
    // The backup has never signed, so only the ledger knows of the first two indices.
    for (key, next) in [("backup", 2), ("whole", 3), ("part", 925)] {
        let signed = sandbox.run(&format!("sign --key {key}.key message.txt --json --backend cpu"));
        assert_eq!(signed.json()[0]["index"], next);
        sandbox.run("verify --key whole.key.pub message.txt").succeeds();
    }
    Ok(())
}
