//! Stateful keys in the library: their state, their cache, and signatures that are malformed.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use hashgrove::{
    Backend, Engine, Error, ErrorKind, Event, Message, SigningKey, StatefulFamily, StatefulKey,
    StatefulKeyRequest, StatefulScheme, StatefulVerifyRequest, StatefulVerifyingKey, VerifyingKey,
};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A key from the seed 07 07 …, and an engine whose warnings are kept.
struct Signer {
    engine: Engine,
    warnings: Arc<Mutex<Vec<String>>>,
    key: StatefulKey,
    folder: TempDir,
}

impl Signer {
    fn new(scheme: &str) -> Self {
        let (scheme, folder): (StatefulScheme, _) = (scheme.parse().unwrap(), tempfile::tempdir().unwrap());
        let warnings = Arc::<Mutex<Vec<String>>>::default();
        let heard = warnings.clone();
        let engine =
            Engine::builder().backend(Backend::Cpu).home(folder.path().join("home")).on_event(move |event| {
                if let Event::Warning { summary, .. } = event {
                    heard.lock().unwrap().push(summary.into());
                }
            });
        let (engine, path, seed) =
            (engine.build().unwrap(), folder.path().join("key"), vec![7; scheme.seed_len()]);
        let key = engine.create_stateful_key(StatefulKeyRequest::new(scheme, &path).seed(&seed)).unwrap();
        Self { engine, warnings, key, folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn indices(&mut self, messages: &[Message]) -> Vec<Result<u64, ErrorKind>> {
        let signed = self.engine.sign_stateful(&mut self.key, messages).into_iter();
        signed.map(|own| own.map(|own| own.index).map_err(|error| error.kind())).collect()
    }

    fn sign(&mut self) -> Result<Vec<u8>, Error> {
        self.engine.sign_stateful(&mut self.key, &["".into()]).remove(0).map(|own| own.signature.into())
    }

    fn warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap())
    }

    /// Why `signature` is invalid, or nothing.
    fn refusal(&self, signature: &[u8]) -> String {
        let public = self.key.verifying_key();
        let verdict =
            self.engine.verify_stateful(&[StatefulVerifyRequest::new(&public, "", signature)]).remove(0);
        verdict
            .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Invalid))
            .err()
            .map_or(String::new(), |e| e.to_string())
    }
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().unwrap().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_key_signs_to_its_last_index_and_is_then_exhausted_for_ever() {
    let mut signer = Signer::new("lms-sha256-m24-h5-w4");
    let (message, missing) = (Message::from("a"), Message::file("no such file"));
    assert_eq!(
        signer.indices(&[message, missing, Message::file("."), message]),
        [Ok(0), Err(ErrorKind::Input), Err(ErrorKind::Input), Ok(1)]
    );
    assert_eq!(signer.indices(&[message; 26]), Vec::from_iter((2..28).map(Ok)));
    assert_eq!(signer.warnings(), [""; 0]);
    assert_eq!(signer.indices(&[message]), [Ok(28)]);
    assert!(signer.warnings()[0].ends_with("the key has 3 signatures left"));
    assert_eq!(signer.indices(&[message; 4]), [Ok(29), Ok(30), Ok(31), Err(ErrorKind::KeySpent)]);

    signer.key = StatefulKey::open(signer.path("key")).unwrap();
    assert_eq!(
        (signer.indices(&[message]), signer.key.signatures_left().unwrap()),
        (vec![Err(ErrorKind::KeySpent)], 0)
    );
}

#[test]
fn signatures_are_the_same_however_they_are_batched() {
    for scheme in ["hss-sha256-m24-h5-w2-h5-w1-h5-w2", "xmssmt-sha2-20-4-192"] {
        let [mut apart, mut together] = [(); 2].map(|()| Signer::new(scheme));
        [&mut apart, &mut together]
            .into_iter()
            .for_each(|own| own.engine.skip_indices(&mut own.key, 1020).unwrap());
        let batch = together.engine.sign_stateful(&mut together.key, &[Message::from(""); 38]);
        assert!(batch.into_iter().all(|own| own.unwrap().signature.as_ref() == apart.sign().unwrap()));
        assert!(fs::read(apart.path("key")).unwrap() == fs::read(together.path("key")).unwrap());
    }
}

