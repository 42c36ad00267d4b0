//! From leaves that have been checked to the pieces of their tree.

use hashgrove_core::job::{Executor, Job};
use hashgrove_core::merkle::{Digest, Edge, LeafDigests, Spec, Subtrees, Wanted};
use hashgrove_io::device_error;
use hashgrove_runtime::input::BLOCK_BYTES;
use hashgrove_runtime::overlap::{IN_FLIGHT, Overlap, overlapped};
use hashgrove_runtime::{Runtime, WINDOW_BYTES, Window};

use super::block::Block;
use super::held::HeldLeaves;
use super::leaf_digests::Unhashed;
use super::pieces::{Held, PieceSink, Pieces, window_bytes};
use super::read_error::ReadError;
use crate::Error;

/// Wider leaves would make a tall subtree too large for some devices.
const WIDEST_TALL_LEAF: usize = 2048;
/// About the most digests of uneven leaves that are made together. Those of short leaves take more room than the leaves.
const UNEVEN_DIGEST_BYTES: usize = WINDOW_BYTES / 8;

/// What is known of the leaves once they have gone by.
#[derive(Default)]
pub struct Seen {
    pub size: u64,
    /// The leaves that were wanted, by index.
    pub leaves: HeldLeaves,
}

/// Some leaves, and whether they are known to be the last.
type Hashing<'a> = (Unhashed<'a>, bool);
type Hashed<'a> = (Hashing<'a>, Result<Window<'a>, Error>);

/// Takes a tree's leaves in order: either all in even windows, or all in blocks.
pub struct Gatherer<'s, 'a> {
    pub spec: Spec,
    pub runtime: &'a Runtime,
    /// The leaves to hold.
    wanted: &'s Wanted,
    seen: Seen,
    hashing: &'s mut dyn Overlap<Hashing<'a>, Hashed<'a>>,
    pieces: Pieces<'s, 'a>,
    /// Blocks that have been taken, for their memory.
    spare: Vec<Block>,
}

/// Has `read` give a gatherer its leaves, whose pieces go to `sink`.
pub fn gather<'a>(
    spec: Spec,
    wanted: &Wanted,
    runtime: &'a Runtime,
    sink: PieceSink<'_, 'a>,
    read: impl FnOnce(&mut Gatherer<'_, 'a>) -> Result<(), ReadError>,
) -> Result<Seen, ReadError> {
    let hash = |leaves: Hashing<'a>| {
        let digests = leaves.0.digests(runtime, spec.kind);
        (leaves, digests)
    };
    overlapped(IN_FLIGHT, hash, |hashing| {
        let (pieces, seen) = (Pieces::new(runtime, sink), Seen::default());
        let mut gatherer = Gatherer { spec, runtime, wanted, seen, hashing, pieces, spare: Vec::new() };
        read(&mut gatherer)?;
        while let Some(hashed) = gatherer.hashing.oldest() {
            gatherer.take_digests(hashed)?;
        }
        gatherer.pieces.flush()?;
        Ok(gatherer.seen)
    })
}

