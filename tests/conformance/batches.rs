//! Batches of every shape and under every knob, which the reference judges.

use hashgrove::{Engine, ErrorKind, SignRequest, Signature, SignatureScheme, SigningKey, VerifyRequest};
use hashgrove_core::catalogue;
use hashgrove_core::gpu::{Batch, Plan, Settings, Target};
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Sign, SignFors};
use hashgrove_core::workers::Workers;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{knob_cover, random_bytes, seeded};
use rand::RngExt;

use crate::backends::{Backend, NO_KNOBS, Test, is_sample_wide, reference, tests_of};

pub fn tests(backend: Backend) -> Vec<Test> {
    if backend == Backend::WgpuLowLimits {
        return Vec::new();
    }
    let mut tests =
        tests_of![backend: mixed_schemes_and_bad_requests_keep_their_places, a_change_to_any_node_is_invalid];
    if backend == Backend::Cpu {
        return tests;
    }
    tests.extend(tests_of![backend: fors_alone_matches]);
    if matches!(backend, Backend::Cuda | Backend::Wgpu) {
        tests.extend(tests_of![backend: secrets_are_wiped_from_the_host]);
    }

    // Either side of a warp and a block; on a card, also of each change of default settings and of chunks.
    let mut counts = vec![1, 33];
    if !backend.is_emulated() {
        counts.extend([2, 17, 31, 32, 63, 64, 65, 129, 511, 512, 2047, 2048, 4095, 4096, 4097, 20_001]);
    }
    for count in counts {
        let run = move || backend.engine(NO_KNOBS).map(|engine| matches_reference(&engine, fastest(), count));
        tests.push(Test::new(format!("batch_of::{count}"), run));
    }

    let mut configurations = knob_cover::cover(&backend.info());
    if backend.is_emulated() && !is_sample_wide() {
        // Each takes a quarter of a minute to compile.
        configurations.truncate(if backend == Backend::HostBuild { 2 } else { 1 });
    }
    let count = if backend.is_emulated() { 3 } else { 70 };
    for (index, configuration) in configurations.into_iter().enumerate() {
        let (scheme, knobs) = (configuration.scheme, configuration.settings);
        tests.push(Test::new(format!("knobs::{index}::{scheme}"), move || {
            let engine = backend.engine(&knobs)?;
            let run =
                std::panic::AssertUnwindSafe(|| matches_reference(&engine, scheme.parse().unwrap(), count));
            assert!(std::panic::catch_unwind(run).is_ok(), "with --knob {}", knobs.join(","));
            Ok(())
        }));
    }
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
    let mut damaged = a.to_bytes();
    damaged[3] ^= 1;
    let damaged = SigningKey::from_bytes(a.scheme(), &damaged).unwrap();

    let requests = [(&a, "one"), (&b, "two"), (&damaged, "three"), (&a, ""), (&b, "five")];
    let mut requests: Vec<_> =
        requests.iter().map(|&(key, text)| SignRequest::new(key, text).deterministic()).collect();
    requests.insert(1, SignRequest::new(&a, "too much context").context(&[0; 256]));
    let results = engine.sign(&requests);

    let bad = Some(ErrorKind::Input);
    assert_eq!(failures(&results), [None, bad, None, bad, None, None]);
    assert!(results[3].as_ref().unwrap_err().to_string().contains("damaged"));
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
    let mut signatures = vec![Vec::from(signature); 1 + fastest().signature_len() / 16];
    for (node, signature) in signatures[1..].iter_mut().enumerate() {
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

fn fors_alone_matches(backend: Backend) -> Result<(), Missing> {
    let (device, workers) = (backend.device()?, &Workers::new(2).unwrap());
    let names = ["sphincs-sha256-192f-simple", "sphincs-sha256-128f-simple", "sphincs-sha256-256f-simple"];
    for &name in &names[..if backend.is_emulated() && !is_sample_wide() { 1 } else { 3 }] {
        let job = &SignFors(catalogue::SCHEMES.iter().find(|scheme| scheme.name == name).unwrap());
        job.with_probes(2, |items| {
            let target =
                Target::new(job, 2, &*device, &job.default_settings(1 << 20, device.info())).unwrap();
            let outputs =
                Batch { job, items, audited: &[], workers, progress: &|_| {} }.run(&[target]).unwrap();
            assert!(outputs == [job.reference(items[0]), job.reference(items[1])]);
        });
    }
    Ok(())
}

fn secrets_are_wiped_from_the_host(backend: Backend) -> Result<(), Missing> {
    // A device of its own, so that the second stream gets the memory of the first.
    let device = backend.new_device()?;
    let target = Target::new(&Sign(&catalogue::SCHEMES[1]), 4, &*device, &Settings::default()).unwrap();
    let mut public = target.largest.clone();
    public.buffers[Plan::ITEMS.0].secret = false;

    for (plan, left) in [(&public, 7), (&target.largest, 0)] {
        let open = || target.device.open_stream(plan).unwrap();
        open().input(Plan::ITEMS).unwrap().fill(7);
        assert!(open().input(Plan::ITEMS).unwrap().iter().all(|&word| word == left));
    }
    Ok(())
}
