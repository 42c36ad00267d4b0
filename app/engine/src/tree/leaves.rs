//! Where a tree's leaves come from, and how they are checked and cut into pieces.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use hashgrove_core::job::Executor;
use hashgrove_core::merkle::{Spec, Subtrees};
use hashgrove_core::primitive::Field;
use hashgrove_io::input_error;
use hashgrove_runtime::Runtime;

use super::read_error::ReadError;
use super::sniff::Sniffed;
use super::text;
use crate::{Error, LeafFormat};

/// About the most that is held of a stream of leaves.
pub(super) const PIECE_BYTES: usize = 128 << 20;
/// Wider leaves would make a tall subtree too large for some devices.
const WIDEST_TALL_LEAF: usize = 2048;
/// The leaves of uneven length that wait to be hashed together.
const UNEVEN_BYTES: usize = 16 << 20;
/// The leaves that are worth waking a thread for, to check or to hash with SHA-256.
const GRAIN: usize = 4096;

/// A tree's leaves. A txid is in display order, and a field leaf is its elements, each of 8 little-endian bytes.
pub struct Leaves<'a>(Source<'a>);

/// Hands over each leaf in turn. Unlike a boxed iterator, it leaves [`Leaves`] covariant in its lifetime.
type Feed<'a> = Box<dyn FnOnce(text::Take) -> Result<(), ReadError> + 'a>;

enum Source<'a> {
    Packed(&'a [u8], usize),
    Each(Feed<'a>),
    File(PathBuf, LeafFormat),
    Reader(Box<dyn Read + 'a>, LeafFormat),
}

/// Neighbouring leaves of one length. All pieces but a tree's last are whole subtrees.
pub(super) struct Piece<'a> {
    /// The index of its first leaf.
    pub first: u64,
    pub bytes: Cow<'a, [u8]>,
    /// The job that folds its tallest subtrees.
    pub job: Subtrees,
}

/// What is known of the leaves once they have gone by.
#[derive(Default)]
pub(super) struct Seen {
    pub size: u64,
    /// The leaves that were wanted, by index.
    pub leaves: BTreeMap<u64, Vec<u8>>,
}

type Sink<'s, 'a> = &'s mut dyn FnMut(Piece<'a>) -> Result<(), Error>;

impl<'a> Leaves<'a> {
    /// Side by side, each of `leaf_len` bytes. This is the fastest way, since nothing is copied on the host.
    pub fn packed(bytes: &'a [u8], leaf_len: usize) -> Self {
        Self(Source::Packed(bytes, leaf_len))
    }

    /// One by one.
    pub fn list(leaves: &'a [impl AsRef<[u8]>]) -> Self {
        Self::each(leaves.iter().map(|leaf| Ok(leaf.as_ref().into())))
    }

    /// One by one, each fetched only in its turn. The first error fails the tree.
    pub fn each(leaves: impl Iterator<Item = Result<Cow<'a, [u8]>, Error>> + 'a) -> Self {
        Self(Source::Each(Box::new(|take| feed(leaves, take))))
    }

    /// Leaves from a file of any size, which is read once and in pieces.
    pub fn file(path: impl Into<PathBuf>, format: LeafFormat) -> Self {
        Self(Source::File(path.into(), format))
    }

    /// Leaves that are streamed from a pipe or any other reader, in that `format`.
    pub fn reader(reader: impl Read + 'a, format: LeafFormat) -> Self {
        Self(Source::Reader(Box::new(reader), format))
    }