#[test]
fn a_tree_is_signed_once_and_that_signature_is_used_from_then_on() {
    let mut signer = Signer::new("hss-sha256-m24-h10-w1-h5-w1");
    // Without its cache, the top tree could sign only after it was built again, which is announced.
    fs::remove_file(signer.path("key.cache")).unwrap();
    assert_eq!((signer.indices(&[Message::from(""); 32]).len(), signer.warnings().len()), (32, 0));
    signer.sign().unwrap();
    assert!(signer.warnings()[0].contains("2^10 leaves again"));
}

#[test]
fn a_healthy_cache_serves_a_batch_that_crosses_into_new_trees() {
    let mut signer = Signer::new("hss-sha256-m24-h5-w1-h10-w1-h10-w1");
    for start in [1020, (1 << 20) - 4] {
        let left = signer.key.signatures_left().unwrap();
        signer.engine.skip_indices(&mut signer.key, start - ((1 << 25) - left)).unwrap();
        assert_eq!(signer.indices(&[Message::from(""); 8]), Vec::from_iter((start..start + 8).map(Ok)));
        signer.sign().unwrap();
        assert_eq!(signer.warnings(), [""; 0]);
    }
}

#[test]
fn a_split_that_stops_after_any_write_leaves_no_index_in_two_files() {
    let mut signer = Signer::new("hss-sha256-m24-h5-w2-h5-w2");
    let (path, new_path) = (signer.path("key"), signer.path("new"));
    let before = fs::read(&path).unwrap();
    signer.engine.split_stateful_key(&mut signer.key, 24, new_path).unwrap();
    let after = fs::read(&path).unwrap();
    assert_eq!((before[27], after[27], after.len()), (1, 2, 16_384 + 52));

    // The new file is written only once the version says 2. Until then the old one may have either range.
    for length in before.len()..=after.len() {
        if length % 4096 <= 52 {
            fs::write(&path, [&before[..28], &after[28..length]].concat()).unwrap();
            assert_eq!(signer.key.signatures_left().unwrap(), if length < 12_288 + 52 { 1024 } else { 1000 });
        }
    }
    for corrupt in [12_290, 16_390] {
        fs::write(&path, [&after[..corrupt], &[0xff], &after[corrupt + 1..]].concat()).unwrap();
        assert_eq!(signer.key.signatures_left().unwrap(), 1000);
    }
    fs::write(&path, &after[..before.len()]).unwrap();
    assert_says(signer.sign(), "neither copy of its range");
}

#[test]
fn a_corrupt_cache_is_rebuilt() {
    let (mut signer, other) = (Signer::new("lms-sha256-m24-h10-w2"), Signer::new("lms-sha256-m24-h10-w1"));
    let (path, whole) = (signer.path("key.cache"), fs::read(signer.path("key.cache")).unwrap());
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 1], &whole[at + 1..]].concat();
    let foreign = fs::read(other.path("key.cache")).unwrap();
    for corrupt in
        [Vec::new(), whole[..whole.len() - 1].into(), whole[..5].into(), flipped(whole.len() - 1), foreign]
    {
        fs::write(&path, corrupt).unwrap();
        let signature = signer.sign().unwrap();
        assert_eq!((signer.refusal(&signature), signer.warnings().len()), (String::new(), 1));
        assert!(fs::read(&path).unwrap() == whole);
    }
    signer.sign().unwrap();
    assert_eq!(signer.warnings(), [""; 0]);

    // Without its header it could be anybody's file.
    fs::write(&path, flipped(0)).unwrap();
    signer.sign().unwrap();
    assert!(signer.warnings()[1].contains("is in the way") && fs::read(&path).unwrap() == flipped(0));

    fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).unwrap();
    signer.sign().unwrap();
    assert!(signer.warnings()[1].contains("without that cache"));
}

