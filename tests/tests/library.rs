//! The public library, as a program uses it.

use std::fs;
use std::io::{Seek, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use hashgrove::signature::{RandomizedSigner, SignatureEncoding, Signer, Verifier};
use hashgrove::{
    Backend, Engine, ErrorKind, Message, SignRequest, Signature, SignatureScheme, SigningKey, VerifyRequest,
    VerifyingKey,
};
use hashgrove_tests::{random_bytes, seeded};
use rand::RngExt;

fn engine() -> Engine {
    Engine::builder().backend(Backend::Cpu).build().unwrap()
}

fn key() -> SigningKey {
    engine().keys_from_seeds("slh-dsa-sha2-128f".parse().unwrap(), &[[0xab; 48]]).unwrap().remove(0)
}

#[test]
fn the_signature_traits_sign_and_verify() {
    let key = key();
    let [first, second]: [Signature; 2] = [key.sign(b"text"), key.sign(b"text")];
    assert_ne!(first, second, "signing is hedged");
    assert_eq!(key.sign_with_rng(&mut seeded(1), b"text"), key.sign_with_rng(&mut seeded(1), b"text"));
    assert!(key.verifying_key().verify(b"text", &Signature::from(&first.to_vec()[..])).is_ok());
    assert!(key.verifying_key().verify(b"other", &first).is_err());
    assert!(key.verifying_key().verify(b"text", &Signature::from(&[][..])).is_err());
}

#[test]
fn debug_output_holds_no_secret() {
    let key = key();
    let secret = SigningKey::from_bytes(key.scheme(), &[[0xab; 32], [0; 32]].concat()).unwrap();
    let shown = format!("{:?}", SignRequest::new(&secret, ""));
    assert!(
        shown.contains("slh-dsa-sha2-128f") && !shown.contains("abab") && !shown.contains("171"),
        "{shown}"
    );
}

#[test]
fn every_schemes_key_files_read_back() {
    for scheme in SignatureScheme::all() {
        let key =
            SigningKey::from_bytes(scheme, &random_bytes(&mut seeded(2), scheme.private_key_len())).unwrap();
        let needed = scheme.is_superseded().then_some(scheme);
        assert_eq!(SigningKey::decode(&key.encode(), needed).unwrap().to_bytes(), key.to_bytes());
        assert_eq!(VerifyingKey::decode(&key.verifying_key().encode(), needed).unwrap(), key.verifying_key());
    }
}

#[test]
fn a_mangled_key_file_never_signs_as_another_key() {
    let (engine, key, rng) = (engine(), key(), &mut seeded(3));
    let mut refused = 0;
    for _ in 0..200 {
        let mut file = key.encode().to_vec();
        let at = rng.random_range(0..file.len());
        match rng.random_range(0..3) {
            0 => file.truncate(at),
            1 => _ = file.remove(at),
            _ => file[at] = rng.random(),
        }
        match SigningKey::decode(&file, None)
            .and_then(|read| engine.sign(&[SignRequest::new(&read, "m")]).remove(0))
        {
            Ok(signature) => assert!(key.verifying_key().verify(b"m", &signature).is_ok()),
            Err(error) => refused += usize::from(error.kind() == ErrorKind::Input),
        }
    }
    assert!(refused > 150, "only {refused} were refused");
}

#[test]
fn files_either_side_of_the_size_that_is_kept_sign_like_their_bytes() {
    let (engine, key, folder) = (engine(), key(), tempfile::tempdir().unwrap());
    for length in [0, 1, (256 << 10) - 1, 256 << 10, (256 << 10) + 1, 1_000_003] {
        let (bytes, path) = (random_bytes(&mut seeded(4), length), folder.path().join("message"));
        fs::write(&path, &bytes).unwrap();
        let requests = [Message::from(&bytes), Message::file(&path)]
            .map(|message| SignRequest::new(&key, message).deterministic());
        let signatures: Vec<_> = engine.sign(&requests).into_iter().map(Result::unwrap).collect();
        assert_eq!(signatures[0], signatures[1]);
        assert!(
            engine.verify(&[VerifyRequest::new(&key.verifying_key(), Message::file(&path), &signatures[0])])
                [0]
            .is_ok()
        );
    }
}

#[test]
fn a_file_that_changes_between_the_passes_is_refused() {
    let (engine, key, done) = (engine(), key(), AtomicBool::new(false));
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(32 << 20).unwrap();
    let error = std::thread::scope(|scope| {
        scope.spawn(|| {
            for count in (0u64..).take_while(|_| !done.load(Ordering::Relaxed)) {
                file.as_file()
                    .rewind()
                    .and_then(|()| file.as_file().write_all(&count.to_le_bytes()))
                    .unwrap();
            }
        });
        let error = (0..50)
            .find_map(|_| engine.sign(&[SignRequest::new(&key, Message::file(file.path()))]).remove(0).err());
        done.store(true, Ordering::Relaxed);
        error
    });
    assert!(error.unwrap().to_string().contains("changed while it was being signed"));
}

#[test]
fn empty_batches_give_empty_results() {
    let engine = engine();
    assert!(engine.sign(&[]).is_empty() && engine.verify(&[]).is_empty());
    assert!(engine.generate_keys(key().scheme(), 0).unwrap().is_empty());
    assert_eq!(engine.generate_keys(key().scheme(), usize::MAX).unwrap_err().kind(), ErrorKind::Input);
}
