//! Which jobs go to workers, and as what. The submitter reads every file that they name.

use std::ffi::OsStr;
use std::path::Path;

use hashgrove::{Error, Key, LeafFormat, PublicKey, SchemeName};
use hashgrove_core::merkle::Spec;
use hashgrove_io::{Secret, files, input_error, read_error, signature_format};

use super::claims::Claim;
use super::import::is_bare_name;
use super::wire::{self, Leaves, NamedKey, Order, Tree, VerifyingKey, What};
use crate::field_bytes::Bytes;
use crate::key_files::KeyFiles;
use crate::leaf_file::Format;
use crate::leaf_list::{Item, LeafList};
use crate::leaf_source::Source;
use crate::signatures::{KeySource, SignatureJob, Signed};
use crate::task::{Cost, Task};
use crate::trees::TreeJob;
use crate::work::Work;

/// What is assumed of a job whose key, and so whose scheme, only the workers have.
const UNKNOWN_COST: Cost = Cost { bytes: 16 << 10, work: 1 << 17 };

/// A job that is ready to be sent.
pub struct Export {
    order: Vec<u8>,
    /// The most bytes that its chunk may have.
    room: usize,
    key_is_elsewhere: bool,
    claim: Option<Claim>,
}

/// The jobs of a window that go to a worker.
#[derive(Default)]
pub struct Chunk {
    pub(super) payload: Vec<u8>,
    /// The index of each of the chunk's jobs in its window.
    pub(super) places: Vec<usize>,
    /// For each of the chunk's jobs, what a signature that comes back must verify against.
    pub(super) claims: Vec<Option<Claim>>,
}

impl Export {
    /// What the job adds to a window, given what it would `at_home`.
    pub fn cost(&self, at_home: Cost) -> Cost {
        let cost = if self.key_is_elsewhere { UNKNOWN_COST } else { at_home };
        Cost { bytes: cost.bytes.max(self.order.len()), ..cost }
    }
}

impl Chunk {
    pub fn has_room_for(&self, job: &Export) -> bool {
        self.payload.len() + job.order.len() <= job.room
    }

    pub fn add(&mut self, place: usize, job: Export) {
        self.payload.extend_from_slice(&job.order);
        self.places.push(place);
        self.claims.push(job.claim);
    }
}

/// The job as it would run here, and as it goes to a worker if it may and it fits in a chunk of `room` bytes.
pub fn load(work: Work, key_files: &mut KeyFiles, room: usize) -> (Result<Task, Error>, Option<Export>) {
    let mut exporter = Exporter { key_files, room, left: room, key_is_elsewhere: false, claim: None };
    let order = exporter.order(&work).and_then(|order| exporter.fitting(wire::encode(&order)));
    let Exporter { key_is_elsewhere, claim, .. } = exporter;
    let task = work.load(key_files);
    let export = |order| Some(Export { order, room, key_is_elsewhere, claim });
    match order {
        Ok(order) if key_is_elsewhere => (task, export(order)),
        Ok(order) if task.as_ref().is_ok_and(|task| task.cost.bytes <= super::CHUNK.bytes) => {
            (task, export(order))
        }
        Err(Some(why)) if key_is_elsewhere => (Err(why), None),
        _ => (task, None),
    }
}

/// Why a job stays here, where that may surprise one whose key is only on the workers.
type Stays = Option<Error>;

struct Exporter<'a> {
    key_files: &'a mut KeyFiles,
    room: usize,
    left: usize,
    key_is_elsewhere: bool,
    claim: Option<Claim>,
}

