//! The public vectors. A GPU takes all of them; the others leave out the keys that would take them long.

use hashgrove::{ErrorKind, StatefulFamily, StatefulScheme, StatefulVerifyRequest, StatefulVerifyingKey};
use hashgrove_core::stateful::{Family, Function, PublicKey, Scheme, Set};
use hashgrove_tests::sample;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{bytes, json, list};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{create, sign_at};
use crate::backends::{Backend, NO_KNOBS, Test, tests_of};
use crate::batches::failures;

pub fn tests(backend: Backend) -> Vec<Test> {
    if backend == Backend::WgpuLowLimits {
        return tests_of![backend: hss_signatures_verify];
    }
    let mut tests = tests_of![backend:
        lms_signatures,
        lms_verdicts,
        hss_signatures_verify,
        hss_signs_as_the_rfc_does,
        xmss_signatures,
        xmss_signatures_verify,
    ];
    tests.extend(
        tests_of![backend: lms_keys, xmss_keys].into_iter().map(|test| test.sampled(!backend.is_sampled())),
    );
    tests
}

/// Each hash has kernels of its own, which take an emulated backend long to compile.
fn has_kernels(backend: Backend, set: &Set) -> bool {
    !backend.is_sampled() || (set.function, set.n) == (Function::Sha256, 32)
}

fn can_build(backend: Backend, scheme: StatefulScheme) -> bool {
    let set = Scheme::named(&scheme.to_string()).unwrap().set(0);
    let tallest = match backend {
        _ if backend.is_sampled() => 5,
        Backend::Cpu if !sample::is_wide() && set.function != Function::Sha256 => 5,
        _ if backend.is_emulated() || backend == Backend::Cpu => 10,
        _ => u32::MAX,
    };
    set.height <= tallest && has_kernels(backend, set)
}

/// Those of `cases` that are `wanted`, which are never none.
fn chosen(mut cases: Vec<Value>, wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    cases.retain(wanted);
    assert!(!cases.is_empty());
    cases
}

fn cases(files: &[&str]) -> Result<Vec<Value>, Missing> {
    let each = files.iter().map(|file| Ok(list(&json(file)?["tests"]).to_vec()));
    Ok(each.collect::<Result<Vec<_>, Missing>>()?.concat())
}

/// Each case of an ACVP set, with the fields of its group and its answer.
fn acvp(folder: &str) -> Result<Vec<Value>, Missing> {
    let (prompts, answers) =
        (json(&format!("lms/{folder}/prompt.json"))?, json(&format!("lms/{folder}/expectedResults.json"))?);
    let mut cases = Vec::new();
    for (group, answers) in list(&prompts["testGroups"]).iter().zip(list(&answers["testGroups"])) {
        for case in list(&group["tests"]) {
            let answer =
                list(&answers["tests"]).iter().find(|answer| answer["tcId"] == case["tcId"]).unwrap();
            let fields = [group, case, answer].into_iter().flat_map(|part| part.as_object().unwrap());
            cases.push(
                fields
                    .filter(|field| field.0 != "tests")
                    .map(|(name, own)| (name.clone(), own.clone()))
                    .collect(),
            );
        }
    }
    Ok(cases)
}

/// That of the case's public key.
fn set_of(family: Family, case: &Value) -> &'static Set {
    PublicKey::from_bytes(family, &bytes(&case["publicKey"])).unwrap().top.set
}

fn lms_scheme(case: &Value) -> StatefulScheme {
    set_of(Family::Lms, case).name.parse().unwrap()
}

fn xmss_scheme(case: &Value) -> StatefulScheme {
    case["parameterSet"].as_str().unwrap().parse().unwrap()
}

fn xmss_seed(case: &Value) -> Vec<u8> {
    ["skSeed", "skPrf", "pubSeed"].map(|part| bytes(&case[part])).concat()
}

/// The key of `seed` is the case's. Gives its signature of the case's message, if there is an `index`.
fn make(
    backend: Backend,
    case: &Value,
    scheme: StatefulScheme,
    seed: &[u8],
    index: Option<u64>,
) -> Result<Vec<u8>, Missing> {
    let engine = backend.engine(NO_KNOBS)?;
    let (mut key, _folder) = create(&engine, scheme, seed).unwrap();
    assert_eq!(key.verifying_key().to_bytes(), bytes(&case["publicKey"]), "{scheme}");
    let sign = |index| sign_at(&engine, &mut key, index, &[(&bytes(&case["message"])).into()]).remove(0);
    Ok(index.map(sign).map_or(Vec::new(), |signed| signed.signature.into()))
}

