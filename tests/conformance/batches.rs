//! Batches of every shape and under every knob, which the reference judges.

use hashgrove::{Engine, ErrorKind, SignRequest, Signature, SignatureScheme, SigningKey, VerifyRequest};
use hashgrove_core::gpu::{Device, Settings};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::slh_dsa::Scheme;
use hashgrove_core::slh_dsa::jobs::SignFors;
use hashgrove_core::workers::Workers;
use hashgrove_runtime::batch::Values;
use hashgrove_runtime::pipeline::Pipeline;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{knob_cover, random_bytes, sample, seeded};
use rand::RngExt;

use crate::backends::{Backend, NO_KNOBS, Test, reference, tests_of};

pub fn tests(backend: Backend) -> Vec<Test> {
    if backend == Backend::WgpuLowLimits {
        return Vec::new();
    }
    let mut tests =
        tests_of![backend: mixed_schemes_and_bad_requests_keep_their_places, a_change_to_any_node_is_invalid];
    if backend == Backend::Cpu {
        let run = move |scheme| {
            move || backend.engine(NO_KNOBS).map(|engine| matches_reference(&engine, scheme, 3))
        };
        let fast = SignatureScheme::all().filter(|&scheme| <&Scheme>::from(scheme).params.h_prime < 8);
        tests.extend(fast.map(|scheme| Test::new(format!("batch_of::3::{scheme}"), run(scheme))));
        return tests;
    }
    let fors = ["sphincs-sha256-192f-simple", "sphincs-sha256-128f-simple", "sphincs-sha256-256f-simple"]
        .map(|name| Test::new(format!("fors_alone::{name}"), move || fors_alone_matches(backend, name)));
    tests.extend(backend.sample(fors, 1));

    // Either side of a warp and a block; on a card, also of each change of default settings and of chunks.
    let mut counts = vec![1, 33];
    if !backend.is_emulated() {
        counts.extend([2, 17, 31, 32, 63, 64, 65, 129, 511, 512, 2047, 2048, 4095, 4096, 4097, 20_001]);
    }
    for count in counts {
        let run = move || backend.engine(NO_KNOBS).map(|engine| matches_reference(&engine, fastest(), count));
        tests.push(Test::new(format!("batch_of::{count}"), run));
    }

    // Each takes an emulated backend a quarter of a minute to compile.
    let (sample_size, count) =
        (if backend == Backend::HostBuild { 2 } else { 1 }, if backend.is_emulated() { 3 } else { 70 });
    let check =
        move |engine: &Engine, scheme: &str| matches_reference(engine, scheme.parse().unwrap(), count);
    tests.extend(backend.knob_tests(knob_cover::cover(&backend.info()), sample_size, check));
    tests
}

pub fn fastest() -> SignatureScheme {
    "slh-dsa-sha2-128f".parse().unwrap()
}

/// Makes `count` keys, signs a message of its own length with each, and verifies them with every third forged.
pub fn matches_reference(engine: &Engine, scheme: SignatureScheme, count: usize) {
    let rng = &mut seeded(count as u64);
    let seeds: Vec<_> = (0..count).map(|_| random_bytes(rng, scheme.seed_len())).collect();
    let keys = engine.keys_from_seeds(scheme, &seeds).unwrap();
    let public = |keys: &[SigningKey]| keys.iter().map(SigningKey::verifying_key).collect::<Vec<_>>();
    assert!(public(&keys) == public(&reference().keys_from_seeds(scheme, &seeds).unwrap()), "keys differ");

    let messages: Vec<_> = (0..count).map(|i| random_bytes(rng, i * 37 % 300)).collect();
    let requests: Vec<_> =
        keys.iter().zip(&messages).map(|(key, text)| SignRequest::new(key, text).deterministic()).collect();
    let sign = |engine: &Engine| {
        engine.sign(&requests).into_iter().map(|s| s.unwrap().into()).collect::<Vec<Vec<u8>>>()
    };
    let mut signatures = sign(engine);
    assert!(signatures == sign(&reference()), "signatures differ");

    for signature in signatures.iter_mut().skip(2).step_by(3) {
        signature[rng.random_range(0..scheme.signature_len())] ^= 0x10;
    }
    let keys = public(&keys);
    let requests: Vec<_> =
        (0..count).map(|i| VerifyRequest::new(&keys[i], &messages[i], &signatures[i])).collect();
    let expected: Vec<_> = (0..count).map(|i| (i % 3 == 2).then_some(ErrorKind::Invalid)).collect();
    assert_eq!(failures(&engine.verify(&requests)), expected);
}