impl Exporter<'_> {
    fn order(&mut self, work: &Work) -> Result<Order, Stays> {
        match work {
            Work::Signature(SignatureJob::Sign {
                signed: signed @ Signed { key: KeySource::File(path, scheme), .. },
                deterministic,
                randomness,
            }) => {
                let public = match self.key_files.read(path, *scheme) {
                    Ok(Key::Private(key)) => Some(key.verifying_key()),
                    Ok(_) => return Err(None),
                    Err(_) => self.elsewhere(path, *scheme).and_then(|_| self.public_half(path, *scheme))?,
                };
                let key = named(path, *scheme, public.as_ref().map(|key| key.fingerprint()))?;
                let (what, randomness) = (self.what(signed)?, self.optional(randomness)?);
                self.claim = public.map(|key| Claim { key, what: what.clone() });
                Ok(Order::Sign { key, what, deterministic: *deterministic, randomness })
            }
            Work::Signature(SignatureJob::Verify { signed, signature }) => self.verify(signed, signature),
            Work::Tree(job) => self.tree(job),
            // The messages have no place for matrices or a cap.
            Work::Commitment(_) => Err(None),
            // These hold secrets, or give them.
            Work::Signature(SignatureJob::Sign { .. } | SignatureJob::Keygen { .. }) | Work::Ggm(_) => {
                Err(None)
            }
        }
    }

    fn verify(&mut self, signed: &Signed, signature: &Bytes) -> Result<Order, Stays> {
        let public = match &signed.key {
            // It is parsed first, so that a private key given as `public_key` stays here.
            KeySource::Raw(bytes, scheme) => Ok(PublicKey::from_bytes(*scheme, &self.bytes(bytes)?)?),
            KeySource::File(path, scheme) => match self.key_files.read(path, *scheme) {
                Ok(key) => Ok(key.public()),
                Err(_) => Err(self.elsewhere(path, *scheme)?),
            },
            KeySource::Loaded(key) => Ok(key.public()),
        };
        let (mut what, sent) = (self.what(signed)?, self.bytes(signature)?);
        let public = match public {
            Ok(public) => public,
            Err(named) => {
                // No length is known here, and only text needs decoding.
                let is_text =
                    signature.file().is_some() && (sent.is_ascii() || sent.starts_with(&[0xff, 0xfe]));
                let signature = if is_text { signature_format::decode(sent.into(), 0)?.into() } else { sent };
                return Ok(Order::Verify { key: VerifyingKey::Named(named), what, signature });
            }
        };
        let longest = public.longest_signature();
        let signature = match signature.file() {
            Some(_) => signature_format::decode(sent.into(), longest)?.into(),
            None => sent,
        };
        // Raw bytes do not say that a key is only for one pre-hash function.
        if let PublicKey::Stateless(key) = &public
            && let Some(fixed) = key.prehash()
        {
            if signed.prehash.is_some_and(|own| own != fixed) {
                return Err(None);
            }
            what.prehash = What::prehash_field(Some(fixed), signed.is_digest);
        }
        if signature.len() > longest {
            return Err(None);
        }
        let key = VerifyingKey::Public {
            scheme: public.scheme_name().to_string(),
            bytes: public.to_bytes().into(),
        };
        Ok(Order::Verify { key, what, signature })
    }

    fn elsewhere(&mut self, path: &Path, scheme: Option<SchemeName>) -> Result<NamedKey, Stays> {
        self.key_is_elsewhere = path.to_str().is_some_and(is_bare_name)
            && path.symlink_metadata().is_err()
            && !Secret::Key.may_be(path);
        if self.key_is_elsewhere { named(path, scheme, None) } else { Err(None) }
    }

    /// The public key that lies here as `NAME.pub`, for a key that only the workers have.
    fn public_half(
        &mut self,
        path: &Path,
        scheme: Option<SchemeName>,
    ) -> Result<Option<hashgrove::VerifyingKey>, Stays> {
        let path = files::public_key_path(path);
        let public = path.is_file().then(|| self.key_files.read(&path, scheme)).transpose()?;
        Ok(public.and_then(|key| key.public().into_stateless().ok()))
    }

    fn what(&mut self, signed: &Signed) -> Result<What, Stays> {
        Ok(What {
            message: self.bytes(&signed.message)?,
            context: self.optional(&signed.context)?,
            prehash: What::prehash_field(signed.prehash, signed.is_digest),
            internal: signed.internal,
        })
    }

    fn tree(&mut self, job: &TreeJob<Bytes>) -> Result<Order, Stays> {
        let tree = |&Spec { kind, hashed, height, mix_length }| {
            // The warning about these is for whoever asked.
            let tree = Tree { scheme: kind.name.into(), hashed, height, mix_length };
            if kind.is_insecure() { Err(None) } else { Ok(tree) }
        };
        Ok(match job {
            TreeJob::Build { spec, leaves, indices, at, old_size } => Order::Build {
                tree: tree(spec)?,
                leaves: self.leaves(leaves)?,
                indices: indices.clone(),
                at: at.clone(),
                old_size: *old_size,
            },
            &TreeJob::VerifyProof { ref spec, ref root, size, index, ref leaf, ref path } => {
                let (root, leaf, path) = (self.bytes(root)?, self.bytes(leaf)?, self.list(path)?);
                Order::VerifyProof { tree: tree(spec)?, root, size, index, leaf, path }
            }
            TreeJob::VerifyConsistency { scheme, old, new, path } => Order::VerifyConsistency {
                scheme: scheme.to_string(),
                old: (old.0, self.bytes(&old.1)?),
                new: (new.0, self.bytes(&new.1)?),
                path: self.list(path)?,
            },
        })
    }

    fn leaves(&mut self, leaves: &Source<Bytes>) -> Result<Leaves, Stays> {
        let (bytes, format) = match leaves {
            Source::List(leaves) => return self.leaf_list(leaves).map(Leaves::List),
            Source::File(path, format) => (self.file(path)?, format),
            Source::Contents(bytes, format) => (self.bytes(bytes)?, format),
        };
        let (format, leaf_bytes) = match format {
            Format::Plain(LeafFormat::Hex) => ("hex", None),
            Format::Plain(LeafFormat::Elements) => ("elements", None),
            // So is the note about this.
            Format::Plain(LeafFormat::Lines) if encoding_rs::Encoding::for_bom(&bytes).is_some() => {
                return Err(None);
            }
            Format::Plain(LeafFormat::Lines) => ("lines", None),
            Format::Plain(LeafFormat::Binary(length)) => ("binary", Some(*length)),
            Format::Plain(LeafFormat::Base64) => ("base64", None),
            Format::Json => ("json", None),
            Format::Npy => ("npy", None),
            // The messages have no place for a table's types.
            _ => return Err(None),
        };
        Ok(Leaves::Contents { bytes, format: format.into(), leaf_bytes })
    }

    fn leaf_list(&mut self, leaves: &LeafList) -> Result<Vec<bytes::Bytes>, Stays> {
        // Even an empty leaf takes a byte.
        self.spend(leaves.count())?;
        let export = |item| match item {
            Item::Given(bytes) => self.spend(bytes.len()).map(|()| bytes::Bytes::copy_from_slice(bytes)),
            Item::File(path) => self.file(path),
        };
        leaves.items().map(export).collect()
    }

    fn list(&mut self, all: &[Bytes]) -> Result<Vec<bytes::Bytes>, Stays> {
        all.iter().map(|one| self.bytes(one)).collect()
    }

    fn optional(&mut self, bytes: &Option<Bytes>) -> Result<Option<bytes::Bytes>, Stays> {
        bytes.as_ref().map(|bytes| self.bytes(bytes)).transpose()
    }

    fn bytes(&mut self, bytes: &Bytes) -> Result<bytes::Bytes, Stays> {
        match bytes {
            Bytes::Given(bytes) => self.spend(bytes.len()).map(|()| bytes::Bytes::copy_from_slice(bytes)),
            Bytes::File(path) => self.file(path),
        }
    }

    /// A pipe can be read only once, so it is left for the job to read here.
    fn file(&mut self, path: &Path) -> Result<bytes::Bytes, Stays> {
        let about = path.metadata().map_err(|cause| read_error(path, cause))?;
        if !about.is_file() {
            return Err(Some(must_stay(format_args!("{} is not a regular file", path.display()))));
        } else if about.len() > self.left as u64 {
            return Err(self.too_large());
        }
        let contents = files::read_up_to(path, self.left)?;
        self.spend(contents.len()).map(|()| contents.into())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Stays> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| self.too_large())?;
        Ok(())
    }

    fn fitting(&self, order: Vec<u8>) -> Result<Vec<u8>, Stays> {
        if order.len() <= self.room { Ok(order) } else { Err(self.too_large()) }
    }

    fn too_large(&self) -> Stays {
        Some(must_stay(format_args!("the job is over the queue's {} bytes", self.room)))
    }
}

fn must_stay(cause: std::fmt::Arguments) -> Error {
    input_error(format!("{cause}, so it cannot go to a worker, and its key is not on this machine"))
}

fn named(path: &Path, scheme: Option<SchemeName>, fingerprint: Option<[u8; 32]>) -> Result<NamedKey, Stays> {
    let name = path.file_name().and_then(OsStr::to_str).ok_or(None)?;
    Ok(NamedKey { name: name.into(), scheme: scheme.map(|scheme| scheme.to_string()), fingerprint })
}