    /// Checks them, and hands them to `sink` in order. `wanted` is ascending.
    pub(super) fn read(
        self,
        spec: Spec,
        wanted: &[u64],
        runtime: &Runtime,
        sink: Sink<'_, 'a>,
    ) -> Result<Seen, Error> {
        let (bytes, digests, ends) = Default::default();
        let mut gatherer = Gatherer {
            spec,
            wanted,
            runtime,
            sink,
            seen: Seen::default(),
            sent: 0,
            length: None,
            bytes,
            ends,
            digests,
        };
        let explain = |error, name: &dyn std::fmt::Display| match error {
            ReadError::Unreadable(cause) => input_error(format!("cannot read {name}: {cause}")),
            ReadError::Refused(cause) => input_error(format!("{name}: {cause}")),
            ReadError::Other(error) => error,
        };
        let given = |error| explain(error, &"the leaves");
        match self.0 {
            Source::Packed(bytes, length) => gatherer.take_packed(bytes, length).map_err(given),
            Source::Each(feed) => feed(&mut |leaf| gatherer.take(leaf)).map_err(given),
            Source::Reader(reader, format) => gatherer.take_file(reader, format).map_err(given),
            Source::File(path, format) => {
                let taken = File::open(&path)
                    .map_err(ReadError::from)
                    .and_then(|file| gatherer.take_file(file, format));
                taken.map_err(|error| explain(error, &path.display()))
            }
        }?;
        gatherer.send().map_err(given).map(|()| gatherer.seen)
    }
}

fn feed<'a>(
    leaves: impl Iterator<Item = Result<Cow<'a, [u8]>, Error>>,
    take: text::Take,
) -> Result<(), ReadError> {
    for (leaf, at) in leaves.zip(0u64..) {
        take(&leaf.map_err(ReadError::Other)?).map_err(|error| error.at(format_args!("leaf {at}")))?;
    }
    Ok(())
}

struct Gatherer<'s, 'a> {
    spec: Spec,
    /// The indices of the wanted leaves that have not come yet.
    wanted: &'s [u64],
    runtime: &'s Runtime,
    sink: Sink<'s, 'a>,
    seen: Seen,
    /// How many leaves have gone to the sink.
    sent: u64,
    /// The length that every leaf so far has had. `None` before the first, and for good after one that only the CPU hashes.
    length: Option<usize>,
    /// The leaves that wait for their piece.
    bytes: Vec<u8>,
    /// Without a `length`: where each waiting leaf ends in `bytes`, and the digests of the leaves before them.
    ends: Vec<usize>,
    digests: Vec<u8>,
}