pub fn failures<T>(results: &[Result<T, hashgrove::Error>]) -> Vec<Option<ErrorKind>> {
    results.iter().map(|result| result.as_ref().err().map(hashgrove::Error::kind)).collect()
}

fn mixed_schemes_and_bad_requests_keep_their_places(backend: Backend) -> Result<(), Missing> {
    let engine = backend.engine(NO_KNOBS)?;
    let [a, b] = ["slh-dsa-sha2-128f", "sphincs-sha256-128f-simple"]
        .map(|name| engine.generate_key(name.parse().unwrap()).unwrap());
    let mut corrupt = a.to_bytes();
    corrupt[3] ^= 1;
    let corrupt = SigningKey::from_bytes(a.scheme(), &corrupt).unwrap();

    let requests = [(&a, "one"), (&b, "two"), (&corrupt, "three"), (&a, ""), (&b, "five")];
    let mut requests: Vec<_> =
        requests.iter().map(|&(key, text)| SignRequest::new(key, text).deterministic()).collect();
    requests.insert(1, SignRequest::new(&a, "too much context").context(&[0; 256]));
    let results = engine.sign(&requests);

    let bad = Some(ErrorKind::Input);
    assert_eq!(failures(&results), [None, bad, None, bad, None, None]);
    assert!(results[3].as_ref().unwrap_err().to_string().contains("corrupt"));
    for (result, request) in results.into_iter().zip(requests) {
        assert_eq!(result.ok(), reference().sign(&[request]).remove(0).ok());
    }
    Ok(())
}

/// There are more of these than the CPU confirms, so a GPU also has to repeat some.
fn a_change_to_any_node_is_invalid(backend: Backend) -> Result<(), Missing> {
    let engine = backend.engine(NO_KNOBS)?;
    let key = reference().generate_key(fastest()).unwrap();
    let signature: Signature = reference().sign(&[SignRequest::new(&key, "message")]).remove(0).unwrap();
    let is_chosen = |node: &usize| !backend.is_sampled() || sample::includes(node % 8, 8, 1);
    let nodes = Vec::from_iter((0..fastest().signature_len() / 16).filter(is_chosen));
    let mut signatures = vec![Vec::from(signature); 1 + nodes.len()];
    for (node, signature) in nodes.into_iter().zip(&mut signatures[1..]) {
        signature[16 * node + node % 16] ^= 1 << (node % 7);
    }
    let key = key.verifying_key();
    let requests: Vec<_> =
        signatures.iter().map(|signature| VerifyRequest::new(&key, "message", signature)).collect();
    let failures = failures(&engine.verify(&requests));
    assert_eq!(failures[0], None);
    assert_eq!(failures[1..], vec![Some(ErrorKind::Invalid); signatures.len() - 1]);
    Ok(())
}

fn fors_alone_matches(backend: Backend, name: &str) -> Result<(), Missing> {
    let (device, job) = (backend.device()?, &SignFors(name.parse::<SignatureScheme>().unwrap().into()));
    assert_job_matches(job, 2, &*device, &job.default_settings(1 << 20, device.info()));
    Ok(())
}

/// Runs the first `count` of the job's own known-answer inputs on `device`, with no check but this one.
pub fn assert_job_matches(job: &impl Job, count: usize, device: &dyn Device, settings: &Settings) {
    let (target, workers) = (Target::new(job, count, device, settings).unwrap(), &Workers::new(2).unwrap());
    job.with_known_inputs(count, |items| {
        let outputs = Pipeline::new(workers).run_values(Values { job, items }, &[target]).unwrap();
        assert!(outputs == Vec::from_iter(items.iter().map(|item| job.reference(item))));
    });
}
