//! LMS, HSS, XMSS and XMSS^MT, through real key files.

mod faults;
mod vectors;

use hashgrove::{
    Engine, Error, ErrorKind, Message, StatefulKey, StatefulKeyRequest, StatefulScheme, StatefulSignature,
    StatefulVerifyRequest,
};
use hashgrove_tests::engines::skip_to;
use hashgrove_tests::{knob_cover, random_bytes, seeded};
use tempfile::TempDir;

use crate::backends::{Backend, NO_KNOBS, Test, reference};
use crate::batches::failures;

/// One for each hash of either standard. Between them they have every size of digit. The first two are in every sample.
const SHORT_SCHEMES: [&str; 11] = [
    "hss-sha256-m32-h5-w8-h5-w4",
    "xmssmt-sha2-20-4-256",
    "hss-shake-m24-h5-w4-h5-w1-h5-w2",
    "hss-sha256-m24-h5-w1-h5-w4",
    "hss-shake-m32-h5-w2-h5-w8",
    "xmssmt-sha2-40-8-192",
    "xmssmt-sha2-20-4-512",
    "xmssmt-shake-20-4-256",
    "xmssmt-shake-20-4-512",
    "xmssmt-shake256-60-12-256",
    "xmssmt-shake256-20-4-192",
];

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = vectors::tests(backend);
    tests.extend(faults::tests(backend));
    let check = |engine: &Engine, scheme: &str| signs_across_boundaries(engine, scheme.parse().unwrap());
    let mut boundaries = Vec::from(SHORT_SCHEMES.map(|name| {
        Test::new(format!("boundaries::{name}"), move || {
            backend.engine(NO_KNOBS).map(|engine| check(&engine, name))
        })
    }));
    let rotating = boundaries.split_off(if backend == Backend::WgpuLowLimits { 1 } else { 2 });
    tests.extend(boundaries);
    if backend != Backend::WgpuLowLimits {
        tests.extend(backend.sample(rotating, 1));
    }
    if !matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        tests.extend(backend.knob_tests(knob_cover::stateful_cover(&backend.info()), 1, check));
    }
    tests.into_iter().map(|test| Test { name: format!("stateful::{}", test.name), ..test }).collect()
}

/// With the folder that holds it.
pub fn create(engine: &Engine, scheme: StatefulScheme, seed: &[u8]) -> Result<(StatefulKey, TempDir), Error> {
    let folder = tempfile::tempdir().unwrap();
    let key =
        engine.create_stateful_key(StatefulKeyRequest::new(scheme, &folder.path().join("key")).seed(seed))?;
    Ok((key, folder))
}

fn sign_at(
    engine: &Engine,
    key: &mut StatefulKey,
    index: u64,
    messages: &[Message],
) -> Vec<StatefulSignature> {
    skip_to(engine, key, index).unwrap();
    let signed: Vec<_> = engine.sign_stateful(key, messages).into_iter().map(Result::unwrap).collect();
    assert!(signed.iter().map(|own| own.index).eq(index..index + messages.len() as u64));
    signed
}

/// Into the next of its lowest trees or subtrees, and at its very end: as the CPU does, byte for byte.
fn signs_across_boundaries(engine: &Engine, scheme: StatefulScheme) {
    let (seed, cpu) = (random_bytes(&mut seeded(8554), scheme.seed_len()), reference());
    let [(mut key, _own), (mut on_cpu, _other)] =
        [engine, &cpu].map(|own| create(own, scheme, &seed).unwrap());
    let (public, messages) = (key.verifying_key(), ["", "a", "longer"].map(Message::from));
    assert_eq!((&public, public.to_bytes().len()), (&on_cpu.verifying_key(), scheme.public_key_len()));

    for first in [30.min(scheme.capacity() - 6), scheme.capacity() - 3] {
        let signed = sign_at(engine, &mut key, first, &messages);
        let expected = sign_at(&cpu, &mut on_cpu, first, &messages);
        assert!(
            signed.iter().zip(&expected).all(|(own, expected)| own.signature == expected.signature),
            "{first}"
        );
        assert_eq!(signed[0].signature.as_ref().len(), scheme.signature_len());

        let requests =
            [0, 1, 2].map(|at| StatefulVerifyRequest::new(&public, messages[at % 2], &signed[at].signature));
        assert_eq!(failures(&engine.verify_stateful(&requests)), [None, None, Some(ErrorKind::Invalid)]);
    }
    assert_eq!(failures(&engine.sign_stateful(&mut key, &messages)), [Some(ErrorKind::KeySpent); 3]);
}
