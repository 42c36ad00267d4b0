//! Keys and signatures to and from OpenSSL 3.5 or later: `HASHGROVE_OPENSSL`, or else `openssl`.

use hashgrove::SignatureScheme;
use hashgrove_tests::trial::{Missing, Trial, trial};
use hashgrove_tests::trials;

use crate::sandbox::{Outcome, Ran, Sandbox};

pub fn tests() -> Vec<Trial> {
    let standard = SignatureScheme::all().filter(|scheme| !scheme.is_superseded());
    let each =
        standard.map(|scheme| trial(format!("openssl_agrees_on::{scheme}"), move || agrees_on(scheme)));
    each.chain(trials![openssls_other_files_are_named]).collect()
}

pub fn openssl(sandbox: &Sandbox) -> Result<impl Fn(&str) -> Ran, Missing> {
    let program = std::env::var_os("HASHGROVE_OPENSSL").unwrap_or("openssl".into());
    let listed = sandbox.command(&program, "list -signature-algorithms").output();
    if !listed.is_ok_and(|listed| String::from_utf8_lossy(&listed.stdout).contains("SLH-DSA")) {
        return Err(Missing::Tool("OpenSSL 3.5 or later was not found".into()));
    }
    Ok(move |arguments: &str| Ran::of(&mut sandbox.command(&program, arguments)).succeeds())
}

fn agrees_on(scheme: SignatureScheme) -> Outcome {
    let sandbox = Sandbox::new();
    let openssl = openssl(&sandbox)?;
    sandbox.write("text", "a message\n");

    // Our key: OpenSSL writes the same files for it, and the same deterministic signature.
    sandbox.run(&format!("keygen {scheme} --out ours")).succeeds();
    assert_eq!(openssl("pkey -in ours").bytes, sandbox.read("ours"));
    assert_eq!(openssl("pkey -in ours -pubout").bytes, sandbox.read("ours.pub"));
    sandbox.run("sign --key ours text --deterministic --context C").succeeds();
    let theirs =
        openssl("pkeyutl -sign -inkey ours -in text -pkeyopt deterministic:1 -pkeyopt context-string:C")
            .bytes;
    assert!(theirs == sandbox.read("text.sig"), "the signatures differ");

    // Its key, as DER: each accepts the other's hedged signature.
    openssl(&format!("genpkey -algorithm {scheme} -outform DER -out theirs"));
    openssl("pkey -in theirs -pubout -outform DER -out theirs.pub");
    sandbox.run("sign --key theirs text").succeeds();
    openssl("pkeyutl -verify -pubin -inkey theirs.pub -in text -sigfile text.sig");
    openssl("pkeyutl -sign -inkey theirs -in text -out text.sig");
    sandbox.run("verify --key theirs.pub text").succeeds();
    sandbox.run("key info theirs").exits(0, &openssl("dgst -sha256 -r theirs.pub").out[..64]);
    Ok(())
}

fn openssls_other_files_are_named() -> Outcome {
    let sandbox = Sandbox::with_key();
    let openssl = openssl(&sandbox)?;
    for (command, status, said) in [
        ("pkey -in key -text", 0, "slh-dsa-sha2-128f"),
        ("pkcs8 -topk8 -in key -passout pass:word", 2, "encrypted"),
        ("pkcs8 -topk8 -in key -passout pass:word -outform DER", 2, "encrypted"),
        ("genpkey -algorithm ED25519", 2, "1.3.101.112"),
    ] {
        sandbox.pipe("key info -", openssl(command).bytes).exits(status, said);
    }
    Ok(())
}
