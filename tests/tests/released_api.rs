//! A program written against release 0.1.0, which uses everything that its documentation has. It must compile and
//! pass without a change, so add to it and never edit it.

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use hashgrove::signature::{Keypair, RandomizedSigner, SignatureEncoding, Signer, Verifier};
use hashgrove::{
    Backend, Check, Consistency, DeviceReport, Devices, Digest, Engine, EngineBuilder, Error, ErrorKind,
    Event, ExpandRequest, GgmScheme, KeptLeaves, KeptTree, LeafFormat, Leaves, Message, Prehash, Proof,
    ProofRequest, SignRequest, Signature, SignatureScheme, SigningKey, StatefulFamily, StatefulKey,
    StatefulKeyRequest, StatefulScheme, StatefulSignature, StatefulVerifyRequest, StatefulVerifyingKey, Tree,
    TreeRequest, TreeScheme, TreeSpec, VerifyRequest, VerifyingKey, survey_devices,
};

type Outcome = Result<(), Box<dyn StdError>>;

fn engine(home: &Path) -> Result<Engine, Error> {
    let builder: EngineBuilder =
        Engine::builder().backend(Backend::Cpu).threads(NonZeroUsize::MIN).home(home);
    let listener = |event: Event| match event {
        Event::Chose { summary, .. } | Event::Warning { summary, .. } => println!("{summary}"),
        Event::Preparing { kernels: count, .. } | Event::Computed { items: count, .. } => assert!(count > 0),
        _ => {}
    };
    builder.check(Check::Sample).check(Check::Twice).on_event(listener).build()
}

/// The compiler checks these.
const _: fn() = || {
    fn name<T: Copy + Eq + Hash + Debug + Display + std::str::FromStr<Err = Error> + Send + Sync>() {}
    fn tag<T: Copy + Eq + Hash + Debug + Send + Sync>() {}
    fn value<T: Clone + Eq + Debug + Send + Sync>() {}
    fn key<T: Clone + Eq + Hash + Debug + Send + Sync>() {}
    fn request<T: Copy + Send + Sync>() {}
    fn shared<T: Debug + Send + Sync>() {}
    fn signer<
        T: Clone + Signer<Signature> + RandomizedSigner<Signature> + Keypair<VerifyingKey = VerifyingKey>,
    >() {
    }
    fn encoding<T: SignatureEncoding + AsRef<[u8]> + Into<Vec<u8>>>() {}
    fn error<T: StdError + Clone + Send + Sync + 'static>() {}
    _ = [
        name::<Backend>,
        name::<SignatureScheme>,
        name::<StatefulScheme>,
        name::<TreeScheme>,
        name::<GgmScheme>,
    ];
    _ = [tag::<Check>, tag::<ErrorKind>, tag::<StatefulFamily>, tag::<Digest>];
    _ = [
        value::<Devices>,
        value::<LeafFormat>,
        value::<Tree>,
        value::<Proof>,
        value::<Consistency>,
        value::<TreeSpec>,
    ];
    _ = [key::<VerifyingKey>, key::<StatefulVerifyingKey>, key::<Signature>];
    _ = [
        request::<SignRequest>,
        request::<VerifyRequest>,
        request::<StatefulVerifyRequest>,
        request::<ExpandRequest>,
    ];
    _ = [request::<StatefulKeyRequest>, request::<Message>, request::<Event>, request::<Prehash>];
    _ = [
        shared::<Engine>,
        shared::<SigningKey>,
        shared::<StatefulKey>,
        shared::<StatefulSignature>,
        shared::<DeviceReport>,
    ];
    _ = [signer::<SigningKey>, encoding::<Signature>, error::<Error>];
};

#[test]
fn devices() -> Outcome {
    let DeviceReport { backend, id, description, api, kind, limits, problem, fix, .. } =
        survey_devices().pop().ok_or("none")?;
    assert_eq!((backend, &*id, api, kind, problem, fix), (Backend::Cpu, "cpu", None, None, None, None));
    assert!(!description.is_empty() && limits.is_empty());
    assert_eq!(
        [Backend::default(), "cuda".parse()?, "wgpu".parse()?],
        [Backend::Auto, Backend::Cuda, Backend::Wgpu]
    );
    let refused =
        EngineBuilder::default().backend(Backend::Cpu).devices("cuda:0".parse::<Devices>()?).build();
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Input);
    assert_ne!(ErrorKind::Device, ErrorKind::KeySpent);
    Ok(())
}

