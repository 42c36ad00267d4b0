//! Where a tree's leaves come from, and how they are checked and cut into pieces.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use hashgrove_core::merkle::{Subtrees, Suite};
use hashgrove_io::input_error;

use super::sniff::Sniffed;
use super::text::{self, Halt};
use crate::dispatch::Dispatcher;
use crate::{Error, TreeSpec};

/// About the most that is held of a stream of leaves.
pub(super) const PIECE_BYTES: usize = 128 << 20;
/// Wider leaves would make a tall subtree too large for some devices.
const WIDEST_TALL_LEAF: usize = 2048;
/// The leaves of uneven length that wait to be hashed together.
const UNEVEN_BYTES: usize = 16 << 20;
/// The leaves that are worth waking a thread for, to check or to hash with SHA-256.
const GRAIN: usize = 4096;

/// How a file holds its leaves. Nothing is guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeafFormat {
    /// A line of hex each, in either case, with or without `0x`. Blank lines are skipped.
    Hex,
    /// A line of field elements each, decimal or `0x`, between one kind of separator: commas, semicolons, tabs or spaces.
    Elements,
    /// A line's own bytes, without its LF or CRLF. A byte-order mark is left out, and UTF-16 is read as UTF-8.
    Lines,
    /// So many bytes each. A Bitcoin txid is in wire order here, and only here.
    Binary(usize),
}

/// A tree's leaves. A txid is in display order, and a field leaf is its elements, each of 8 little-endian bytes.
pub struct Leaves<'a>(Source<'a>);

/// Hands over each leaf in turn. Unlike a boxed iterator, it leaves [`Leaves`] covariant in its lifetime.
type Feed<'a> = Box<dyn FnOnce(text::Take) -> Result<(), Halt> + 'a>;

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
    /// Those that were wanted, by position.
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

    /// One by one, each fetched in its turn.
    pub(crate) fn each(leaves: impl Iterator<Item = Result<Cow<'a, [u8]>, Error>> + 'a) -> Self {
        Self(Source::Each(Box::new(|take| feed(leaves, take))))
    }

    /// From a file of any size, which is read once and in pieces.
    pub fn file(path: impl Into<PathBuf>, format: LeafFormat) -> Self {
        Self(Source::File(path.into(), format))
    }

    /// The same from a pipe, or any other reader.
    pub fn reader(reader: impl Read + 'a, format: LeafFormat) -> Self {
        Self(Source::Reader(Box::new(reader), format))
    }

    /// Checks them, and hands them to `sink` in order. `wanted` is ascending.
    pub(super) fn read(
        self,
        spec: TreeSpec,
        wanted: &[u64],
        host: &Dispatcher,
        sink: Sink<'_, 'a>,
    ) -> Result<Seen, Error> {
        let (bytes, digests, ends) = Default::default();
        let mut gatherer = Gatherer {
            spec,
            wanted,
            host,
            sink,
            seen: Seen::default(),
            sent: 0,
            length: None,
            bytes,
            ends,
            digests,
        };
        let explain = |halt, name: &dyn std::fmt::Display| match halt {
            Halt::Unreadable(cause) => input_error(format!("cannot read {name}: {cause}")),
            Halt::Refused(cause) => input_error(format!("{name}: {cause}")),
            Halt::Other(error) => error,
        };
        let given = |halt| explain(halt, &"the leaves");
        match self.0 {
            Source::Packed(bytes, length) => gatherer.take_packed(bytes, length).map_err(given),
            Source::Each(feed) => feed(&mut |leaf| gatherer.take(leaf)).map_err(given),
            Source::Reader(reader, format) => gatherer.take_file(reader, format).map_err(given),
            Source::File(path, format) => {
                let taken =
                    File::open(&path).map_err(Halt::from).and_then(|file| gatherer.take_file(file, format));
                taken.map_err(|halt| explain(halt, &path.display()))
            }
        }?;
        gatherer.send().map_err(given).map(|()| gatherer.seen)
    }
}

fn feed<'a>(
    leaves: impl Iterator<Item = Result<Cow<'a, [u8]>, Error>>,
    take: text::Take,
) -> Result<(), Halt> {
    for (leaf, at) in leaves.zip(0u64..) {
        take(&leaf.map_err(Halt::Other)?).map_err(|halt| halt.at(format_args!("leaf {at}")))?;
    }
    Ok(())
}

struct Gatherer<'s, 'a> {
    spec: TreeSpec,
    /// Those still to come.
    wanted: &'s [u64],
    host: &'s Dispatcher,
    sink: Sink<'s, 'a>,
    seen: Seen,
    /// The leaves in the pieces so far.
    sent: u64,
    /// That of every leaf so far. `None` before the first, and for good once RFC 6962's have not all had 32 bytes.
    length: Option<usize>,
    /// The leaves that wait for their piece.
    bytes: Vec<u8>,
    /// Without a `length`: where each of those ends, and the digests of the ones before them.
    ends: Vec<usize>,
    digests: Vec<u8>,
}

