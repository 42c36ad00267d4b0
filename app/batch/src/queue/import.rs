//! What a worker makes of chunks. It trusts nothing in them, and opens no file but a key in its own folder.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use hashgrove::{Engine, Error, ErrorKind, Key, Passphrase, TreeScheme};
use hashgrove_core::merkle::Spec;
use hashgrove_io::{input_error, read_error};

use super::wire::{Leaves, NamedKey, Order, Reply, Tree, VerifyingKey, What};
use crate::field_bytes::Bytes;
use crate::key_files::KeyFiles;
use crate::leaf_file::Description;
use crate::leaf_list::LeafList;
use crate::leaf_source::Source;
use crate::outcome::{Outcome, Tagged};
use crate::signatures::{KeySource, SignatureJob, Signed};
use crate::task::{Cost, Step};
use crate::trees::TreeJob;
use crate::window::Window;
use crate::work::Work;

/// The keys that a worker's jobs may name.
#[derive(Clone)]
pub struct WorkerKeys {
    /// The folder that they are right inside.
    pub folder: PathBuf,
    /// What opens those that are encrypted.
    pub passphrase: Option<Passphrase>,
}

/// Whether it can only be a file right inside a folder, on any platform.
pub fn is_bare_name(name: &str) -> bool {
    !name.contains(['/', '\\', ':', '\0'])
        && matches!(Path::new(name).components().next(), Some(Component::Normal(_)))
}

/// The replies to each of `chunks`, which run as one batch. An error is this machine's own.
pub fn run(
    engine: &Engine,
    keys: Option<&WorkerKeys>,
    chunks: &[bytes::Bytes],
) -> Result<Vec<Vec<Reply>>, Error> {
    let (mut importer, mut window) = (Importer { own: keys, keys: HashMap::new() }, Window::default());
    let mut load = |chunk: &bytes::Bytes| {
        let orders = decode(chunk).unwrap_or_default();
        let (count, mut chunk_bytes) = (orders.len(), 0);
        for order in orders {
            let is_tree = !matches!(order, Order::Sign { .. } | Order::Verify { .. });
            let task = importer.work(order).and_then(|work| work.load(&mut KeyFiles::default()));
            // A submitter ends a chunk at the job that fills it, and keeps any job that is larger than that.
            chunk_bytes += task.as_ref().ok().filter(|_| is_tree).map_or(0, |task| task.cost.bytes);
            let is_too_large = chunk_bytes > 2 * super::CHUNK.bytes;
            let task = if is_too_large {
                Err(input_error("the job's result is too large for the queue"))
            } else {
                task
            };
            window.add(Tagged { line: 0, id: None, state: task }, Cost::default(), 0);
        }
        count
    };
    let counts = Vec::from_iter(chunks.iter().map(&mut load));
    let mut replies = window.run(engine).into_iter().map(|step| reply(step.state));
    counts.into_iter().map(|count| replies.by_ref().take(count).collect()).collect()
}

fn decode(mut chunk: &[u8]) -> Option<Vec<Order>> {
    let mut orders = Vec::new();
    while !chunk.is_empty() && orders.len() < super::CHUNK.jobs {
        let order;
        (order, chunk) = postcard::take_from_bytes(chunk).ok()?;
        orders.push(order);
    }
    chunk.is_empty().then_some(orders)
}

fn reply(step: Step) -> Result<Reply, Error> {
    Ok(match step {
        Step::Done(Ok(Outcome::Signed { signature, index: None })) => Reply::Signature(signature),
        Step::Done(Ok(Outcome::Fields(fields))) => Reply::Fields(fields.to_string()),
        Step::Done(Ok(Outcome::Proofs(proofs))) => Reply::Fields(proofs.to_json().to_string()),
        Step::Done(Ok(Outcome::Valid)) => Reply::Valid,
        Step::Done(Err(error)) => match error.kind() {
            ErrorKind::Device => return Err(error),
            ErrorKind::Invalid => Reply::Invalid(error.to_string()),
            _ => Reply::Failed(error.to_string()),
        },
        Step::Done(Ok(_)) | Step::Write(_) => {
            unreachable!("no order asks for a key, an index, leaves or a file")
        }
    })
}

struct Importer<'a> {
    own: Option<&'a WorkerKeys>,
    /// The keys read so far, by name and scheme. Each batch reads them anew, so a key that is removed stops signing.
    keys: HashMap<(String, Option<String>), Result<Fingerprinted, Error>>,
}

type Fingerprinted = (Key, [u8; 32]);