#[test]
fn stateless_signatures() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (engine, scheme): (_, SignatureScheme) = (engine(folder.path())?, "slh-dsa-sha2-128f".parse()?);
    let lengths =
        [scheme.seed_len(), scheme.private_key_len(), scheme.public_key_len(), scheme.signature_len()];
    assert_eq!((lengths, scheme.is_superseded()), ([48, 64, 32, 17_088], false));
    assert!(SignatureScheme::all().any(|own| own == scheme));
    assert_eq!(engine.generate_keys(scheme, 2)?[1].scheme(), Engine::new()?.generate_key(scheme)?.scheme());

    let key = engine.keys_from_seeds(scheme, &[[7; 48]])?.remove(0);
    let (path, public) = (folder.path().join("key"), key.verifying_key());
    key.save(&path)?;
    for same in [
        SigningKey::read(&path, None)?,
        SigningKey::decode(&key.encode(), None)?,
        SigningKey::from_bytes(scheme, &key.to_bytes())?,
    ] {
        assert_eq!(same.verifying_key(), public);
    }
    let public_path = folder.path().join("key.pub");
    for same in [
        VerifyingKey::read(&public_path, Some(scheme))?,
        VerifyingKey::decode(&public.encode(), None)?,
        VerifyingKey::from_bytes(scheme, &public.to_bytes())?,
    ] {
        assert_eq!((same.scheme(), same.fingerprint()), (scheme, public.fingerprint()));
    }

    let prehash: Prehash = Prehash::all().next().ok_or("none")?.to_string().parse()?;
    let _unread = Message::stdin();
    let signed = engine.sign(&[
        SignRequest::new(&key, "a").context(b"app").prehash(prehash).deterministic(),
        SignRequest::new(&key, Message::file(&public_path)).internal().randomness(&[1; 16]),
    ]);
    let signed = signed.into_iter().collect::<Result<Vec<Signature>, Error>>()?;
    let verdicts = engine.verify(&[
        VerifyRequest::new(&public, "a", &signed[0]).context(b"app").prehash(prehash),
        VerifyRequest::new(&public, &public.encode(), &signed[1]).internal(),
        VerifyRequest::new(&public, "a", &signed[0]),
    ]);
    let kinds = Vec::from_iter(verdicts.into_iter().map(|verdict| verdict.map_err(|error| error.kind())));
    assert_eq!(kinds, [Ok(()), Ok(()), Err(ErrorKind::Invalid)]);

    let one: Signature = key.try_sign(b"hello")?;
    Ok(public.verify(b"hello", &Signature::from(&Vec::from(one)[..]))?)
}

#[test]
fn stateful_signatures() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (engine, scheme): (_, StatefulScheme) = (engine(folder.path())?, "lms-sha256-m32-h5-w8".parse()?);
    let lengths = [scheme.seed_len(), scheme.public_key_len(), scheme.signature_len()];
    assert_eq!((lengths, scheme.capacity(), scheme.family()), ([48, 56, 1292], 32, StatefulFamily::Lms));
    assert!(StatefulScheme::all().any(|own| own == scheme));
    assert_eq!(
        [StatefulFamily::Hss, StatefulFamily::Xmss, StatefulFamily::XmssMt]
            .map(|own| own.to_string().is_empty()),
        [false; 3]
    );

    let (path, stop) = (folder.path().join("key"), AtomicBool::new(true));
    let request = StatefulKeyRequest::new(scheme, &path).seed(&[7; 48]).raw_public_key();
    assert_eq!(request.leaves(), 32);
    assert_eq!(
        engine.create_stateful_key(request.cancel_on(&stop)).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    let public = engine.create_stateful_key(request)?.verifying_key();
    let mut key = StatefulKey::open(&path)?;
    let StatefulSignature { index, signature, .. } =
        engine.sign_stateful(&mut key, &[Message::from("a")]).remove(0)?;
    assert_eq!((index, key.signatures_left()?, key.scheme()), (0, 31, scheme));

    let family = public.family();
    for same in [
        StatefulVerifyingKey::read(folder.path().join("key.pub"), Some(family))?,
        StatefulVerifyingKey::decode(&public.encode(), Some(family))?,
        StatefulVerifyingKey::from_bytes(family, &public.to_bytes())?,
    ] {
        assert_eq!(same.fingerprint(), public.fingerprint());
    }
    Ok(engine.verify_stateful(&[StatefulVerifyRequest::new(&public, "a", &signature)]).remove(0)?)
}

