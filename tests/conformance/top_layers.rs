//! A key whose top layers are cached gives the same signatures.

use std::num::NonZeroUsize;
use std::sync::Arc;

use hashgrove::{Check, Engine, ErrorKind, SignRequest, SignatureScheme, SigningKey};
use hashgrove_core::gpu::Plan;
use hashgrove_core::slh_dsa::{PrivateKey, Scheme, TopLayerCache};
use hashgrove_runtime::Options;
use hashgrove_tests::engines::engine_with;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, options, reference, tests_of};
use crate::batches::{failures, fastest};
use crate::faults::assert_all_fail;

/// Signatures that amortise three layers of the fastest set on a device of one multiprocessor.
const THREE_LAYERS: usize = 700;

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = match backend {
        Backend::WgpuLowLimits => return Vec::new(),
        Backend::Cpu => {
            tests_of![backend: a_batch_builds_them_for_its_frequent_keys, expected_signatures_bring_them_early]
        }
        _ => tests_of![backend: they_are_built_twice, they_replace_what_the_device_gives],
    };
    for scheme in SignatureScheme::all() {
        // An `s` set's second layer is over a hundred million hashes.
        let is_fast = <&Scheme>::from(scheme).params.h_prime <= 4;
        if is_fast || backend != Backend::Cpu && !backend.is_emulated() || scheme.seed_len() == 48 {
            let test = Test::new(scheme.to_string(), move || signatures_match(backend, scheme));
            tests.push(test.sampled(!backend.is_sampled() || scheme == fastest()));
        }
    }
    tests.into_iter().map(|Test { name, run }| Test { name: format!("top_layers::{name}"), run }).collect()
}

/// The CPU with one thread, an emulated GPU with one multiprocessor, or a real one as it is.
fn engine(backend: Backend, knobs: &[&str]) -> Result<Engine, Missing> {
    Ok(match backend {
        Backend::Cpu => engine_with(Options {
            backend: hashgrove::Backend::Cpu,
            threads: Some(NonZeroUsize::MIN),
            ..Options::default()
        }),
        _ if backend.is_emulated() => engine_on(vec![Arc::new(backend.counting_device()?.sized(1))], knobs),
        _ => engine_on(vec![backend.device()?], knobs),
    })
}

/// Has `engine` cache the top layers that a `batch` of so many signatures would leave `key` with, and counts them.
fn cache_top_layers(engine: &Engine, key: &SigningKey, batch: usize) -> Result<usize, hashgrove::Error> {
    let (runtime, private) = (&**engine.runtime(), PrivateKey::from_bytes(&key.to_bytes()));
    Ok(runtime.state::<TopLayerCache>().layers_for(key.scheme().into(), &private, batch, runtime)?.depth())
}

/// Each is compared with that of a new engine, which keeps nothing yet.
fn assert_signs_as_usual(engine: &Engine, keys: &[&SigningKey], count: usize) -> Vec<Option<ErrorKind>> {
    let messages = Vec::from_iter((0..count).map(|number| number.to_string()));
    let requests =
        keys.iter().cycle().zip(&messages).map(|(key, text)| SignRequest::new(key, text).deterministic());
    let requests = Vec::from_iter(requests);
    let signatures = engine.sign(&requests);
    for (signature, &request) in signatures.iter().zip(&requests) {
        assert!(signature.clone().ok() == reference().sign(&[request]).remove(0).ok(), "{request:?}");
    }
    failures(&signatures)
}

fn signatures_match(backend: Backend, scheme: SignatureScheme) -> Result<(), Missing> {
    let key = reference().generate_key(scheme).unwrap();
    let (batch, count, ways): (_, _, &[_]) = match backend {
        Backend::Cpu => (100, 2, &[NO_KNOBS]),
        _ if backend.is_emulated() => (THREE_LAYERS, 3, &[&["layers_at_once=0"], &["layers_at_once=1"]]),
        _ => (1 << 20, 9, &[&["layers_at_once=0"], &["layers_at_once=1"]]),
    };
    for knobs in ways {
        let engine = engine(backend, knobs)?;
        assert!(cache_top_layers(&engine, &key, batch).unwrap() > 0);
        assert_eq!(assert_signs_as_usual(&engine, &[&key], count), vec![None; count]);
    }
    Ok(())
}

fn a_batch_builds_them_for_its_frequent_keys(backend: Backend) -> Result<(), Missing> {
    let engine = engine(backend, NO_KNOBS)?;
    let [first, second] = [(); 2].map(|()| reference().generate_key(fastest()).unwrap());
    // It has the first one's public key.
    let mut corrupt = first.to_bytes();
    corrupt[3] ^= 1;
    let corrupt = SigningKey::from_bytes(fastest(), &corrupt).unwrap();

    let failures =
        assert_signs_as_usual(&engine, &[&first, &corrupt, &first.clone(), &second, &corrupt], 100);
    let bad = Some(ErrorKind::Input);
    assert_eq!(failures, [None, bad, None, None, bad].repeat(20));
    assert_eq!([&first, &corrupt, &second].map(|key| cache_top_layers(&engine, key, 0).unwrap()), [2, 2, 1]);
    Ok(())
}

fn expected_signatures_bring_them_early(backend: Backend) -> Result<(), Missing> {
    let engine = engine(backend, NO_KNOBS)?;
    let [expected, other] = [(); 2].map(|()| reference().generate_key(fastest()).unwrap());
    engine.expect_signatures(&expected, 100);
    assert_eq!([&expected, &other].map(|key| cache_top_layers(&engine, key, 1).unwrap()), [2, 0]);
    assert_eq!(assert_signs_as_usual(&engine, &[&expected], 2), [None; 2]);
    Ok(())
}

/// Nothing is computed twice, but for what always is.
fn with_fault(
    backend: Backend,
    is_affected: impl Fn(&Plan) -> bool + Send + Sync + 'static,
) -> Result<Engine, Missing> {
    let device = Faulty::whenever(backend.device()?, Fault::FlipBit(-1), is_affected).sized(1);
    Ok(engine_with(Options { check: Check::Sample, ..options(vec![Arc::new(device)], NO_KNOBS) }))
}

fn they_are_built_twice(backend: Backend) -> Result<(), Missing> {
    // The last tree of the third layer, which is in no sample, the first time only.
    let is_first = std::sync::Once::new();
    let engine = with_fault(backend, move |plan| {
        let mut strikes = false;
        if plan.launches[0].arguments[0] == 64 * 8 {
            is_first.call_once(|| strikes = true);
        }
        strikes
    })?;
    let key = reference().generate_key(fastest()).unwrap();
    assert_all_fail(&[cache_top_layers(&engine, &key, THREE_LAYERS)], "two different results");
    Ok(())
}

fn they_replace_what_the_device_gives(backend: Backend) -> Result<(), Missing> {
    let engine = with_fault(backend, |plan| plan.launches[0].kernel.name.ends_with("fors_trees"))?;
    let key = reference().generate_key(fastest()).unwrap();
    assert_eq!(cache_top_layers(&engine, &key, THREE_LAYERS).unwrap(), 3);
    assert_eq!(assert_signs_as_usual(&engine, &[&key], 2), [None; 2]);
    Ok(())
}