impl<'a> Gatherer<'_, 'a> {
    /// How many leaves it has taken.
    pub fn size(&self) -> u64 {
        self.seen.size
    }

    /// Announces about so many `leaves` in all, of about this `length`.
    pub fn expect(&self, leaves: u64, length: usize) {
        let job = self.job(Some(length));
        self.runtime.expect_work(&job.hash_calls(), (leaves >> job.height) as usize);
    }

    /// Whether leaves that all have this `length` are hashed before they are folded, and not as they are.
    pub fn hashes_apart(&self, length: usize) -> bool {
        self.spec.takes_any_length()
            && (length != self.spec.kind.usual_leaf_bytes() || self.spec.kind.edge == Edge::SortedHeap)
    }

    /// The bytes of a full window of leaves of this `length`.
    pub fn window_bytes(&self, length: usize) -> usize {
        match self.spec.check_leaf_length(length) {
            Ok(()) if !self.hashes_apart(length) => window_bytes(&self.job(Some(length))),
            Ok(()) if length <= LeafDigests::MAX_LEAF_BYTES => {
                window_bytes(&LeafDigests { kind: self.spec.kind, leaf_bytes: Some(length) })
            }
            _ => (WINDOW_BYTES / length).max(1) * length,
        }
    }

    /// Takes leaves of this `length`: whole windows of them, unless they `are_last`.
    pub fn take_even(&mut self, leaves: Held<'a>, length: usize, are_last: bool) -> Result<(), Error> {
        let source = leaves.source();
        let leaf = |at: usize| {
            source.part(at * length..(at + 1) * length).on_host(<[u8]>::to_vec).map_err(device_error)
        };
        self.note(source.bytes() / length, leaf)?;
        match self.hashes_apart(length) {
            true => self.hash((Unhashed::Even(leaves, length), are_last)),
            false => self.pieces.send(leaves, self.job(Some(length))),
        }
    }

    /// A block that is empty.
    pub fn new_block(&mut self) -> Block {
        let mut block = self.spare.pop().unwrap_or_default();
        block.clear();
        block
    }

    /// Takes the leaves of these `blocks`. `are_last` says that no more follow.
    pub fn take_blocks(&mut self, mut blocks: Vec<Block>, are_last: bool) -> Result<(), Error> {
        blocks.retain(|block| block.count() > 0);
        blocks.iter().try_for_each(|block| self.note(block.count(), |at| Ok(block.leaf(at).to_vec())))?;
        if let Some(first) = blocks.first().filter(|_| !self.spec.takes_any_length()) {
            let mut parts = Vec::from_iter(blocks.iter().map(|block| &block.bytes[..]));
            self.pieces.append(&mut parts, self.job(Some(first.leaf(0).len())), are_last)?;
            self.spare.append(&mut blocks);
        }
        if let Some(last) = blocks.last() {
            // A pipe's leaves so far may have become worth a GPU.
            self.expect(self.seen.size, last.bytes.len() / last.count());
        }
        while !blocks.is_empty() {
            let mut digest_bytes = 0;
            let fits = |block: &&Block| {
                digest_bytes += block.count() * size_of::<Digest>();
                digest_bytes < UNEVEN_DIGEST_BYTES
            };
            let rest = blocks.split_off(blocks.iter().take_while(fits).count().max(1));
            self.hash((Unhashed::Uneven(blocks), are_last && rest.is_empty()))?;
            blocks = rest;
        }
        Ok(())
    }

    /// Counts so many more leaves, and keeps any `leaf` among them that is wanted.
    fn note(&mut self, count: usize, leaf: impl Fn(usize) -> Result<Vec<u8>, Error>) -> Result<(), Error> {
        let first = self.seen.size;
        self.seen.size += count as u64;
        for index in self.wanted.among(first..self.seen.size) {
            self.seen.leaves.push(index, &leaf((index - first) as usize)?);
        }
        Ok(())
    }

    fn hash(&mut self, leaves: Hashing<'a>) -> Result<(), Error> {
        self.hashing.submit(leaves).map_or(Ok(()), |hashed| self.take_digests(hashed))
    }

    fn take_digests(&mut self, ((leaves, are_last), digests): Hashed<'a>) -> Result<(), Error> {
        match leaves {
            Unhashed::Uneven(blocks) => self.spare.extend(blocks),
            Unhashed::Even(leaves, _) => drop(leaves),
        }
        self.pieces.append(&mut Vec::from_iter(digests?.chunks(BLOCK_BYTES)), self.job(None), are_last)
    }

    /// The job that folds leaves of `length` bytes, or with `None`, leaf digests.
    fn job(&self, length: Option<usize>) -> Subtrees {
        let leaf_bytes = length.filter(|_| !self.spec.takes_digests());
        let height = if leaf_bytes > Some(WIDEST_TALL_LEAF) { Subtrees::SHORT } else { Subtrees::TALL };
        Subtrees { kind: self.spec.kind, height, leaf_bytes, keeps_nodes: false }
    }
}