#[test]
fn a_key_whose_state_is_corrupt_is_refused_and_left_alone() {
    let mut signer = Signer::new("lms-sha256-m24-h5-w4");
    signer.sign().unwrap();
    let (path, whole) = (signer.path("key"), fs::read(signer.path("key")).unwrap());
    let changed = |places: &[usize]| {
        Vec::from_iter(whole.iter().enumerate().map(|(at, byte)| byte ^ (2 * u8::from(places.contains(&at)))))
    };
    let as_text = [&whole[..22], &whole[23..]].concat();
    for (contents, cause) in [
        (changed(&[4096, 8192]), "neither copy of its state"),
        (whole[..4100].into(), "neither copy of its state"),
        (changed(&[130]), "do not match their checksum"),
        (whole[..100].into(), "do not match their checksum"),
        (changed(&[27]), "of version 3, and this hashgrove reads versions 1 and 2"),
        (as_text, "copied as text"),
    ] {
        fs::write(&path, &contents).unwrap();
        assert_says(StatefulKey::open(&path), cause);
        assert!(fs::read(&path).unwrap() == contents);
    }
    fs::write(&path, changed(&[4096, 8192])).unwrap();
    assert_says(signer.sign(), "neither copy of its state");
    fs::write(&path, changed(&[8192])).unwrap();
    assert_eq!(signer.indices(&["".into()]), [Ok(1)]);
}

#[test]
#[cfg(unix)]
fn a_key_that_was_moved_to_another_disk_does_not_sign_from_its_old_place() {
    let mut signer = Signer::new("lms-sha256-m24-h5-w4");
    fs::copy(signer.path("key"), signer.path("moved"))
        .and_then(|_| fs::remove_file(signer.path("key")))
        .unwrap();
    assert_says(signer.sign(), "deleted or replaced");

    // As on NFS, where the old file lives on under a hidden name.
    let mut signer = Signer::new("lms-sha256-m24-h5-w4");
    fs::rename(signer.path("key"), signer.path(".nfs0001")).unwrap();
    fs::copy(signer.path(".nfs0001"), signer.path("key")).unwrap();
    assert_says(signer.sign(), "deleted or replaced");
}

/// The digests are of what the first version of the format wrote, which every later one must read.
#[test]
fn key_files_keep_their_format() {
    for (scheme, digest) in [
        ("hss-sha256-m24-h5-w8-h5-w4", "316fda538590a0a0787cbc9f079d17e2229ce5b16db381a662f3772bc0685196"),
        ("xmssmt-sha2-20-4-192", "06225412f0a8eb1ffc94877108f6cbb76aeca4ce8582a1237704db28169f229c"),
    ] {
        let mut signer = Signer::new(scheme);
        signer.indices(&[Message::from(""); 33]);
        assert_eq!(hex::encode(Sha256::digest(fs::read(signer.path("key")).unwrap())), digest);
    }
}

