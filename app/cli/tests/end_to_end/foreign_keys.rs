//! Other programs' keys and signatures: each is used, or named for what it is.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use hashgrove::SignatureScheme;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use serde_json::json;

use crate::sandbox::{Outcome, Sandbox, as_windows_saves};

pub fn tests() -> Vec<Trial> {
    trials![
        other_programs_files_give_their_answers,
        each_hash_identifier_fixes_its_prehash,
        a_signature_may_be_text,
        containers_are_named,
        what_the_rfcs_forbid_is_refused,
    ]
}

fn other_programs_files_give_their_answers() -> Outcome {
    let sandbox = Sandbox::with_inputs()?;
    let verify = |folder: &str, key: &str, signature: &str, more: &str| {
        sandbox.run(&format!("verify --key {folder}/{key} --sig {folder}/{signature} {more}"))
    };
    for (folder, name, more) in [
        ("signature-encoding", "a", "--scheme xmss"),
        ("hash-slh-dsa-keys", "a", ""),
        ("older-stateful-keys", "a-botan-xmss", ""),
        ("older-stateful-keys", "d-bc-hss", ""),
    ] {
        let (key, signature) = (format!("{name}.pub"), format!("{name}.sig"));
        verify(folder, &key, &signature, &format!("{more} {folder}/msg")).exits(0, "msg: valid");
        verify(folder, &key, &signature, &format!("{more} README.md")).exits(1, "INVALID");
    }
    verify("signature-encoding", "c.pub", "c.p7s", "signature-encoding/c.txt").exits(2, "is CMS");
    sandbox
        .run("key info public/ietf-bc-hash-slh-dsa-sha2-128s_priv.der")
        .exits(0, "only for HashSLH-DSA with SHA2-256");
    sandbox.run("key info certificates/a.cer").exits(0, "public key       40c5b9c7a413").exits(0, "chain");
    sandbox.run("key info public/rfc9802-hss-cert.pem").exits(0, "public key       0000000100000005");
    sandbox.run("key info key-messages/c-newline.der").exits(0, "40c5b9c7a413");
    for scheme in ["", "--scheme hss", "--scheme lms-sha256-m32-h5-w8"] {
        let sign = format!("sign --key key-messages/a-hash-sigs.prv key-messages/msg {scheme}");
        sandbox.run(&sign).exits(2, "another program's stateful private key");
    }
    Ok(())
}

fn der_of(pem: Vec<u8>) -> Vec<u8> {
    pem::parse(pem).unwrap().into_contents()
}

/// `der`, with the last arc of its one identifier of SLH-DSA changed.
fn with_arc(mut der: Vec<u8>, arc: u8) -> Vec<u8> {
    let parent = der.windows(8).position(|bytes| bytes == [0x60, 0x86, 0x48, 1, 0x65, 3, 4, 3]).unwrap();
    der[parent + 8] = arc;
    der
}

/// RFC 9909, section 3.
fn each_hash_identifier_fixes_its_prehash() -> Outcome {
    let functions = ["SHA2-256", "SHA2-512", "SHA2-512", "SHAKE-128", "SHAKE-256", "SHAKE-256"];
    let sandbox = Sandbox::with_key();
    for (scheme, arc) in SignatureScheme::all().zip(35..=46) {
        let header = [
            0x30,
            16 + scheme.public_key_len() as u8,
            0x30,
            11,
            6,
            9,
            0x60,
            0x86,
            0x48,
            1,
            0x65,
            3,
            4,
            3,
            arc,
        ];
        let bits = [3, 1 + scheme.public_key_len() as u8, 0];
        let key = [&header[..], &bits, &vec![7; scheme.public_key_len()]].concat();
        let info = &sandbox.pipe("key info - --json", key).succeeds().json()[0];
        assert_eq!(
            [&info["scheme"], &info["prehash"]],
            [&scheme.to_string(), functions[usize::from(arc - 35) / 2]]
        );
    }

    sandbox.write("hash.key", with_arc(der_of(sandbox.read("key")), 36));
    let signature =
        sandbox.run("sign --key key hello --prehash SHA2-256 --deterministic --out -").succeeds().bytes;
    assert!(sandbox.run("sign --key hash.key hello --deterministic --out -").succeeds().bytes == signature);
    sandbox
        .run("sign --key hash.key hello --prehash SHA2-512")
        .exits(2, "only for HashSLH-DSA with SHA2-256");
    let public = sandbox.run("key public hash.key").succeeds().bytes;
    assert_eq!(der_of(public.clone()), with_arc(der_of(sandbox.read("key.pub")), 36));
    sandbox.run("sign --key key hello").succeeds();
    sandbox.pipe("verify --key - hello", public).exits(1, "INVALID");
    let job = json!({"op": "sign", "key": "hash.key", "message": ""});
    sandbox.each_fails_alone(
        &job,
        &[(json!({"prehash": "SHAKE-128"}), "only for"), (json!({"internal": true}), "only for")],
    );
    Ok(())
}

