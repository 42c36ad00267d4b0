//! Keys under a passphrase.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;

use crate::openssl::openssl;
use crate::sandbox::{Outcome, Sandbox, as_windows_saves, is_known_signature, lines, seed};

pub fn tests() -> Vec<Trial> {
    trials![
        keys_go_to_and_from_openssl,
        a_passphrase_file_reads_as_it_was_saved,
        a_batch_opens_and_makes_encrypted_keys
    ]
}

/// With the known key, encrypted as `locked` under the passphrase in `pass`.
pub fn with_locked_key() -> Sandbox {
    let sandbox = Sandbox::with_key();
    sandbox.write("pass", "open sésame\n");
    sandbox
        .run(&format!("keygen slh-dsa-sha2-128f --out locked --passphrase-file pass --seed {}", seed()))
        .succeeds();
    sandbox
}

fn signs(sandbox: &Sandbox, key: &str) -> bool {
    let sign = format!("sign --key {key} --passphrase-file pass hello --deterministic --out -");
    is_known_signature(&sandbox.run(&sign).succeeds().bytes)
}

fn keys_go_to_and_from_openssl() -> Outcome {
    let sandbox = with_locked_key();
    let openssl = openssl(&sandbox)?;
    assert_eq!(openssl("pkey -in locked -passin file:pass").bytes, sandbox.read("key"));
    for options in ["", "-outform DER", "-v2 aes-128-cbc -v2prf hmacWithSHA1", "-v2 des3", "-scrypt"] {
        openssl(&format!("pkcs8 -topk8 -in key -passout file:pass -out theirs {options}"));
        assert!(signs(&sandbox, "theirs"), "{options}");
    }
    openssl("pkcs8 -topk8 -in key -passout file:pass -out old -v1 PBE-SHA1-3DES");
    sandbox.run("key info old --passphrase-file pass").exits(2, "-v2 aes-256-cbc");

    // A key file must not be able to demand hours.
    let mut der = pem::parse(sandbox.read("locked")).unwrap().into_contents();
    let rounds = der.windows(5).position(|bytes| bytes == [2, 3, 0x09, 0x27, 0xc0]).unwrap();
    der.insert(rounds + 2, 5);
    // Each SEQUENCE around the count grows by that byte, as the count does.
    [2, 4, 17, 19, 32, rounds + 1].into_iter().for_each(|length| der[length] += 1);
    sandbox.pipe("key info - --passphrase-file pass", der).exits(2, "20 million rounds");
    Ok(())
}

fn a_passphrase_file_reads_as_it_was_saved() -> Outcome {
    let sandbox = with_locked_key();
    assert!(sandbox.text("locked").starts_with("-----BEGIN ENCRYPTED PRIVATE KEY"));
    for saved in
        ["open sésame".into(), "\u{feff}open sésame\r\nnotes".into(), as_windows_saves("open sésame\n")]
    {
        sandbox.write("pass", saved);
        assert!(signs(&sandbox, "locked"));
    }
    assert_eq!(sandbox.run("key public locked --passphrase-file pass").bytes, sandbox.read("key.pub"));
    sandbox.run("sign --key locked hello").exits(2, "--passphrase-file");
    sandbox
        .pipe("sign --key locked hello --passphrase-file -", "open sésame ")
        .exits(2, "the passphrase is wrong");
    assert!(
        !sandbox
            .run("sign --key locked hello --passphrase-file hunter2")
            .exits(2, "not shown")
            .err
            .contains("hunter2")
    );
    sandbox
        .run("sign --key locked hello --passphrase-file pass --out pass")
        .exits(2, "no output replaces an input");
    sandbox.run("sign --key key hello --out locked").exits(2, "it holds a key");

    sandbox.pipe("keygen slh-dsa-sha2-128f --out new --passphrase-file -", "\n").exits(2, "1 to 1,023 bytes");
    sandbox.run("keygen slh-dsa-sha2-128f --out new --encrypt").exits(2, "there is none");
    for scheme in ["lms-sha256-m32-h5-w1", "sphincs-sha256-128f-simple"] {
        sandbox
            .run(&format!("keygen {scheme} --out new --passphrase-file pass"))
            .exits(2, "cannot be put under a passphrase");
    }
    assert!(!sandbox.path("new").exists() && !sandbox.path("new.pub").exists());
    Ok(())
}

fn a_batch_opens_and_makes_encrypted_keys() -> Outcome {
    let sandbox = with_locked_key();
    let sign = |key| json!({"op": "sign", "key": key, "message": {"file": "hello"}, "deterministic": true});
    let keygen = json!({"op": "keygen", "scheme": "slh-dsa-sha2-128f", "seed": seed(), "out": "new"});
    let results = sandbox
        .pipe("batch - --passphrase-file pass", lines(&[keygen, sign("locked"), sign("new"), sign("key")]))
        .succeeds()
        .json();
    assert!(
        results[1..]
            .iter()
            .all(|result| is_known_signature(&hex::decode(result["signature"].as_str().unwrap()).unwrap()))
    );
    assert!(sandbox.text("new").contains("ENCRYPTED"));
    Ok(())
}
