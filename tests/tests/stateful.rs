//! The reference for LMS, HSS, XMSS and XMSS^MT, on the public vectors.

use std::process::ExitCode;

use hashgrove_core::stateful::lms::{self, hss};
use hashgrove_core::stateful::{Refusal, xmss};
use hashgrove_tests::trial::{self, Missing};
use hashgrove_tests::vectors::{bytes, json, list};
use hashgrove_tests::{is_sample_wide, trials};
use serde_json::Value;
use sha2::{Digest, Sha256};

type Outcome = Result<(), Missing>;

fn main() -> ExitCode {
    trial::run(trials![
        lms_keys,
        lms_signatures,
        lms_verdicts,
        hss_signatures_verify,
        hss_signs_as_the_rfc_does,
        xmss_keys_and_signatures,
        xmss_signatures_verify,
        xmssmt_signs_across_its_subtrees,
        a_malformed_signature_is_refused_for_its_cause,
    ])
}

fn verify_lms(claim: Result<lms::Claim, Refusal>, message: &[u8]) -> Result<(), Refusal> {
    let digest = claim.as_ref().map_err(|refusal| *refusal)?.message_hasher().chain(message).finish();
    claim?.verify(&digest)
}

fn verify_xmss(key: xmss::PublicKey, message: &[u8], signature: &[u8]) -> Result<(), Refusal> {
    let claim = xmss::Claim::new(key, signature)?;
    let digest = claim.message_hasher().chain(message).finish();
    claim.verify(&digest)
}

fn sign_lms(key: &lms::PrivateKey, leaf: u32, message: &[u8]) -> (lms::PublicKey, Vec<u8>) {
    let (public, path) = key.public_key_and_path(leaf);
    (public, key.sign(leaf, &key.message_hasher(leaf).chain(message).finish(), &path))
}

fn sign_xmss(key: &xmss::PrivateKey, public: &xmss::PublicKey, index: u64, message: &[u8]) -> Vec<u8> {
    let (mut signature, hasher) = key.start_signature(public, index);
    key.subtrees(index).fold(hasher.chain(message).finish(), |below, (tree, leaf)| {
        let (root, path) = tree.root_and_path(leaf);
        signature.extend(tree.sign(leaf, &below, &path));
        root
    });
    signature
}

/// Each case of an ACVP set, with its group and its answer.
fn acvp(folder: &str) -> Result<Vec<[Value; 3]>, Missing> {
    let (prompts, answers) =
        (json(&format!("lms/{folder}/prompt.json"))?, json(&format!("lms/{folder}/expectedResults.json"))?);
    let mut cases = Vec::new();
    for (group, answers) in list(&prompts["testGroups"]).iter().zip(list(&answers["testGroups"])) {
        for case in list(&group["tests"]) {
            let answer = list(&answers["tests"]).iter().find(|answer| answer["tcId"] == case["tcId"]);
            cases.push([group.clone(), case.clone(), answer.unwrap().clone()]);
        }
    }
    Ok(cases)
}

/// From `LMS_SHA256_M24_H5` and `LMOTS_SHA256_N24_W2`.
fn lms_set(group: &Value) -> lms::Params {
    let [tree, one_time] =
        ["lmsMode", "lmOtsMode"].map(|mode| group[mode].as_str().unwrap().to_lowercase().replace('_', "-"));
    let name = format!("{tree}-{}", one_time.rsplit('-').next().unwrap());
    lms::Params::all().find(|params| params.to_string() == name).unwrap()
}

fn xmss_set(name: &str) -> xmss::Params {
    let name = name.to_lowercase().replace(['_', '/'], "-");
    xmss::Params::all().find(|params| params.to_string() == name).unwrap()
}

fn lms_keys() -> Outcome {
    for [group, case, answer] in acvp("keyGen")? {
        let key = lms::PrivateKey::new(lms_set(&group), &[bytes(&case["i"]), bytes(&case["seed"])].concat())
            .unwrap();
        assert_eq!(key.public_key().to_bytes(), bytes(&answer["publicKey"]));
    }
    Ok(())
}

