//! Signatures of the stateful schemes pass to and from independent crates, also from one subtree into the next.

use hashgrove::{
    Message, StatefulFamily, StatefulKey, StatefulKeyRequest, StatefulVerifyRequest, StatefulVerifyingKey,
};
use hashgrove_tests::engines::{cpu, skip_to};
use hashgrove_tests::{random_bytes, seeded};
use hbs_lms::{HssParameter, LmotsAlgorithm, LmsAlgorithm, Seed, Sha256_256};
use tempfile::TempDir;
use xmss::{DetachedSignature, KeyPair, XmssMtSha2_20_4_192, XmssMtShake256_20_4_256, XmssParameter};

fn create(scheme: &str, seed: &[u8]) -> (StatefulKey, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    let request = StatefulKeyRequest::new(scheme.parse().unwrap(), &path).seed(seed);
    let key = cpu().create_stateful_key(request).unwrap();
    (key, folder)
}

/// Two signatures, of which the second has that `index`.
fn sign_up_to(key: &mut StatefulKey, index: u64) -> Vec<Vec<u8>> {
    let engine = cpu();
    skip_to(&engine, key, index - 1).unwrap();
    let signed = engine.sign_stateful(key, &[Message::from("firmware"); 2]);
    signed.into_iter().map(|own| own.unwrap().signature.into()).collect()
}

fn accepts(key: &StatefulVerifyingKey, signature: &[u8]) -> [bool; 2] {
    let verdicts = cpu()
        .verify_stateful(&["firmware", "other"].map(|own| StatefulVerifyRequest::new(key, own, signature)));
    [verdicts[0].is_ok(), verdicts[1].is_ok()]
}

#[test]
fn hbs_lms_accepts_ours() {
    for (scheme, boundaries) in [
        ("hss-sha256-m32-h10-w1", &[32, 1023][..]),
        ("hss-sha256-m32-h5-w8-h5-w2", &[32, 1023]),
        ("hss-sha256-m32-h5-w4-h5-w1-h10-w2", &[32, 1024, 1 << 15]),
    ] {
        let (mut key, _folder) = create(scheme, &random_bytes(&mut seeded(8554), 48));
        let public = key.verifying_key().to_bytes();
        for signature in boundaries.iter().flat_map(|&index| sign_up_to(&mut key, index)) {
            let verdicts = [&b"firmware"[..], b"other"]
                .map(|own| hbs_lms::verify::<Sha256_256>(own, &signature, &public).is_ok());
            assert_eq!(verdicts, [true, false], "{scheme}");
        }
    }
}

#[test]
fn we_accept_those_of_hbs_lms() {
    let levels = [LmotsAlgorithm::LmotsW1, LmotsAlgorithm::LmotsW2];
    let levels = levels.map(|digits| HssParameter::<Sha256_256>::new(digits, LmsAlgorithm::LmsH5));
    let (private, public) = hbs_lms::keygen(&levels, &Seed::default(), None).unwrap();
    let public = StatefulVerifyingKey::from_bytes(StatefulFamily::Hss, public.as_slice()).unwrap();
    for index in [31u64, 32] {
        // Its private key starts with the count of signatures.
        let private = [&index.to_be_bytes(), &private.as_slice()[8..]].concat();
        let signature = hbs_lms::sign::<Sha256_256>(b"firmware", &private, &mut |_| Ok(()), None).unwrap();
        let top_leaf = &signature.as_ref()[4..8];
        assert_eq!(
            (top_leaf, accepts(&public, signature.as_ref())),
            (&[0, 0, 0, index as u8 / 32][..], [true, false])
        );
    }
}

/// From one seed, both make the same key and the same signatures. It cannot load a key of XMSS^MT whose type code
/// XMSS has too, which rules out the sets of RFC 8391 with SHA-256.
fn agrees_with_xmss<P: XmssParameter>(scheme: &str, n: usize) {
    let seed = random_bytes(&mut seeded(8391), 3 * n);
    let ((mut key, _folder), mut theirs) = (create(scheme, &seed), KeyPair::<P>::from_seed(&seed).unwrap());
    assert_eq!(key.verifying_key().to_bytes(), theirs.verifying_key().as_ref());
    let ours = sign_up_to(&mut key, 1024);
    for signature in &ours {
        let signature = DetachedSignature::<P>::try_from(&signature[..]).unwrap();
        let verdicts = [&b"firmware"[..], b"other"]
            .map(|own| theirs.verifying_key().verify_detached(&signature, own).is_ok());
        assert_eq!(verdicts, [true, false]);
    }

    // Its private key has a type code, and then an index of three bytes.
    let mut private = theirs.signing_key().as_ref().to_vec();
    private[4..7].copy_from_slice(&1024u32.to_be_bytes()[1..]);
    let signature = xmss::SigningKey::<P>::try_from(private).unwrap().sign_detached(b"firmware").unwrap();
    assert!(signature.as_ref() == ours[1]);
    assert_eq!(accepts(&key.verifying_key(), signature.as_ref()), [true, false]);
}

#[test]
fn xmss_agrees_on_256_bits() {
    agrees_with_xmss::<XmssMtShake256_20_4_256>("xmssmt-shake256-20-4-256", 32);
}

#[test]
fn xmss_agrees_on_192_bits() {
    agrees_with_xmss::<XmssMtSha2_20_4_192>("xmssmt-sha2-20-4-192", 24);
}