#[test]
fn making_a_key_counts_its_leaves_and_can_be_cancelled() {
    static STOP: AtomicBool = AtomicBool::new(false);
    static LEAVES: AtomicUsize = AtomicUsize::new(0);
    let engine = Engine::builder().backend(Backend::Cpu).on_event(|event| {
        if let Event::Computed { items, .. } = event {
            STOP.store(LEAVES.fetch_add(items, Ordering::Relaxed) > 10_000, Ordering::Relaxed);
        }
    });
    let (engine, folder) = (engine.build().unwrap(), tempfile::tempdir().unwrap());
    let [short, tall] = ["short", "tall"].map(|name| folder.path().join(name));

    let request = StatefulKeyRequest::new("hss-sha256-m24-h5-w1-h10-w1-h5-w1".parse().unwrap(), &short);
    engine.create_stateful_key(request.cancel_on(&STOP)).unwrap();
    assert_eq!(LEAVES.load(Ordering::Relaxed), request.leaves());

    let tall = StatefulKeyRequest::new("lms-sha256-m24-h25-w1".parse().unwrap(), &tall).cancel_on(&STOP);
    assert_eq!(engine.create_stateful_key(tall).unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    assert_says(engine.create_stateful_key(request), "replaces no file");
}

#[test]
fn a_malformed_signature_is_invalid_for_its_cause() {
    let changed = |whole: &[u8], at: usize| [&whole[..at], &[whole[at] ^ 0x80], &whole[at + 1..]].concat();
    let [mut bare, mut hss, mut xmss] =
        ["lms-sha256-m24-h5-w8", "hss-sha256-m24-h5-w8", "xmssmt-sha2-20-4-192"].map(Signer::new);
    let [of_bare, of_hss, of_xmss] = [&mut bare, &mut hss, &mut xmss].map(|own| own.sign().unwrap());
    for (signer, signature, cause) in [
        (&hss, [&of_hss[..], &[0]].concat(), "bytes after its end"),
        (&hss, changed(&of_hss, 3), "type codes or levels"),
        (&hss, changed(&of_hss, 7), "index is outside"),
        (&hss, changed(&of_hss, 11), "type codes"),
        (&hss, changed(&of_hss, of_hss.len() - 5 * 24 - 1), "type codes"),
        (&hss, of_bare.clone(), "this is a bare LMS signature"),
        (&bare, of_hss.clone(), "this is an HSS signature"),
        (&xmss, changed(&of_xmss, 0), "index is outside"),
        (&xmss, [&of_xmss[..], &[0]].concat(), "bytes after its end"),
    ] {
        assert!(signer.refusal(&signature).contains(cause), "{cause}: {}", signer.refusal(&signature));
    }
    let mut deep = Signer::new("hss-sha256-m24-h5-w8-h5-w8");
    let of_deep = deep.sign().unwrap();
    for (signer, whole) in [(&bare, of_bare), (&deep, of_deep), (&xmss, of_xmss)] {
        assert_eq!(signer.refusal(&whole), "");
        assert!((0..whole.len()).all(|length| signer.refusal(&whole[..length]).contains("cut short")));
        assert!((0..whole.len()).step_by(11).all(|at| !signer.refusal(&changed(&whole, at)).is_empty()));
    }
}

#[test]
fn a_key_of_the_wrong_kind_is_named_for_what_it_is() {
    let [bare, hss] = ["lms-sha256-m24-h5-w1", "hss-sha256-m24-h5-w1"].map(Signer::new);
    let read = |signer: &Signer, name, family| StatefulVerifyingKey::read(signer.path(name), Some(family));
    for name in ["key", "key.pub"] {
        assert_eq!(read(&bare, name, StatefulFamily::Lms).unwrap(), bare.key.verifying_key());
        assert_eq!(read(&hss, name, StatefulFamily::Hss).unwrap(), hss.key.verifying_key());
        assert_says(read(&bare, name, StatefulFamily::Hss), "this is a bare LMS key");
        assert_says(read(&hss, name, StatefulFamily::Lms), "this is an HSS key");
        assert_says(read(&hss, name, StatefulFamily::Xmss), "is for hss-sha256-m24-h5-w1, not xmss");
        assert_says(VerifyingKey::read(hss.path(name), None), "StatefulVerifyingKey");
    }
    let raw = hss.key.verifying_key().to_bytes();
    assert_says(StatefulVerifyingKey::from_bytes(StatefulFamily::Lms, &raw), "this is an HSS key");
    assert_says(StatefulVerifyingKey::decode(&raw, None), "perhaps hss");
    assert_says(SigningKey::read(hss.path("key"), None), "StatefulKey");
    assert_says(StatefulKey::open(hss.path("key.pub")), "not the private key file");
}