fn lms_signatures() -> Outcome {
    for case in list(&json("lms/lms-sign.json")?["tests"]) {
        let known = bytes(&case["publicKey"]);
        let params = lms::PublicKey::from_bytes(&known).unwrap().params();
        let key = lms::PrivateKey::new(params, &[&known[8..24], &bytes(&case["seed"])].concat()).unwrap();
        let (public, signature) =
            sign_lms(&key, case["q"].as_u64().unwrap() as u32, &bytes(&case["message"]));
        assert_eq!(
            (public.to_bytes(), Sha256::digest(signature).to_vec()),
            (known, bytes(&case["signatureSha256"]))
        );
    }
    Ok(())
}

fn lms_verdicts() -> Outcome {
    for [group, case, answer] in acvp("sigVer")? {
        let key = lms::PublicKey::from_bytes(&bytes(&group["publicKey"])).unwrap();
        let verdict = verify_lms(lms::Claim::new(key, &bytes(&case["signature"])), &bytes(&case["message"]));
        assert_eq!(
            (key.params(), verdict.is_ok()),
            (lms_set(&group), answer["testPassed"] == true),
            "{answer}"
        );
    }
    Ok(())
}

fn hss_signatures_verify() -> Outcome {
    for file in ["lms/hss-rfc.json", "lms/hss-verify.json"] {
        for case in list(&json(file)?["tests"]) {
            let claim = || hss::bottom_claim(&bytes(&case["publicKey"]), &bytes(&case["signature"]));
            let verdicts =
                [&bytes(&case["message"])[..], b"other"].map(|message| verify_lms(claim(), message));
            assert_eq!(verdicts, [Ok(()), Err(Refusal::Mismatch)], "{}", case["name"]);
        }
    }
    Ok(())
}

/// Its test case 2, whose lower tree and randomisers all follow from the top tree's seed.
fn hss_signs_as_the_rfc_does() -> Outcome {
    const SEED: &str =
        "d08fabd4a2091ff0a8cb4ed834e74534558b8966c48ae9cb898b423c83443aae014a72f1b1ab5cc85cf1d892903b5439";
    let file = json("lms/hss-rfc.json")?;
    let case = list(&file["tests"]).iter().find(|case| case["name"] == "RFC 8554 - Test Case 2").unwrap();
    let [upper, lower] = ["lms-sha256-m32-h10-w4", "lms-sha256-m32-h5-w8"]
        .map(|name| lms::Params::all().find(|own| own.to_string() == name).unwrap());
    let top = lms::PrivateKey::new(upper, &hex::decode(SEED).unwrap()).unwrap();
    let (bottom_key, of_message) = sign_lms(&top.child(3, lower).unwrap(), 4, &bytes(&case["message"]));
    let (top_key, of_bottom_key) = sign_lms(&top, 3, &bottom_key.to_bytes());
    assert_eq!(hss::public_key(2, &top_key), bytes(&case["publicKey"]));
    assert!(hss::signature(&[(of_bottom_key, bottom_key)], &of_message) == bytes(&case["signature"]));
    Ok(())
}