impl<'a> Gatherer<'_, 'a> {
    fn take_file(&mut self, file: impl Read, format: LeafFormat) -> Result<(), Halt> {
        let scheme = self.spec.scheme;
        if format == LeafFormat::Elements && !scheme.is_over_field() {
            return Err(Halt::Other(input_error(format!("the leaves of {scheme} are bytes, not elements"))));
        }
        let is_in_wire_order = scheme.0.suite == Suite::Bitcoin && matches!(format, LeafFormat::Binary(_));
        let file = Sniffed::new(file, format)?;
        if format == LeafFormat::Lines && file.encoding.is_some() {
            self.host.warn(
                "the file starts with a byte-order mark, so its leaves are its lines as UTF-8, without that",
            );
        }
        text::read(file, format, &mut |leaf| match <[u8; 32]>::try_from(leaf) {
            Ok(mut txid) if is_in_wire_order => {
                txid.reverse();
                self.take(&txid)
            }
            _ => self.take(leaf),
        })
    }

    fn take_packed(&mut self, bytes: &'a [u8], length: usize) -> Result<(), Halt> {
        if length == 0 || !bytes.len().is_multiple_of(length) {
            return Err(Halt::Refused(format!("{} bytes are not whole leaves of {length}", bytes.len())));
        }
        let (spec, grains) = (self.spec, Vec::from_iter(bytes.chunks(GRAIN.saturating_mul(length))));
        let is_bad = |i: usize| spec.scheme.0.suite.first_bad_element(grains[i]).is_some();
        let is_sound = bytes.get(..length).is_some_and(|first| spec.check_leaf(first).is_ok())
            && !(spec.scheme.is_over_field()
                && self.host.workers.map_short(grains.len(), 1, is_bad).contains(&true));
        // The slow way names the place of a mistake.
        if !is_sound || self.is_uneven(length) {
            return feed(bytes.chunks(length).map(|leaf| Ok(leaf.into())), &mut |leaf| self.take(leaf));
        }
        self.seen.size = (bytes.len() / length) as u64;
        let leaf_at = |&at: &u64| Some((at, bytes.chunks(length).nth(at.try_into().ok()?)?.to_vec()));
        self.seen.leaves = self.wanted.iter().filter_map(leaf_at).collect();
        let piece = Piece { first: 0, bytes: bytes.into(), job: self.job(Some(length)) };
        (self.sink)(piece).map_err(Halt::Other)
    }

    /// Whether such a leaf is one that only the CPU hashes.
    fn is_uneven(&self, length: usize) -> bool {
        self.spec.scheme.0.suite == Suite::Rfc6962 && length != 32
    }

    fn take(&mut self, leaf: &[u8]) -> Result<(), Halt> {
        self.spec.check_leaf(leaf).map_err(Halt::Refused)?;
        match self.length {
            _ if self.seen.size == 0 => {
                self.length = Some(leaf.len()).filter(|&length| !self.is_uneven(length))
            }
            Some(length) if self.is_uneven(leaf.len()) => {
                (self.length, self.ends) =
                    (None, (1..=self.bytes.len() / length).map(|count| count * length).collect());
            }
            Some(length) if length != leaf.len() => {
                let [own, others] = [leaf.len(), length].map(|bytes| self.spec.amount(bytes));
                return Err(Halt::Refused(format!("it has {own}, and those before it have {others}")));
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
        let (bytes, ends, suite) = (&self.bytes, &self.ends, self.spec.scheme.0.suite);
        let grain = (GRAIN * ends.len() / (ends.len() + bytes.len() / 64).max(1)).max(1);
        let hash = |i: usize| suite.leaf(&bytes[i.checked_sub(1).map_or(0, |before| ends[before])..ends[i]]);
        self.digests.reserve_exact(ends.len() * suite.digest_bytes());
        self.digests.extend_from_slice(self.host.workers.map_short(ends.len(), grain, hash).as_flattened());
        self.bytes.clear();
        self.ends.clear();
    }

    /// For leaves of `length`, or else for digests.
    fn job(&self, length: Option<usize>) -> Subtrees {
        let leaf_bytes = length.filter(|_| !self.spec.takes_digests());
        let height = if leaf_bytes > Some(WIDEST_TALL_LEAF) { Subtrees::SHORT } else { Subtrees::TALL };
        Subtrees { kind: self.spec.scheme.0, height, leaf_bytes, keeps_nodes: false }
    }

    fn send(&mut self) -> Result<(), Halt> {
        if self.length.is_none() {
            self.hash_uneven();
        }
        let bytes = std::mem::take(if self.length.is_none() { &mut self.digests } else { &mut self.bytes });
        let piece = Piece {
            first: std::mem::replace(&mut self.sent, self.seen.size),
            job: self.job(self.length),
            bytes: bytes.into(),
        };
        if piece.bytes.is_empty() { Ok(()) } else { (self.sink)(piece).map_err(Halt::Other) }
    }
}