#[test]
fn merkle_trees() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (engine, log): (_, TreeScheme) = (engine(folder.path())?, "rfc6962".parse()?);
    assert_eq!(
        (log.digest_len(), log.is_over_field(), log.is_insecure(), log.leaf_format()),
        (32, false, false, LeafFormat::Hex)
    );
    assert!(TreeScheme::all().any(|own| own.leaf_format() == LeafFormat::Elements));

    let request = TreeRequest::new(log, Leaves::list(&["a", "b", "c"])).prove(&[1]).prove_consistency(2);
    let Tree { root, size, mutated, proofs, consistency, .. } = engine.build_tree(request)?;
    let (Proof { index, path, .. }, Consistency { old_root, path: old_path, .. }) =
        (&proofs[0], consistency.ok_or("none")?);
    assert_eq!((size, mutated, root.to_string().len(), root.as_ref().len()), (3, false, 64, 32));
    engine.verify_proofs(&[ProofRequest::new(log, &root, size, *index, "b", path)]).remove(0)?;
    engine.verify_consistency(log, (2, old_root), (3, root), &old_path)?;

    let file = folder.path().join("leaves");
    std::fs::write(&file, "a\nb\nc\n")?;
    let ways = [
        Leaves::packed(b"abc", 1),
        Leaves::file(&file, LeafFormat::Lines),
        Leaves::reader(&b"abc"[..], LeafFormat::Binary(1)),
    ];
    for tree in engine.build_trees(ways.map(|leaves| TreeRequest::new(log, leaves))) {
        assert_eq!(tree?.root, root);
    }
    let kept: KeptTree = engine.keep_tree(TreeRequest::new(log, Leaves::packed(b"abc", 1)))?;
    assert_eq!((kept.root(), kept.size(), kept.is_mutated(), kept.is_on_device()), (root, 3, false, false));
    assert_eq!(kept.prove(&[1])?, proofs);

    let list = TreeSpec::new("ssz".parse()?).height(3).mix_length(1);
    let root_of = |spec: TreeSpec, at| {
        engine
            .build_tree(TreeRequest::new(spec, Leaves::packed(&[1; 32], 32)).indices(at))
            .map(|tree| tree.root)
    };
    assert_ne!(root_of(list, &[0])?, root_of(TreeSpec::new("ssz".parse()?).height(3), &[5])?);
    let hashed = engine
        .build_tree(TreeRequest::new(TreeSpec::from(log).hashed(), Leaves::packed(root.as_ref(), 32)))?;
    assert_eq!(hashed.root, root);
    Ok(())
}

#[test]
fn ggm_trees() -> Outcome {
    let folder = tempfile::tempdir()?;
    let (engine, scheme): (_, GgmScheme) = (engine(folder.path())?, "ggm-chacha20".parse()?);
    assert!(GgmScheme::all().any(|own| own == scheme) && scheme.seed_len() == 32);

    let request = ExpandRequest::new(scheme, &[1; 32], 3);
    let copath = engine.puncture(scheme, &[1; 32], 3, 0)?;
    let all = engine.expand(&[
        request,
        request.all_nodes(),
        ExpandRequest::punctured(scheme, &copath[..], 3, 0).start(1).count(7),
    ]);
    let all = all.into_iter().collect::<Result<Vec<_>, _>>()?;
    assert!(all[1].ends_with(&all[0]) && all[0][32..] == all[2][..]);

    let mut streamed = Vec::new();
    engine.expand_in_chunks(request, |chunk| -> Result<(), Error> {
        streamed.extend_from_slice(chunk);
        Ok(())
    })?;
    let kept: KeptLeaves = engine.keep_leaves(scheme, &[1; 32], 3)?;
    assert!(!kept.is_on_device() && *kept.read(0, 8)? == streamed && streamed == *all[0]);
    Ok(())
}
