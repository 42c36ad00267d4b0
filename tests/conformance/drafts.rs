//! The sets of SP 800-230: PyCryptodome's vectors, and a set that is scaled down so that any backend gets through it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use hashgrove::{Engine, ErrorKind, SignRequest, SignatureScheme, SigningKey, VerifyRequest, VerifyingKey};
use hashgrove_core::gpu::Settings;
use hashgrove_core::simd::Simd;
use hashgrove_core::slh_dsa::tall::{Part, Subtrees};
use hashgrove_core::slh_dsa::{self, HashFamily, Params, PrivateKey, Scheme, Size, ToSign};
use hashgrove_runtime::Options;
use hashgrove_tests::engines::{Warnings, engine_and_warnings};
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{bytes, draft_case};
use hashgrove_tests::{random_bytes, sample, seeded};

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, tests_of};
use crate::batches::assert_job_matches;

/// Each tree has a few subtrees, and a key signs 16 times.
static SMALL: Scheme = Scheme {
    name: "scaled down",
    params: Params {
        h_prime: 8,
        a: 13,
        k: 3,
        lg_capacity: 4,
        ..Params::new(HashFamily::Sha2, Size::Limited128)
    },
    oid: None,
};

pub fn tests(backend: Backend) -> Vec<Test> {
    let of_each = |name: &str, test: fn(Backend, SignatureScheme) -> Result<(), Missing>| {
        let of_scheme = |scheme| Test::new(format!("{name}::{scheme}"), move || test(backend, scheme));
        Vec::from_iter(SignatureScheme::drafts().map(of_scheme))
    };
    let mut tests = tests_of![backend: the_small_set_signs_as_the_reference_does];
    match backend {
        Backend::WgpuLowLimits => return Vec::new(),
        Backend::Cpu => tests.extend(tests_of![
            backend: the_tree_is_cached_and_checked, signatures_are_counted, long_work_can_be_cancelled
        ]),
        _ => {
            tests.extend(tests_of![backend: a_wrong_subtree_signs_nothing]);
            tests.extend(backend.sample(of_each("subtrees", subtrees), 1));
        }
    }
    tests.extend(backend.sample(of_each("verify", verify), 1));
    // That is billions of hashes.
    if !backend.is_emulated() {
        let is_in_sample = backend != Backend::Cpu || sample::is_wide();
        tests.extend(
            of_each("keygen_and_sign", keygen_and_sign).into_iter().map(|test| test.sampled(is_in_sample)),
        );
    }
    tests.into_iter().map(|test| Test { name: format!("drafts::{}", test.name), ..test }).collect()
}

fn verify(backend: Backend, scheme: SignatureScheme) -> Result<(), Missing> {
    let (engine, case) = (backend.engine(NO_KNOBS)?, draft_case(scheme)?);
    let [public, message, context, signature] =
        ["pk", "message", "context", "signature"].map(|name| bytes(&case[name]));
    let key = VerifyingKey::from_bytes(scheme, &public).unwrap();
    let mut signatures = vec![signature.clone(); 4];
    for (own, at) in signatures[1..].iter_mut().zip([40, signature.len() * 2 / 3, signature.len() - 1]) {
        own[at] ^= 1;
    }
    let requests = signatures.iter().map(|own| VerifyRequest::new(&key, &message, own).context(&context));
    let kinds = engine
        .verify(&Vec::from_iter(requests))
        .into_iter()
        .map(|verdict| verdict.err().map(|error| error.kind()));
    assert!(kinds.eq([None].into_iter().chain([Some(ErrorKind::Invalid); 3])));
    Ok(())
}

fn keygen_and_sign(backend: Backend, scheme: SignatureScheme) -> Result<(), Missing> {
    let (engine, case) = (backend.engine(NO_KNOBS)?, draft_case(scheme)?);
    let [private, message, context, opt_rand] =
        ["sk", "message", "context", "additionalRandomness"].map(|name| bytes(&case[name]));
    let key = engine.keys_from_seeds(scheme, &[&private[..scheme.seed_len()]]).unwrap().remove(0);
    assert!(*key.to_bytes() == private);
    let request = SignRequest::new(&key, &message).context(&context);
    let request = if opt_rand.is_empty() { request.deterministic() } else { request.randomness(&opt_rand) };
    assert!(engine.sign(&[request]).remove(0).unwrap().as_ref() == bytes(&case["signature"]));
    Ok(())
}

/// These lie far into their trees, where an address needs more than 16 bits for its key pair.
fn subtrees(backend: Backend, scheme: SignatureScheme) -> Result<(), Missing> {
    for part in [Part::Xmss, Part::Fors] {
        assert_job_matches(
            &Subtrees { scheme: scheme.into(), part },
            2,
            &*backend.device()?,
            &Settings::default(),
        );
    }
    Ok(())
}

fn small_key(engine: &Engine) -> SigningKey {
    engine.keys_from_seeds((&SMALL).into(), &[random_bytes(&mut seeded(230), 48)]).unwrap().remove(0)
}

