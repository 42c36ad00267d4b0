//! `one-time`, `many-time` and `slh-dsa`.

use hashgrove::{Message, SignRequest, SigningKey, StatefulKeyRequest, StatefulVerifyRequest};
use hashgrove_core::lesson::many_time::{self, Forger, keygen_compressions};
use hashgrove_core::lesson::one_time::{self, CHAINS, ToyKey};
use hashgrove_core::lesson::signature::{Followed, OpenTree, Part};
use hashgrove_core::stateful::Scheme;
use hashgrove_tests::engines::cpu;

use crate::texts;

fn key() -> SigningKey {
    cpu().keys_from_seeds("slh-dsa-sha2-128f".parse().unwrap(), &[Vec::from_iter(0..48)]).unwrap().remove(0)
}

fn signature_of(message: &str) -> Vec<u8> {
    cpu().sign(&[SignRequest::new(&key(), message).deterministic()]).remove(0).unwrap().into()
}

#[test]
fn the_toy_chains_are_those_of_a_real_signature() {
    let mut followed = (0..).map(|number| (number, Followed::new(number.to_string().as_bytes(), 0)));
    let (number, followed) = followed.find(|(_, own)| own.layers[21].leaf == 0).unwrap();
    let (_, bytes) = followed.parts().into_iter().find(|part| part.0 == Part::OneTime(21)).unwrap();
    let (signature, below) = (signature_of(&number.to_string()), followed.layers[20].root);
    for (chain, value) in signature[bytes].chunks(16).take(CHAINS).enumerate() {
        let digit = below[chain / 2] >> (4 - chain % 2 * 4) & 15;
        assert_eq!(ToyKey::default().0[chain][usize::from(digit)], value);
    }
}

#[test]
fn the_marked_messages_are_those_whose_forgeries_verify() {
    let key = ToyKey::default();
    let open = |signed: &[u8]| {
        let seen = Vec::from_iter(signed.iter().map(|&message| (message, key.sign(message))));
        let is_forged = |&message: &u8| {
            let is_accepted =
                one_time::forge(&seen, message).is_some_and(|forged| key.verify(message, &forged));
            assert_eq!(is_accepted, one_time::can_forge(signed, message, CHAINS));
            is_accepted
        };
        (0..=255).filter(is_forged).count()
    };
    assert!((0..=255).all(|message| open(&[message]) == 1));
    assert_eq!((open(&[0, 255]), open(&[7, 7])), (256, 1));
    assert!((3..256).contains(&open(&[0x5b, 0xb3])) && !key.verify(0x5c, &key.sign(0x5b)));
}

#[test]
fn the_followed_signature_is_the_engines() {
    for message in texts() {
        let followed = Followed::new(message.as_bytes(), 0);
        assert!(followed.signature == signature_of(&message));
        assert_eq!(
            [followed.layers[21].root, followed.public_root],
            [&key().verifying_key().to_bytes()[16..]; 2]
        );
        let parts = followed.parts();
        assert!(
            parts.array_windows().all(|[a, b]| a.1.end == b.1.start)
                && parts[parts.len() - 1].1.end == 17_088
        );
        let [fors, tree, leaf] = followed.digest_parts().map(|part| &followed.digest_bytes[part]);
        assert_eq!(u32::from(fors[0] >> 2), followed.digest.fors_leaves[0]);
        assert_eq!(u64::from_be_bytes(tree.try_into().unwrap()) % (1 << 63), followed.digest.tree);
        assert_eq!(
            [u32::from(leaf[0] % 8), (followed.digest.tree % 8) as u32],
            [0, 1].map(|at| followed.layers[at].leaf)
        );
    }
}

#[test]
fn each_opened_tree_has_the_signatures_path_and_the_verifiers_root() {
    let path = |tree: &OpenTree| {
        Vec::from_iter((0..tree.height).flat_map(|level| tree.node(level, tree.leaf >> level ^ 1).to_vec()))
    };
    let followed = Followed::new(b"hello", 1);
    for tree in 0..followed.params.k {
        assert_eq!(path(&followed.fors_tree(tree)), followed.bytes_of(Part::ForsPath(tree)));
    }
    for (number, layer) in followed.layers.iter().enumerate() {
        let tree = followed.layer_tree(number);
        assert_eq!(path(&tree), followed.bytes_of(Part::TreePath(number)));
        assert_eq!(tree.node(tree.height, 0), layer.root);
    }
}

#[test]
fn another_draw_takes_another_way_to_the_same_root() {
    let [one, other] = [1, 2].map(|draw| Followed::new(b"hello", draw));
    assert_ne!(one.digest.tree, other.digest.tree);
    assert_eq!(one.layers[21].root, other.layers[21].root);
    let public = key().verifying_key();
    cpu().verify(&[hashgrove::VerifyRequest::new(&public, "hello", &other.signature)]).remove(0).unwrap();
}

#[test]
fn the_engine_signs_as_the_toy_key_does_and_accepts_the_forgery() {
    let (engine, toy, folder) = (cpu(), many_time::ToyKey::default(), tempfile::tempdir().unwrap());
    let (path, seed) = (folder.path().join("key"), Vec::from_iter(0..40));
    let request = StatefulKeyRequest::new(many_time::SCHEME.parse().unwrap(), &path).seed(&seed);
    let mut key = engine.create_stateful_key(request).unwrap();
    let texts = texts();
    let signed = engine.sign_stateful(&mut key, &texts.each_ref().map(|text| Message::from(text.as_str())));
    for (index, (text, signed)) in texts.iter().zip(signed).enumerate() {
        assert!(Vec::from(signed.unwrap().signature) == toy.sign(index, text.as_bytes()));
    }

    let signed = texts.map(|text| (text.as_bytes().to_vec(), toy.sign(5, text.as_bytes())));
    let forger = |uses: usize| Forger::new(toy.public_key(), &signed[..uses]);
    let forgery = forger(8).forge(b"forged", 1 << 17).unwrap();
    let public = key.verifying_key();
    let claims =
        ["forged", "other"].map(|text| StatefulVerifyRequest::new(&public, text, &forgery.signature));
    assert_eq!(Vec::from_iter(engine.verify_stateful(&claims).iter().map(Result::is_ok)), [true, false]);
    assert!(!many_time::verify(&toy.public_key(), b"other", &forgery.signature));

    // One signature opens one digest of 192 bits; with more, the chance predicts the tries.
    assert_eq!(forger(1).chance().log2().round(), -192.0);
    let (forger, forgeries) = (forger(8), 200);
    let tries: u32 = (0..forgeries).map(|text| forger.forge(&[text], u32::MAX).unwrap().tries).sum();
    assert!((0.8..1.25).contains(&(forger.chance() * f64::from(tries) / f64::from(forgeries))));
}

#[test]
fn longer_chains_are_shorter_and_dearer_and_xmss_hashes_more() {
    let [short, long, xmss, taller] =
        ["lms-sha256-m32-h10-w4", "lms-sha256-m32-h10-w8", "xmss-sha2-10-256", "lms-sha256-m32-h15-w4"]
            .map(|name| Scheme::named(name).unwrap());
    assert!(long.signature_bytes() < short.signature_bytes());
    assert!(
        [long, xmss].iter().all(|&dearer| keygen_compressions(dearer) > 2.0 * keygen_compressions(short))
    );
    assert_eq!(keygen_compressions(taller) / keygen_compressions(short), 32.0);
    assert_eq!(taller.signature_bytes() - short.signature_bytes(), 5 * 32);
}