impl<'a> Gatherer<'_, 'a> {
    fn take_file(&mut self, file: impl Read, format: LeafFormat) -> Result<(), ReadError> {
        let kind = self.spec.kind;
        if format == LeafFormat::Elements && kind.suite.field().is_none() {
            return Err(ReadError::Other(input_error(format!(
                "the leaves of {} are bytes, not elements",
                kind.name
            ))));
        }
        let is_in_wire_order = kind.suite.is_displayed_reversed() && matches!(format, LeafFormat::Binary(_));
        let file = Sniffed::new(file, format)?;
        if format == LeafFormat::Lines && file.encoding.is_some() {
            self.runtime.warn(
                "the file starts with a byte-order mark, so its leaves are its lines as UTF-8, without that",
            );
        }
        text::read(file, format, kind, &mut |leaf| match <[u8; 32]>::try_from(leaf) {
            Ok(mut txid) if is_in_wire_order => {
                txid.reverse();
                self.take(&txid)
            }
            _ => self.take(leaf),
        })
    }

    fn take_packed(&mut self, bytes: &'a [u8], length: usize) -> Result<(), ReadError> {
        if length == 0 || !bytes.len().is_multiple_of(length) {
            return Err(ReadError::Refused(format!(
                "{} bytes are not whole leaves of {length}",
                bytes.len()
            )));
        }
        let (spec, grains) = (self.spec, Vec::from_iter(bytes.chunks(GRAIN.saturating_mul(length))));
        let is_canonical = |field: &Field| {
            self.runtime
                .workers()
                .map_short(grains.len(), 1, |i| field.check_canonical(grains[i]).is_ok())
                .into_iter()
                .all(|is_ok| is_ok)
        };
        let is_sound = bytes.get(..length).is_some_and(|first| spec.check_leaf(first).is_ok())
            && spec.kind.suite.field().is_none_or(is_canonical);
        // The slow way names the place of a mistake.
        if !is_sound || self.spec.kind.is_cpu_leaf(length) {
            return feed(bytes.chunks(length).map(|leaf| Ok(leaf.into())), &mut |leaf| self.take(leaf));
        }
        self.seen.size = (bytes.len() / length) as u64;
        let leaf_at = |&at: &u64| Some((at, bytes.chunks(length).nth(at.try_into().ok()?)?.to_vec()));
        self.seen.leaves = self.wanted.iter().filter_map(leaf_at).collect();
        let piece = Piece { first: 0, bytes: bytes.into(), job: self.job(Some(length)) };
        (self.sink)(piece).map_err(ReadError::Other)
    }

    fn take(&mut self, leaf: &[u8]) -> Result<(), ReadError> {
        self.spec.check_leaf(leaf).map_err(ReadError::Refused)?;
        match self.length {
            _ if self.seen.size == 0 => {
                self.length = Some(leaf.len()).filter(|&length| !self.spec.kind.is_cpu_leaf(length))
            }
            Some(length) if self.spec.kind.is_cpu_leaf(leaf.len()) => {
                (self.length, self.ends) =
                    (None, (1..=self.bytes.len() / length).map(|count| count * length).collect());
            }
            Some(length) if length != leaf.len() => {
                let [own, others] = [leaf.len(), length].map(|bytes| self.spec.kind.amount(bytes));
                return Err(ReadError::Refused(format!("it has {own}, and those before it have {others}")));
            }
            _ => {}
        }
        if self.wanted.first() == Some(&self.seen.size) {
            self.wanted = &self.wanted[1..];
            self.seen.leaves.insert(self.seen.size, leaf.into());
        }
        self.seen.size += 1;
        self.bytes.extend_from_slice(leaf);
        if self.length.is_none() {
            self.ends.push(self.bytes.len());
            if self.bytes.len() + 8 * self.ends.len() > UNEVEN_BYTES {
                self.hash_uneven();
            }
        }
        let waiting = (self.seen.size - self.sent) as usize;
        let is_full = waiting.is_multiple_of(1 << Subtrees::SHORT) && {
            let job = self.job(self.length);
            waiting.is_multiple_of(1 << job.height) && waiting * job.row_bytes() >= PIECE_BYTES
        };
        if is_full { self.send() } else { Ok(()) }
    }

    fn hash_uneven(&mut self) {
        let (bytes, ends, suite) = (&self.bytes, &self.ends, self.spec.kind.suite);
        let grain = (GRAIN * ends.len() / (ends.len() + bytes.len() / 64).max(1)).max(1);
        let hash = |i: usize| suite.leaf(&bytes[i.checked_sub(1).map_or(0, |before| ends[before])..ends[i]]);
        self.digests.reserve_exact(ends.len() * suite.digest_bytes());
        self.digests
            .extend_from_slice(self.runtime.workers().map_short(ends.len(), grain, hash).as_flattened());
        self.bytes.clear();
        self.ends.clear();
    }

    /// The job that folds leaves of `length` bytes, or with `None`, leaf digests.
    fn job(&self, length: Option<usize>) -> Subtrees {
        let leaf_bytes = length.filter(|_| !self.spec.takes_digests());
        let height = if leaf_bytes > Some(WIDEST_TALL_LEAF) { Subtrees::SHORT } else { Subtrees::TALL };
        Subtrees { kind: self.spec.kind, height, leaf_bytes, keeps_nodes: false }
    }

    fn send(&mut self) -> Result<(), ReadError> {
        if self.length.is_none() {
            self.hash_uneven();
        }
        let bytes = std::mem::take(if self.length.is_none() { &mut self.digests } else { &mut self.bytes });
        let piece = Piece {
            first: std::mem::replace(&mut self.sent, self.seen.size),
            job: self.job(self.length),
            bytes: bytes.into(),
        };
        if piece.bytes.is_empty() { Ok(()) } else { (self.sink)(piece).map_err(ReadError::Other) }
    }
}
