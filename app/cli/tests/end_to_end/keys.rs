//! Making keys, and reading them as people really keep them.

use hashgrove_tests::trial::Trial;
use hashgrove_tests::{trials, vectors};

use crate::sandbox::{Outcome, Sandbox, is_known_signature, seed};

pub fn tests() -> Vec<Trial> {
    trials![
        a_drafts_key_is_raw_and_has_a_count,
        a_seed_gives_the_known_key,
        keygen_replaces_nothing,
        keys_open_however_they_were_saved,
        a_bad_key_is_named_for_what_it_is,
        raw_keys_need_their_scheme,
        published_key_files_open,
    ]
}

fn a_seed_gives_the_known_key() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.run("key info key").exits(0, "3b56e816847f000386aeec2e2bb9e1b5");
    let [private, public] =
        ["key", "key.pub"].map(|file| sandbox.run(&format!("key info {file} --json")).json().remove(0));
    assert!(
        private["kind"] == "private"
            && public["kind"] == "public"
            && private["fingerprint"] == public["fingerprint"]
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&sandbox.path("key").metadata().unwrap().permissions())
            & 0o777,
        0o600
    );

    let typed = format!("\u{feff}0x{}\r\n", seed().to_uppercase());
    assert_eq!(
        sandbox.pipe("keygen SLH_DSA_SHA2_128F --seed-file - --out -", typed).succeeds().bytes,
        sandbox.read("key")
    );
    sandbox.run("keygen slh-dsa-sha2-128f --out short --seed 0011").exits(2, "the seed is 2 bytes");
    assert!(
        !sandbox
            .run("keygen slh-dsa-sha2-128f --out bad --seed secretzz")
            .exits(2, "not hex")
            .err
            .contains("secret")
    );
    sandbox.run("keygen slh-dsa-sha2-128 --out other").exits(2, "nearest names are slh-dsa-sha2-128s");
    Ok(())
}

fn keygen_replaces_nothing() -> Outcome {
    let sandbox = Sandbox::with_key();
    let before = sandbox.read("key");
    sandbox.run("keygen slh-dsa-sha2-128f --out key").exits(2, "it exists");
    assert_eq!(sandbox.read("key"), before);

    sandbox.write("new.pub", "mine");
    sandbox.run("keygen slh-dsa-sha2-128f --out new").exits(2, "new.pub: it exists");
    assert!(!sandbox.path("new").exists() && sandbox.read("new.pub") == b"mine");
    Ok(())
}

fn keys_open_however_they_were_saved() -> Outcome {
    let sandbox = Sandbox::with_key();
    let pem = sandbox.text("key");
    let utf16: Vec<_> = format!("\u{feff}{pem}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        pem.replace('\n', "\r\n"),
        format!("Bag Attributes\n  name: café\n{pem}\nkeep this safe\n"),
        format!("\u{feff}{}", pem.trim_end()),
        pem.replace('\n', "  \n    "),
        format!("{}{pem}", sandbox.text("key.pub")),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert!(is_known_signature(
            &sandbox.pipe("sign --key - hello --deterministic --out -", saved).succeeds().bytes
        ));
    }
    Ok(())
}

fn a_bad_key_is_named_for_what_it_is() -> Outcome {
    let sandbox = Sandbox::with_key();
    sandbox.run("keygen slh-dsa-sha2-128f --out other").succeeds();
    let pem = sandbox.text("key");
    let cases = [
        (sandbox.text("key.pub"), "this is a public key"),
        (pem.replacen("-\n", "-\nProc-Type: 4,ENCRYPTED\n\n", 1), "encrypted"),
        (pem.replace("PRIVATE", "OPENSSH PRIVATE"), "OPENSSH PRIVATE KEY"),
        (
            pem.replace("AQIDBAUG", "AQIDBAUH")
                .replace("AAECAwQF", "AAECAwQG")
                .replace("BAgMEBQY", "BAgMEBQZ"),
            "corrupt",
        ),
        (pem[..pem.len() - 30].into(), "corrupt"),
        (pem.replacen('M', "*", 1), "corrupt"),
        (format!("{pem}{}", sandbox.text("other")), "several different keys"),
        ("ab".repeat(32), "not hex or bare Base64"),
        (String::new(), "empty"),
        (" ".repeat(2 << 20), "too large"),
    ];
    for (contents, cause) in cases {
        sandbox.write("bad", contents);
        sandbox.run("sign --key bad hello").exits(2, cause);
        assert!(!sandbox.path("hello.sig").exists());
    }
    sandbox.run("sign --key absent hello").exits(2, "cannot read absent");
    sandbox
        .run("sign --key key --scheme slh-dsa-sha2-128s hello")
        .exits(2, "the key is for slh-dsa-sha2-128f");
    Ok(())
}