fn a_signature_may_be_text() -> Outcome {
    let sandbox = Sandbox::with_key();
    let raw = sandbox.run("sign --key key hello --out -").succeeds().bytes;
    let wrapped = |text: String, width| {
        String::from_iter(
            text.as_bytes().chunks(width).map(|line| format!("{}\n", str::from_utf8(line).unwrap())),
        )
    };
    let texts = [
        hex::encode(&raw),
        hex::encode_upper_prefixed(&raw) + "\r\n",
        wrapped(hex::encode(&raw), 60),
        Vec::from_iter(raw.iter().map(|byte| format!("{byte:02X}"))).join(":"),
        wrapped(BASE64_STANDARD.encode(&raw), 76),
        BASE64_URL_SAFE_NO_PAD.encode(&raw),
    ];
    let job = json!({"op": "verify", "key": "key.pub", "message": {"file": "hello"}, "signature": {"file": "hello.sig"}});
    for contents in texts.iter().flat_map(|text| [text.clone().into(), as_windows_saves(text)]) {
        sandbox.write("hello.sig", contents);
        sandbox.run("verify --key key.pub hello").exits(0, "valid");
        assert_eq!(sandbox.jobs(std::slice::from_ref(&job))[0]["valid"], true);
    }
    sandbox.write("hello.sig", &texts[0][2..]);
    sandbox.run("verify --key key.pub hello").exits(1, "17087 bytes");
    Ok(())
}

fn containers_are_named() -> Outcome {
    let sandbox = Sandbox::with_key();
    let pkcs7 = [0x06, 0x09, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 0x01, 0x07, 0x02];
    let signatures: [(Vec<u8>, &str); 6] = [
        ([&[0x30, 0x80], &pkcs7[..]].concat(), "CMS"),
        (BASE64_STANDARD.encode([&[0x30, 0x82, 9, 9], &pkcs7[..]].concat()).into(), "CMS"),
        ("-----BEGIN CMS-----\nMIAG\n-----END CMS-----\n".into(), "CMS"),
        ("eyJhbGciOiJ4In0.e30.c2ln".into(), "JWS"),
        (r#"{"mediaType":"bundle"}"#.into(), "JSON"),
        (vec![0xd2, 0x84, 0x44, 0xa1, 0x01, 0x38, 0x2d], "COSE"),
    ];
    for (contents, name) in signatures {
        sandbox.pipe("verify --key key.pub hello --sig -", contents).exits(2, name);
    }
    let keys: [(Vec<u8>, &str); 5] = [
        (r#"{"kty":"AKP","pub":"AAAA"}"#.into(), "JWK"),
        (vec![0xa3, 0x01, 0x07, 0x03, 0x38, 0x2d], "COSE"),
        ([&[0x30, 0x82, 9, 9], &pkcs7[..]].concat(), "CMS"),
        ([&[0x30, 0x82, 9, 9, 2, 1, 3, 0x30, 0x82, 9, 1], &pkcs7[..]].concat(), "PKCS#12"),
        ([&[0, 0, 0, 1, 0, 0, 0, 5][..], &[0x9c; 128]].concat(), "another program's stateful private key"),
    ];
    for (contents, name) in keys {
        sandbox.pipe("key info -", contents).exits(2, name);
    }
    sandbox
        .run("verify --key key.pub hello --scheme SPHINCS+-SHA2-128f-simple")
        .exits(2, "SPHINCS+ v3.1, which hashgrove lacks");
    Ok(())
}

fn what_the_rfcs_forbid_is_refused() -> Outcome {
    let sandbox = Sandbox::with_key();
    let sequence = |parts: &[&[u8]]| [&[0x30, parts.concat().len() as u8], &parts.concat()[..]].concat();
    let (private, public) = (der_of(sandbox.read("key")), der_of(sandbox.read("key.pub")));
    let (algorithm, secret, raw) = (&public[2..15], &private[18..], &public[18..]);
    let with_null = sequence(&[&algorithm[2..], &[5, 0]]);
    let version_2 = |own: &[u8]| sequence(&[&[2, 1, 1], algorithm, secret, &[0x81, 33, 0], own]);
    sandbox.pipe("key info -", version_2(raw)).succeeds();
    for (der, cause) in [
        (sequence(&[&with_null, &public[15..]]), "has parameters"),
        (sequence(&[&[2, 1, 0], &with_null, secret]), "has parameters"),
        (sequence(&[algorithm, &[3, 33, 1], &[2; 32]]), "unused bits"),
        (version_2(&[2; 32]), "not its own"),
    ] {
        sandbox.pipe("key info -", der).exits(2, cause);
    }
    Ok(())
}
