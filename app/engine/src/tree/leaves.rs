//! Where a tree's leaves come from.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use hashgrove_core::gpu;
use hashgrove_core::merkle::{Spec, Wanted};
use hashgrove_io::input_error;
use hashgrove_runtime::Runtime;
use hashgrove_runtime::input::{BLOCK_BYTES, Input, LargeFile};

use super::block::Rules;
use super::gather::{Gatherer, Seen, gather};
use super::parser::Parser;
use super::pieces::PieceSink;
use super::read_error::ReadError;
use super::sniff::Sniffed;
use super::{records, text};
use crate::{DeviceBuffer, Error, LeafFormat};

/// The blocks of leaves that come one by one, before they are handed on together.
const BLOCKS_AT_ONCE: usize = 64;

/// A tree's leaves. A txid is in display order, and a field leaf is its [elements](crate::TreeScheme::element_len).
pub struct Leaves<'a>(Source<'a>);

/// Hands over each leaf in turn. Unlike a boxed iterator, it leaves [`Leaves`] covariant in its lifetime.
type Feed<'a> = Box<dyn FnOnce(Take) -> Result<(), ReadError> + 'a>;
type Take<'t> = &'t mut dyn FnMut(&[u8]) -> Result<(), ReadError>;

enum Source<'a> {
    Packed(gpu::Source<'a>, usize),
    Each(Feed<'a>),
    File(PathBuf, LeafFormat),
    Opened(File, LeafFormat),
    Reader(Box<dyn Read + 'a>, LeafFormat),
}

impl<'a> Leaves<'a> {
    /// Side by side, each of `leaf_len` bytes. This is the fastest way from the host's memory.
    pub fn packed(bytes: &'a [u8], leaf_len: usize) -> Self {
        Self(Source::Packed(gpu::Source::Host(bytes), leaf_len))
    }

    /// As [`packed`](Self::packed), in a GPU's memory. Those of `ssz` and `rfc6962` stay there. The others cross the bus
    /// twice, since the host checks them; a field's stay there as a [`Matrix`](crate::Matrix).
    pub fn on_device(buffer: &'a DeviceBuffer, leaf_len: usize) -> Self {
        Self(Source::Packed(gpu::Source::Device(buffer.slice()), leaf_len))
    }

    /// One by one.
    pub fn list(leaves: &'a [impl AsRef<[u8]>]) -> Self {
        Self::each(leaves.iter().map(|leaf| Ok(leaf.as_ref().into())))
    }

    /// One by one, each fetched only in its turn. The first error fails the tree.
    pub fn each(mut leaves: impl Iterator<Item = Result<Cow<'a, [u8]>, Error>> + 'a) -> Self {
        Self::fed_by(move |take| leaves.try_for_each(|leaf| take(&leaf?)))
    }

    /// One by one, as `feed` hands them to the function that it gets. The first error of either fails the tree.
    pub fn fed_by(
        feed: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error> + 'a,
    ) -> Self {
        Self(Source::Each(Box::new(|take| {
            let (mut count, mut failure) = (0u64, None);
            let fed = feed(&mut |leaf| {
                count += 1;
                take(leaf).map_err(|error| {
                    failure = Some(error.at(format_args!("leaf {}", count - 1)));
                    input_error("the tree has failed")
                })
            });
            failure.map_or_else(|| Ok(fed?), Err)
        })))
    }

    /// As [`file`](Self::file), from where an open `file` stands.
    pub fn rest_of(file: File, format: LeafFormat) -> Self {
        Self(Source::Opened(file, format))
    }

    /// Leaves from a file of any size, which is read once and in pieces.
    pub fn file(path: impl Into<PathBuf>, format: LeafFormat) -> Self {
        Self(Source::File(path.into(), format))
    }

    /// Leaves that are streamed from a pipe or any other reader, in that `format`.
    pub fn reader(reader: impl Read + 'a, format: LeafFormat) -> Self {
        Self(Source::Reader(Box::new(reader), format))
    }

    /// Checks them, and hands them to `sink` in order. Those that are `wanted` are held. Pieces that `are_kept` are on the host.
    pub(super) fn read(
        self,
        spec: Spec,
        wanted: &Wanted,
        are_kept: bool,
        runtime: &'a Runtime,
        sink: PieceSink<'_, 'a>,
    ) -> Result<Seen, Error> {
        let path = if let Source::File(path, _) = &self.0 { Some(path.clone()) } else { None };
        let seen = gather(spec, wanted, runtime, sink, |gatherer| match self.0 {
            Source::Packed(leaves, length) => records::take_packed(leaves, length, are_kept, gatherer),
            Source::Each(feed) => take_each(feed, gatherer),
            Source::Reader(reader, format) => read_stream(reader, None, format, gatherer),
            Source::File(path, format) => read_file(File::open(path)?, format, gatherer),
            Source::Opened(file, format) => read_file(file, format, gatherer),
        });
        let name = || path.as_ref().map_or("the leaves".into(), |path| path.to_string_lossy());
        seen.map_err(|error| match error {
            ReadError::Unreadable(cause) => input_error(format!("cannot read {}: {cause}", name())),
            ReadError::Refused(cause) => input_error(format!("{}: {cause}", name())),
            ReadError::Other(error) => error,
        })
    }
}

fn take_each(feed: Feed, gatherer: &mut Gatherer) -> Result<(), ReadError> {
    let (mut rules, mut block, mut full) = (Rules::new(gatherer.spec), gatherer.new_block(), Vec::new());
    feed(&mut |leaf| {
        block.bytes.extend_from_slice(leaf);
        block.end_leaf(&mut rules).map_err(ReadError::Refused)?;
        let bytes = block.bytes.len() + size_of::<usize>() * block.count();
        if bytes >= BLOCK_BYTES {
            full.push(std::mem::replace(&mut block, gatherer.new_block()));
            if full.len() * bytes >= BLOCKS_AT_ONCE * BLOCK_BYTES {
                gatherer.take_blocks(std::mem::take(&mut full), false)?;
            }
        }
        Ok(())
    })?;
    full.push(block);
    Ok(gatherer.take_blocks(full, true)?)
}

fn read_file(file: File, format: LeafFormat, gatherer: &mut Gatherer) -> Result<(), ReadError> {
    let is_binary = matches!(format, LeafFormat::Binary(_));
    let large = if is_binary { LargeFile::of(&file) } else { LargeFile::of_text(&file) };
    read_stream(file, large, format, gatherer)
}

/// Reads `stream`, or the `large` file that it is once its start has been looked at.
fn read_stream(
    stream: impl Read,
    large: Option<LargeFile>,
    format: LeafFormat,
    gatherer: &mut Gatherer,
) -> Result<(), ReadError> {
    let kind = gatherer.spec.kind;
    if format == LeafFormat::Elements && kind.suite.field().is_none() {
        return Err(input_error(format!("the leaves of {} are bytes, not elements", kind.name)).into());
    }
    let Sniffed { bytes, encoding } = Sniffed::new(stream, format)?;
    if let LeafFormat::Binary(length) = format {
        return records::read_file(large.map_or(Input::Stream(bytes), Input::File), length, gatherer);
    }
    if format == LeafFormat::Lines && encoding.is_some() {
        gatherer.runtime.warn(
            "the file starts with a byte-order mark, so its leaves are its lines as UTF-8, without that",
        );
    }
    let parser = Parser::new(gatherer.spec, format, encoding.is_some_and(|own| own != encoding_rs::UTF_8));
    text::read(
        large.map_or_else(|| Input::Stream(hashgrove_io::files::decoded(bytes)), Input::File),
        parser,
        gatherer,
    )
}
