//! Messages, and reading them in pieces so that one of any size takes little memory.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use hashgrove_core::stateful::{Hasher, Node};
use hashgrove_core::workers::SMALL_VALUES_GRAIN;
use hashgrove_io::{files, read_error};

use crate::Error;

/// A message up to this long is read once into memory, which makes both of signing's passes see the same bytes.
const IN_MEMORY_BYTES: u64 = 256 << 10;
const PIECE_BYTES: usize = 64 << 10;
/// How many messages of up to so many bytes are worth waking a thread for.
const SHORT_GRAIN: usize = 32;
const SHORT_BYTES: usize = 1024;

/// What is signed or verified: bytes in memory, a file, or standard input.
///
/// Anything that lends bytes converts into one, so `"text"`, `b"bytes"` and `&vec` all serve as they are.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a>(Source<'a>);

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
    Stdin,
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Message<'a> {
    fn from(bytes: &'a T) -> Self {
        Self(Source::Bytes(bytes.as_ref()))
    }
}

impl<'a> Message<'a> {
    /// The contents of a file of any size, or of a named pipe. It is read when the batch runs.
    pub fn file(path: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        Self(Source::File(path.as_ref()))
    }

    /// The message that is all of standard input.
    pub fn stdin() -> Self {
        Self(Source::Stdin)
    }

    /// How many of these `messages` a thread should hash at a time. Very many amortise the threads whatever they are, and
    /// are not looked at.
    pub(crate) fn grain<'m>(mut messages: impl ExactSizeIterator<Item = &'m Self>) -> usize
    where
        'a: 'm,
    {
        let is_short = |own: &Self| matches!(own.0, Source::Bytes(bytes) if bytes.len() <= SHORT_BYTES);
        if messages.len() <= SMALL_VALUES_GRAIN && messages.all(is_short) { SHORT_GRAIN } else { 1 }
    }

    /// Fails if it is plain already that reading would.
    pub(crate) fn check_opens(&self) -> Result<(), Error> {
        if let Source::File(path) = self.0 { files::check_opens(path) } else { Ok(()) }
    }

    pub(crate) fn hash(&self, mut hasher: Hasher) -> Result<Node, Error> {
        self.read_once(|piece| hasher.update(piece)).map(|()| hasher.finish())
    }

    /// Hands the message to `sink`, a piece at a time.
    pub(crate) fn read_once(&self, mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
        match self.0 {
            Source::Bytes(bytes) => {
                sink(bytes);
                Ok(())
            }
            Source::File(path) => File::open(path).and_then(|file| files::read_in_pieces(file, sink)),
            Source::Stdin => files::read_in_pieces(io::stdin().lock(), sink),
        }
        .map_err(|cause| self.failed(cause))
    }

    /// Opens the message so that it can be read more than once. A long pipe is copied to an unlinked file.
    pub(crate) fn open_to_reread(&self) -> Result<Rereadable<'a>, Error> {
        let contents = match self.0 {
            Source::Bytes(bytes) => Ok(Contents::Lent(bytes)),
            Source::File(path) => File::open(path).and_then(|file| match file.metadata()? {
                about if about.is_file() && about.len() > IN_MEMORY_BYTES => Ok(Contents::OnDisk(file)),
                _ => hold_or_spool(file),
            }),
            Source::Stdin => hold_or_spool(io::stdin().lock()),
        };
        Ok(Rereadable { message: *self, contents: contents.map_err(|cause| self.failed(cause))? })
    }

    pub(crate) fn failed(&self, cause: io::Error) -> Error {
        read_error(if let Source::File(path) = self.0 { path } else { Path::new("standard input") }, cause)
    }
}

pub(crate) struct Rereadable<'a> {
    message: Message<'a>,
    contents: Contents<'a>,
}

enum Contents<'a> {
    Lent(&'a [u8]),
    InMemory(Vec<u8>),
    OnDisk(File),
}

impl Rereadable<'_> {
    /// Whether another program could make two passes differ.
    pub fn may_change(&self) -> bool {
        matches!(self.contents, Contents::OnDisk(_))
    }

    pub fn read(&mut self, mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
        match &mut self.contents {
            Contents::Lent(bytes) => sink(bytes),
            Contents::InMemory(bytes) => sink(bytes),
            Contents::OnDisk(file) => {
                file.rewind()
                    .and_then(|()| files::read_in_pieces(file, sink))
                    .map_err(|cause| self.message.failed(cause))?;
            }
        }
        Ok(())
    }
}

fn hold_or_spool(mut reader: impl Read) -> io::Result<Contents<'static>> {
    let mut start = Vec::with_capacity(PIECE_BYTES);
    if reader.by_ref().take(IN_MEMORY_BYTES + 1).read_to_end(&mut start)? as u64 <= IN_MEMORY_BYTES {
        return Ok(Contents::InMemory(start));
    }
    let spooled = tempfile::tempfile()
        .and_then(|mut spool| io::copy(&mut start.chain(reader), &mut spool).map(|_| spool));
    let folder = std::env::temp_dir();
    spooled
        .map(Contents::OnDisk)
        .map_err(|cause| io::Error::other(format!("copying it to {}: {cause}", folder.display())))
}