impl Importer<'_> {
    fn work(&mut self, order: Order) -> Result<Work, Error> {
        Ok(match order {
            Order::Sign { key, what, deterministic, randomness } => {
                let key = match self.key(key)? {
                    Key::Stateful(_) => {
                        return Err(input_error(
                            "a stateful key signs only on the submitter, from its file there",
                        ));
                    }
                    key => KeySource::Loaded(key.into()),
                };
                Work::Signature(SignatureJob::Sign {
                    signed: signed(key, what)?,
                    deterministic,
                    randomness: randomness.map(given),
                })
            }
            Order::Verify { key, what, signature } => {
                let key = match key {
                    VerifyingKey::Public { scheme, bytes } => KeySource::Raw(given(bytes), scheme.parse()?),
                    VerifyingKey::Named(key) => KeySource::Loaded(self.key(key)?.into()),
                };
                Work::Signature(SignatureJob::Verify {
                    signed: signed(key, what)?,
                    signature: given(signature),
                })
            }
            Order::Build { tree, leaves, indices, at, old_size } => {
                let spec = spec(tree)?;
                let leaves = match leaves {
                    Leaves::List(leaves) => {
                        let mut list = LeafList::default();
                        leaves.into_iter().for_each(|leaf| list.push(&given(leaf)));
                        Source::List(list)
                    }
                    Leaves::Contents { bytes, format, leaf_bytes } => Source::Contents(
                        given(bytes),
                        Description { format: Some(format), leaf_bytes, ..Description::default() }
                            .format(spec, None)?,
                    ),
                };
                Work::Tree(TreeJob::Build { spec, leaves, indices, at, old_size })
            }
            Order::VerifyProof { tree, root, size, index, leaf, path } => {
                let (root, leaf, path) = (given(root), given(leaf), all_given(path));
                Work::Tree(TreeJob::VerifyProof { spec: spec(tree)?, root, size, index, leaf, path })
            }
            Order::VerifyConsistency { scheme, old, new, path } => Work::Tree(TreeJob::VerifyConsistency {
                scheme: scheme.parse()?,
                old: (old.0, given(old.1)),
                new: (new.0, given(new.1)),
                path: all_given(path),
            }),
        })
    }

    fn key(&mut self, NamedKey { name, scheme, fingerprint }: NamedKey) -> Result<Key, Error> {
        let WorkerKeys { folder, passphrase } =
            self.own.ok_or_else(|| input_error(format!("the worker has no --keys, so no key {name}")))?;
        if !is_bare_name(&name) {
            return Err(input_error(format!("a worker takes a key only by its bare name, not as {name}")));
        }
        let read = self.keys.entry((name.clone(), scheme)).or_insert_with_key(|(name, scheme)| {
            // Where the folder is, is no business of the submitter's.
            let shown = format!("the worker's key {name}");
            let file = File::open(folder.join(name)).map_err(|cause| read_error(shown.as_ref(), cause))?;
            let key = Key::read_from(
                file,
                shown.as_ref(),
                scheme.as_deref().map(str::parse).transpose()?,
                passphrase.as_ref(),
            )?;
            let fingerprint = key.public().fingerprint();
            Ok((key, fingerprint))
        });
        match read.clone()? {
            (key, own) if fingerprint.is_none_or(|wanted| wanted == own) => Ok(key),
            _ => Err(input_error(format!("the worker's key {name} is not the submitter's of that name"))),
        }
    }
}

fn signed(key: KeySource, what: What) -> Result<Signed, Error> {
    let (prehash, is_digest) = (what.prehash()?, what.is_digest());
    let What { message, context, internal, .. } = what;
    Ok(Signed { key, message: given(message), is_digest, context: context.map(given), prehash, internal })
}

fn spec(Tree { scheme, hashed, height, mix_length }: Tree) -> Result<Spec, Error> {
    Ok(Spec { kind: scheme.parse::<TreeScheme>()?.into(), hashed, height, mix_length })
}

fn given(bytes: bytes::Bytes) -> Bytes {
    Bytes::Given(Vec::from(bytes).into())
}

fn all_given(all: Vec<bytes::Bytes>) -> Vec<Bytes> {
    all.into_iter().map(given).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::queue::wire::encode;
    use hashgrove::{Backend, StatefulKeyRequest};

    fn sign(name: &str, fingerprint: Option<[u8; 32]>) -> Vec<u8> {
        let key = NamedKey { name: name.into(), scheme: None, fingerprint };
        let what = What { message: "hello".into(), context: None, prehash: None, internal: false };
        encode(&Order::Sign { key, what, deterministic: true, randomness: None })
    }

    /// No submitter sends these, but anybody who can write to the queue can.
    #[test]
    fn a_worker_signs_only_with_stateless_keys_right_inside_its_folder()
    -> Result<(), Box<dyn std::error::Error>> {
        let (root, engine) = (tempfile::tempdir()?, Engine::builder().backend(Backend::Cpu).build()?);
        let (folder, outside) = (root.path().join("keys"), root.path().join("outside"));
        std::fs::create_dir_all(folder.join("below"))?;
        let key = engine.generate_key("slh-dsa-sha2-128f".parse()?)?;
        [&outside, &folder.join("inside"), &folder.join("below/key")]
            .iter()
            .try_for_each(|path| key.save(path))?;
        engine.create_stateful_key(StatefulKeyRequest::new(
            "lms-sha256-m32-h5-w1".parse()?,
            &folder.join("lms"),
        ))?;

        let keys = WorkerKeys { folder, passphrase: None };
        let paths =
            ["../outside", outside.to_str().unwrap(), "below/key", "./inside", "..\\outside", "..", ".", ""];
        let mut refused = Vec::from_iter(paths.map(|path| (sign(path, None), "only by its bare name")));
        refused.push((sign("inside", Some([0; 32])), "not the submitter's"));
        refused.push((sign("inside.pub", None), "this is a public key"));
        refused.push((sign("lms", None), "signs only on the submitter"));
        refused.push((sign("absent", None), "cannot read the worker's key absent"));
        for (order, cause) in refused {
            let replies = run(&engine, Some(&keys), &[order.into()])?;
            assert!(matches!(&replies[0][..], [Reply::Failed(said)] if said.contains(cause)), "{cause}");
        }

        let good = sign("inside", Some(key.verifying_key().fingerprint()));
        let chunks = [good[..good.len() - 1].to_vec(), good.repeat(257), vec![0xff; 99], good.clone()];
        let replies = run(&engine, Some(&keys), &chunks.map(Into::into))?;
        assert!(replies[..3].iter().all(Vec::is_empty) && matches!(replies[3][..], [Reply::Signature(_)]));
        assert!(
            matches!(&run(&engine, None, &[good.into()])?[0][..], [Reply::Failed(said)] if said.contains("--keys"))
        );
        Ok(())
    }
}
