//! The public vectors, which judge every backend.

use hashgrove::{Engine, ErrorKind, SignRequest, SignatureScheme, SigningKey, VerifyRequest, VerifyingKey};
use hashgrove_core::catalogue;
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Sign, Verify};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{self, Cases, KeygenCase, SignCase, VerifyCase};
use sha2::{Digest, Sha256};

use crate::backends::{Backend, NO_KNOBS, Test, is_sample_wide};

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = Vec::new();
    for scheme in SignatureScheme::all() {
        let [as_given, as_large_batch] = forms(backend, scheme);
        if as_given {
            let run = move || check(backend, &backend.engine(NO_KNOBS)?, scheme);
            tests.push(Test::new(format!("vectors::{scheme}"), run));
        }
        if as_large_batch {
            let run = move || check(backend, &backend.engine(&large_batch_knobs(backend, scheme)?)?, scheme);
            tests.push(Test::new(format!("vectors_as_a_large_batch::{scheme}"), run));
        }
    }
    if backend == Backend::Cpu {
        tests.push(Test::new("vectors::none_is_overlooked", none_is_overlooked));
    }
    tests
}

/// Whether to run a scheme's vectors with the kernels for small batches, and with those for large ones.
fn forms(backend: Backend, scheme: SignatureScheme) -> [bool; 2] {
    match (backend, &*scheme.to_string()) {
        (Backend::Cpu, _) => [true, false],
        (Backend::WgpuLowLimits, name) => {
            [!backend.is_emulated() || is_sample_wide() || name == "slh-dsa-shake-128f", false]
        }
        _ if !backend.is_emulated() => [true, true],
        // Between them these have every primitive and every kernel.
        (_, "slh-dsa-sha2-192f" | "slh-dsa-shake-128f") => [true, false],
        (_, "slh-dsa-sha2-128f") | (Backend::HostBuild, "slh-dsa-sha2-128s") => [false, true],
        // The host build takes minutes over each of the other small sets, which differ only in their heights.
        (Backend::HostBuild, _) => [false, is_sample_wide() && params(scheme).h_prime < 8],
        _ => [false, is_sample_wide()],
    }
}

fn params(scheme: SignatureScheme) -> hashgrove_core::slh_dsa::Params {
    catalogue::SCHEMES.iter().find(|own| own.name == scheme.to_string()).unwrap().params
}

/// A few vectors would get only the kernels for small batches, so these are the defaults for a million.
fn large_batch_knobs(backend: Backend, scheme: SignatureScheme) -> Result<Vec<String>, Missing> {
    let (device, scheme) =
        (backend.device()?, catalogue::SCHEMES.iter().find(|own| own.name == scheme.to_string()).unwrap());
    let settings = [
        Sign(scheme).default_settings(1 << 20, device.info()),
        Verify(scheme).default_settings(1 << 20, device.info()),
    ];
    Ok(settings
        .iter()
        .flat_map(|all| all.iter().map(|(knob, value)| format!("{}={value}", knob.name)))
        .collect())
}

fn none_is_overlooked() -> Result<(), Missing> {
    let all = SignatureScheme::all().map(vectors::cases).collect::<Result<Vec<_>, _>>()?;
    let count = |of: fn(&Cases) -> usize| all.iter().map(of).sum::<usize>();
    assert_eq!(count(|cases| cases.keygen.len()), 90 + 36);
    assert_eq!(count(|cases| cases.sign.len()), 37 + 18 + 216 + 36);
    assert_eq!(count(|cases| cases.verify.len()), 34 + 6);
    Ok(())
}

fn check(backend: Backend, engine: &Engine, scheme: SignatureScheme) -> Result<(), Missing> {
    let mut cases = vectors::cases(scheme)?;
    assert!(!cases.keygen.is_empty() && !cases.sign.is_empty());
    if backend.is_emulated() {
        cases.keygen.truncate(2);
        cases.sign.truncate(if params(scheme).h_prime < 8 { 3 } else { 1 });
    }
    check_keygen(engine, scheme, &cases.keygen);
    check_sign(engine, scheme, &cases.sign);
    check_verify(engine, scheme, &cases.verify);
    Ok(())
}

fn check_keygen(engine: &Engine, scheme: SignatureScheme, cases: &[KeygenCase]) {
    let seeds: Vec<_> = cases.iter().map(|case| &case.private_key[..scheme.seed_len()]).collect();
    let keys = engine.keys_from_seeds(scheme, &seeds).unwrap();
    assert_eq!(keys.len(), cases.len());
    for (key, case) in keys.iter().zip(cases) {
        assert_eq!(*key.to_bytes(), case.private_key, "{}", case.name);
    }
}

/// Each signature must then verify, too.
fn check_sign(engine: &Engine, scheme: SignatureScheme, cases: &[SignCase]) {
    macro_rules! with_options {
        ($request:expr, $case:expr) => {{
            let request = $case.context.iter().fold($request, |request, context| request.context(context));
            let request = $case.prehash.iter().fold(request, |request, &prehash| request.prehash(prehash));
            if $case.internal { request.internal() } else { request }
        }};
    }
    let keys: Vec<_> =
        cases.iter().map(|case| SigningKey::from_bytes(scheme, &case.private_key).unwrap()).collect();
    let requests = cases.iter().zip(&keys).map(|(case, key)| {
        let request = with_options!(SignRequest::new(key, &case.message), case);
        case.randomness.as_ref().map_or(request.deterministic(), |opt_rand| request.randomness(opt_rand))
    });
    let signatures: Vec<_> =
        engine.sign(&requests.collect::<Vec<_>>()).into_iter().map(Result::unwrap).collect();
    for (index, case) in cases.iter().enumerate() {
        assert_eq!(Sha256::digest(&signatures[index])[..], case.signature_sha256, "{}", case.name);
    }

    let keys: Vec<_> = keys.iter().map(SigningKey::verifying_key).collect();
    let request =
        |i: usize| with_options!(VerifyRequest::new(&keys[i], &cases[i].message, &signatures[i]), cases[i]);
    let verdicts = engine.verify(&(0..cases.len()).map(request).collect::<Vec<_>>());
    for (index, case) in cases.iter().enumerate() {
        assert!(verdicts[index].is_ok(), "{}: {:?}", case.name, verdicts[index]);
    }
}

fn check_verify(engine: &Engine, scheme: SignatureScheme, cases: &[VerifyCase]) {
    let keys: Vec<_> =
        cases.iter().map(|case| VerifyingKey::from_bytes(scheme, &case.public_key).unwrap()).collect();
    let requests = cases
        .iter()
        .zip(&keys)
        .map(|(case, key)| VerifyRequest::new(key, &case.message, &case.signature).internal());
    let verdicts = engine.verify(&requests.collect::<Vec<_>>());
    for (index, case) in cases.iter().enumerate() {
        let expected = if case.valid { None } else { Some(ErrorKind::Invalid) };
        assert_eq!(verdicts[index].as_ref().err().map(|error| error.kind()), expected, "{}", case.name);
    }
}