/// As one batch: each case has its own verdict, which is valid if it gives none, and is invalid for another message.
fn verify(
    backend: Backend,
    cases: &[Value],
    family: impl Fn(&Value) -> StatefulFamily,
) -> Result<(), Missing> {
    let read = |case: &Value| {
        let key = StatefulVerifyingKey::from_bytes(family(case), &bytes(&case["publicKey"])).unwrap();
        (key, bytes(&case["message"]), bytes(&case["signature"]))
    };
    let signed = Vec::from_iter(cases.iter().map(read));
    let requests = signed.iter().flat_map(|(key, message, signature)| {
        [&message[..], b"other"].map(|message| StatefulVerifyRequest::new(key, message, signature))
    });
    let expected = cases.iter().flat_map(|case| [case["testPassed"] == false, true]);
    assert_eq!(
        failures(&backend.engine(NO_KNOBS)?.verify_stateful(&Vec::from_iter(requests))),
        Vec::from_iter(expected.map(|is_invalid| is_invalid.then_some(ErrorKind::Invalid)))
    );
    Ok(())
}

fn lms_keys(backend: Backend) -> Result<(), Missing> {
    for case in chosen(acvp("keyGen")?, |case| can_build(backend, lms_scheme(case))) {
        make(backend, &case, lms_scheme(&case), &[bytes(&case["i"]), bytes(&case["seed"])].concat(), None)?;
    }
    Ok(())
}

fn lms_signatures(backend: Backend) -> Result<(), Missing> {
    for case in chosen(cases(&["lms/lms-sign.json"])?, |case| can_build(backend, lms_scheme(case))) {
        let seed = [&bytes(&case["publicKey"])[8..24], &bytes(&case["seed"])].concat();
        let signature = make(backend, &case, lms_scheme(&case), &seed, case["q"].as_u64())?;
        assert_eq!(Sha256::digest(signature)[..], bytes(&case["signatureSha256"]));
    }
    Ok(())
}

fn lms_verdicts(backend: Backend) -> Result<(), Missing> {
    let cases = chosen(acvp("sigVer")?, |case| has_kernels(backend, set_of(Family::Lms, case)));
    verify(backend, &cases, |_| StatefulFamily::Lms)
}

fn hss_signatures_verify(backend: Backend) -> Result<(), Missing> {
    let all = cases(&["lms/hss-rfc.json", "lms/hss-verify.json"])?;
    let cases = chosen(all, |case| has_kernels(backend, set_of(Family::Hss, case)));
    verify(backend, &cases, |_| StatefulFamily::Hss)
}

/// Its test case 2, whose lower tree and randomisers all follow from the top tree's seed.
fn hss_signs_as_the_rfc_does(backend: Backend) -> Result<(), Missing> {
    const SEED: &str =
        "d08fabd4a2091ff0a8cb4ed834e74534558b8966c48ae9cb898b423c83443aae014a72f1b1ab5cc85cf1d892903b5439";
    let case = cases(&["lms/hss-rfc.json"])?
        .into_iter()
        .find(|own| own["name"] == "RFC 8554 - Test Case 2")
        .unwrap();
    let scheme = "hss-sha256-m32-h10-w4-h5-w8".parse().unwrap();
    let signature = make(backend, &case, scheme, &hex::decode(SEED).unwrap(), Some(3 << 5 | 4))?;
    assert!(signature == bytes(&case["signature"]));
    Ok(())
}

fn xmss_keys(backend: Backend) -> Result<(), Missing> {
    for case in chosen(cases(&["xmss/keygen.json"])?, |case| can_build(backend, xmss_scheme(case))) {
        make(backend, &case, xmss_scheme(&case), &xmss_seed(&case), None)?;
    }
    Ok(())
}

fn xmss_signatures(backend: Backend) -> Result<(), Missing> {
    for case in chosen(cases(&["xmss/sign.json"])?, |case| can_build(backend, xmss_scheme(case))) {
        let signature = make(backend, &case, xmss_scheme(&case), &xmss_seed(&case), case["index"].as_u64())?;
        assert!(signature == bytes(&case["signature"]), "{}", xmss_scheme(&case));
    }
    Ok(())
}

fn xmss_signatures_verify(backend: Backend) -> Result<(), Missing> {
    let set = |case: &Value| Scheme::named(&xmss_scheme(case).to_string()).unwrap().set(0);
    let all = cases(&["xmss/verify.json", "xmss/sign.json"])?;
    verify(backend, &chosen(all, |case| has_kernels(backend, set(case))), |case| xmss_scheme(case).family())
}