fn the_small_set_signs_as_the_reference_does(backend: Backend) -> Result<(), Missing> {
    let engine = backend.engine(NO_KNOBS)?;
    let key = small_key(&engine);
    let (params, private) = (&SMALL.params, &PrivateKey::from_bytes(&key.to_bytes()));
    assert!(private.public.root == slh_dsa::keygen(params, Simd::NONE, &private.seed, &private.public.seed));

    let messages = ["first", "second"];
    let signed =
        engine.sign(&messages.map(|message| SignRequest::new(&key, message).internal().deterministic()));
    for (message, signature) in messages.into_iter().zip(signed) {
        let item = ToSign::new(params, private, &private.public.seed, message.as_bytes());
        let expected = slh_dsa::sign(params, Simd::NONE, private, &item.randomizer, &item.digest);
        assert!(signature.unwrap().as_ref() == expected.signature);
    }
    Ok(())
}

fn a_wrong_subtree_signs_nothing(backend: Backend) -> Result<(), Missing> {
    let key = small_key(&Backend::Cpu.engine(NO_KNOBS)?);
    let faulty = Faulty::new(backend.device()?, Fault::FlipBit(-1), 1..2);
    let error = engine_on(vec![Arc::new(faulty)], NO_KNOBS)
        .sign(&[SignRequest::new(&key, "")])
        .remove(0)
        .unwrap_err();
    assert!(
        error.kind() == ErrorKind::Device && error.to_string().contains("two different results"),
        "{error}"
    );
    Ok(())
}

fn on_cpu() -> (Engine, Warnings) {
    engine_and_warnings(Options { backend: hashgrove::Backend::Cpu, ..Options::default() })
}

fn the_tree_is_cached_and_checked(_: Backend) -> Result<(), Missing> {
    let folder = tempfile::tempdir().unwrap();
    let (path, cache) = (folder.path().join("key"), folder.path().join("key.cache"));
    small_key(&on_cpu().0).save(&path).unwrap();
    let (private, saved) = (std::fs::read(&path).unwrap(), std::fs::read(&cache).unwrap());
    let sign = || {
        let ((engine, warnings), key) = (on_cpu(), SigningKey::read(&path, Some((&SMALL).into())).unwrap());
        let signed = engine.sign(&[SignRequest::new(&key, "").deterministic()]).remove(0);
        assert_eq!(engine.check_key(&key).is_ok(), signed.is_ok());
        (signed.map_err(|error| error.to_string()), warnings.lock().unwrap().join("\n"))
    };
    let (expected, warnings) = sign();
    assert!(expected.is_ok() && warnings.is_empty(), "{warnings}");

    let flipped = |bytes: &[u8], at: usize| [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat();
    for damaged in [None, Some(flipped(&saved, 30)), Some(saved[..50].to_vec())] {
        damaged.map_or_else(|| std::fs::remove_file(&cache), |bytes| std::fs::write(&cache, bytes)).unwrap();
        let (signed, warnings) = sign();
        assert!(signed == expected && warnings.contains("missing or corrupt"), "{warnings}");
        assert!(std::fs::read(&cache).unwrap() == saved);
    }
    // SK.seed, under a cache that still fits; and PK.root.
    for at in [0, 63] {
        std::fs::write(&path, flipped(&private, at)).unwrap();
        assert!(sign().0.unwrap_err().contains("the private key is corrupt"));
        assert!(std::fs::read(&cache).unwrap() == saved);
    }
    Ok(())
}

/// A copy of the key shares its count, and another key in the same batch is left alone.
fn signatures_are_counted(_: Backend) -> Result<(), Missing> {
    let (engine, warnings) = on_cpu();
    let (key, other) =
        (small_key(&engine), engine.generate_key("slh-dsa-sha2-128f".parse().unwrap()).unwrap());
    let copy = SigningKey::from_bytes(key.scheme(), &key.to_bytes()).unwrap();
    assert!(engine.sign(&[SignRequest::new(&key, ""); 14]).iter().all(Result::is_ok));
    assert_eq!(engine.signatures_made(&copy.verifying_key()).unwrap(), Some(14));
    assert!(warnings.lock().unwrap().is_empty());

    let own = SignRequest::new(&copy, "");
    let signed = engine.sign(&[own.context(&[0; 256]), own, SignRequest::new(&other, ""), own, own]);
    let kinds = Vec::from_iter(signed.into_iter().map(|result| result.err().map(|error| error.kind())));
    assert_eq!(kinds, [Some(ErrorKind::Input), None, None, None, Some(ErrorKind::KeySpent)]);
    assert_eq!(*warnings.lock().unwrap(), ["the key has 0 signatures left, of the 16 that it is secure for"]);
    assert_eq!(
        [&key, &other].map(|own| engine.signatures_made(&own.verifying_key()).unwrap()),
        [Some(16), None]
    );
    Ok(())
}

fn long_work_can_be_cancelled(_: Backend) -> Result<(), Missing> {
    let flag = Arc::new(AtomicBool::new(false));
    let stop = flag.clone();
    let engine = Engine::builder().backend(hashgrove::Backend::Cpu).on_event(move |event| {
        if let hashgrove::Event::Step { fraction, time_left, .. } = event {
            assert!(0.0 < fraction && fraction < 1.0 && !time_left.is_zero());
            stop.store(true, std::sync::atomic::Ordering::Relaxed);
        }
    });
    let made =
        engine.build().unwrap().cancel_on(flag).generate_key("slh-dsa-shake-256-24-ipd".parse().unwrap());
    assert_eq!(made.unwrap_err().kind(), ErrorKind::Cancelled);
    Ok(())
}