/// A tree of height 10 takes up to half a minute, so only a wide sample builds those that are not of SHA-256.
fn xmss_keys_and_signatures() -> Outcome {
    let is_affordable = |params: xmss::Params| match params.tree_height() {
        5 => true,
        10 => is_sample_wide() || params.layers == 1 && params.to_string().contains("sha2") && params.n < 64,
        _ => false,
    };
    let mut built = 0;
    for file in ["xmss/keygen.json", "xmss/sign.json"] {
        for case in list(&json(file)?["tests"]) {
            let params = xmss_set(case["parameterSet"].as_str().unwrap());
            if !is_affordable(params) {
                continue;
            }
            let key = xmss::PrivateKey::new(
                params,
                &["skSeed", "skPrf", "pubSeed"].map(|part| bytes(&case[part])).concat(),
            )
            .unwrap();
            let public = xmss::PublicKey::from_bytes(&bytes(&case["publicKey"]), params.layers > 1).unwrap();
            match case["index"].as_u64() {
                Some(index) => assert!(
                    sign_xmss(&key, &public, index, &bytes(&case["message"])) == bytes(&case["signature"]),
                    "{params}"
                ),
                None => assert_eq!(key.public_key().to_bytes(), bytes(&case["publicKey"]), "{params}"),
            }
            built += 1;
        }
    }
    assert!(built >= 6);
    Ok(())
}

fn xmss_signatures_verify() -> Outcome {
    for file in ["xmss/verify.json", "xmss/sign.json"] {
        for case in list(&json(file)?["tests"]) {
            let params = xmss_set(case["parameterSet"].as_str().unwrap());
            let key = xmss::PublicKey::from_bytes(&bytes(&case["publicKey"]), params.layers > 1).unwrap();
            let verdicts = [&bytes(&case["message"])[..], b"other"]
                .map(|message| verify_xmss(key, message, &bytes(&case["signature"])));
            assert_eq!((key.params(), verdicts), (params, [Ok(()), Err(Refusal::Mismatch)]));
        }
    }
    Ok(())
}

fn xmssmt_signs_across_its_subtrees() -> Outcome {
    let key = xmss::PrivateKey::new(xmss_set("xmssmt-sha2-40-8-192"), &[7; 72]).unwrap();
    let public = key.public_key();
    for index in [31, 32, 1 << 37, (1 << 40) - 1] {
        assert_eq!(verify_xmss(public, b"hello", &sign_xmss(&key, &public, index, b"hello")), Ok(()));
    }
    Ok(())
}

fn a_malformed_signature_is_refused_for_its_cause() -> Outcome {
    let changed = |signature: &[u8], at: usize| {
        [&signature[..at], &[signature[at] ^ 0x80], &signature[at + 1..]].concat()
    };
    let key = lms::PrivateKey::new(lms::Params::all().next().unwrap(), &[7; 48]).unwrap();
    let (public, bare) = sign_lms(&key, 31, b"");
    let (hss_key, whole) = (hss::public_key(1, &public), hss::signature(&[], &bare));
    for (signature, verdict) in [
        (whole.clone(), Ok(())),
        ([&whole[..], &[0]].concat(), Err(Refusal::Trailing)),
        (changed(&whole, 3), Err(Refusal::OtherType)),
        (changed(&whole, 7), Err(Refusal::Index)),
        (changed(&whole, 11), Err(Refusal::OtherType)),
        (changed(&whole, whole.len() - 5 * 32 - 1), Err(Refusal::OtherType)),
    ] {
        assert_eq!(verify_lms(hss::bottom_claim(&hss_key, &signature), b""), verdict);
    }
    assert!(
        (0..whole.len())
            .all(|length| hss::bottom_claim(&hss_key, &whole[..length]).err() == Some(Refusal::Short))
    );
    assert_eq!(
        [hss::bottom_claim(&public.to_bytes(), &whole).err(), lms::PublicKey::from_bytes(&hss_key).err()],
        [Some(Refusal::PublicKey); 2]
    );

    let key = xmss::PrivateKey::new(xmss_set("xmssmt-sha2-20-4-192"), &[7; 72]).unwrap();
    let public = key.public_key();
    let whole = sign_xmss(&key, &public, 5, b"");
    let malformed = [changed(&whole, 0), changed(&whole, 2), whole[1..].into(), [&whole[..], &[0]].concat()];
    let expected = [Refusal::Index, Refusal::Mismatch, Refusal::Short, Refusal::Trailing];
    assert_eq!(malformed.map(|signature| verify_xmss(public, b"", &signature)), expected.map(Err));
    Ok(())
}
