//! The public vectors, which judge every backend.

use hashgrove::{Engine, ErrorKind, SignRequest, SignatureScheme, SigningKey, VerifyRequest, VerifyingKey};
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::Scheme;
use hashgrove_core::slh_dsa::jobs::{Sign, Verify};
use hashgrove_tests::sample;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{self, Cases, KeygenCase, SignCase, VerifyCase};
use sha2::{Digest, Sha256};

use crate::backends::{Backend, NO_KNOBS, Test, reference};

pub fn tests(backend: Backend) -> Vec<Test> {
    let as_given = |scheme| {
        Test::new(format!("vectors::{scheme}"), move || check(backend, &backend.engine(NO_KNOBS)?, scheme))
    };
    let as_a_large_batch = |scheme| {
        let run = move || check(backend, &backend.engine(&large_batch_knobs(backend, scheme)?)?, scheme);
        Test::new(format!("vectors_as_a_large_batch::{scheme}"), run)
    };
    let (mut tests, mut rotating) = (Vec::new(), Vec::new());
    for scheme in SignatureScheme::all() {
        let (name, is_fast) = (&*scheme.to_string(), params(scheme).h_prime < 8);
        match backend {
            Backend::Cpu => tests.push(as_given(scheme)),
            Backend::WgpuLowLimits => {
                tests.push(as_given(scheme).sampled(!backend.is_sampled() || name == "slh-dsa-shake-128f"));
            }
            _ if !backend.is_emulated() => tests.extend([as_given(scheme), as_a_large_batch(scheme)]),
            // The first two arms between them have every primitive and every kernel, so they run each time.
            _ => match (backend, name) {
                (_, "slh-dsa-sha2-192f" | "slh-dsa-shake-128f") => tests.push(as_given(scheme)),
                (_, "slh-dsa-sha2-128f") | (Backend::HostBuild, "slh-dsa-sha2-128s") => {
                    tests.push(as_a_large_batch(scheme))
                }
                _ if is_fast => rotating.push(as_a_large_batch(scheme)),
                // An `s` set takes the host build minutes, and differs from the rest only in its heights.
                _ => tests.push(as_a_large_batch(scheme).sampled(!backend.is_sampled())),
            },
        }
    }
    tests.extend(backend.sample(rotating, 1));
    if backend == Backend::Cpu {
        tests.push(Test::new("vectors::none_is_overlooked", none_is_overlooked));
        let scalar = |scheme| {
            Test::new(format!("vectors_of_the_reference::{scheme}"), move || {
                check(backend, &reference(), scheme)
            })
        };
        let is_quick = |scheme| params(scheme).h_prime < 8 || sample::is_wide();
        tests.extend(SignatureScheme::all().map(|scheme| scalar(scheme).sampled(is_quick(scheme))));
    }
    tests
}

fn params(scheme: SignatureScheme) -> hashgrove_core::slh_dsa::Params {
    <&Scheme>::from(scheme).params
}

/// A few vectors would get only the kernels for small batches, so these are the defaults for a million.
fn large_batch_knobs(backend: Backend, scheme: SignatureScheme) -> Result<Vec<String>, Missing> {
    let (device, scheme) = (backend.device()?, <&Scheme>::from(scheme));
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