fn raw_keys_need_their_scheme() -> Outcome {
    const SCHEME: &str = "--scheme sphincs-sha256-128f-simple";
    let sandbox = Sandbox::with_key();
    sandbox.run("keygen sphincs-sha256-128f-simple --out raw").exits(0, "superseded");
    sandbox.run("sign --key raw hello").exits(2, "name its scheme");
    sandbox.run(&format!("sign --key raw hello {SCHEME}")).succeeds();
    sandbox.run(&format!("verify --key raw.pub hello {SCHEME}")).exits(0, "hello: valid");
    sandbox.run(&format!("sign --key raw.pub hello {SCHEME}")).exits(2, "this is a public key");
    sandbox.run(&format!("sign --key raw hello {SCHEME} --context x")).exits(2, "takes no context");
    sandbox.run(&format!("sign --key raw hello {SCHEME} --prehash sha2-256")).exits(2, "takes no pre-hash");
    sandbox.run("key info raw --scheme slh-dsa-sha2-128f").exits(2, "or of another scheme");
    for target in ["raw", "raw.pub"] {
        sandbox.run(&format!("sign --key key hello --out {target}")).exits(2, "it holds a key");
    }
    Ok(())
}

fn published_key_files_open() -> Outcome {
    let sandbox = Sandbox::new();
    let published = vectors::json("slh-dsa/keys/pkcs8.json")?;
    let keys = vectors::list(&published["keys"]);
    assert_eq!(keys.len(), 24);
    for key in keys {
        for contents in [key["privateKeyPem"].as_str().unwrap().into(), vectors::bytes(&key["spkiDer"])] {
            let info = &sandbox.pipe("key info - --json", contents).succeeds().json()[0];
            assert_eq!(info["scheme"], vectors::scheme_of(key).to_string());
            assert_eq!(vectors::bytes(&info["public_key"]), vectors::bytes(&key["pk"]));
        }
    }
    for part in ["private", "public", "cert"] {
        sandbox.write(
            part,
            std::fs::read(vectors::path(&format!("slh-dsa/keys/rfc9909-sha2-128s-{part}.pem"))?).unwrap(),
        );
    }
    sandbox.run("sign --key private cert").succeeds();
    sandbox.run("verify --key public cert").succeeds();
    sandbox.run("verify --key cert cert").exits(0, "chain, dates and key usage are not checked");
    sandbox.run("sign --key cert public").exits(2, "this is a certificate");
    Ok(())
}

fn a_drafts_key_is_raw_and_has_a_count() -> Outcome {
    let (sandbox, scheme) = (Sandbox::new(), "slh-dsa-sha2-192-24-ipd");
    let case = hashgrove_tests::vectors::draft_case(scheme.parse().unwrap())?;
    for (name, field) in
        [("keys/key", "sk"), ("key.pub", "pk"), ("note", "message"), ("note.sig", "signature")]
    {
        sandbox.write(name, hashgrove_tests::vectors::bytes(&case[field]));
    }
    let verify = format!("verify --key key.pub note --context-hex {}", case["context"].as_str().unwrap());
    sandbox.run_with(&verify, &["--scheme", scheme]).succeeds();
    sandbox.run(&verify).exits(2, "name its scheme");
    sandbox
        .run_with("sign --key keys/key keys", &["--scheme", scheme])
        .exits(2, "move the key out of the folder");

    let info = sandbox.run_with("key info key.pub --json", &["--scheme", scheme]).succeeds().json().remove(0);
    assert!(
        info["draft"] == true && info["signatures_made"] == 0 && info["signatures_left"] == 1 << 24,
        "{info}"
    );
    for page in ["list", "keygen --help"] {
        assert!(sandbox.run(page).succeeds().out.contains("a draft, NIST SP 800-230"), "{page}");
    }
    Ok(())
}
