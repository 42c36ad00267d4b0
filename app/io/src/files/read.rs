//! Reading short files, and files that the user did not name.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use zeroize::Zeroizing;

use crate::{Error, read_error};

/// The start of the file at `path`: all of it, or `limit` bytes and one more to show that there are more.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    File::open(path).and_then(|file| read_start(&file, limit)).map_err(|cause| read_error(path, cause))
}

/// As [`read_up_to`], for a path that hashgrove derived.
pub fn read_regular(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    read_start(&open_regular(path)?, limit)
}

/// Opens a path that hashgrove derived. It must be a regular file, since a FIFO or a device could block for ever.
pub fn open_regular(path: &Path) -> io::Result<File> {
    open_regular_with(File::options().read(true), path)
}

pub(super) fn open_regular_with(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    // Without the flag, opening a FIFO waits for its other end. Regular files ignore it.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NONBLOCK);
    let file = options.open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other(NOT_REGULAR)) }
}

pub(super) const NOT_REGULAR: &str = "it is not a regular file";

pub(super) fn read_start(mut file: &File, limit: usize) -> io::Result<Vec<u8>> {
    // Growing would leave a copy behind, so a pipe gets room for any secret at once.
    let about = file.metadata()?;
    let expected = if about.is_file() { about.len() } else { 64 << 10 };
    // One call gets all of a short file, where `read_to_end` would start with less.
    let mut bytes = vec![0; expected.min(limit as u64) as usize + 1];
    let first = if about.is_file() { file.read(&mut bytes)? } else { 0 };
    bytes.truncate(first);
    if first == 0 || first as u64 != expected {
        file.take((limit + 1 - first) as u64).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The text of `source` as UTF-8 without a byte-order mark. What is buffered on the way is wiped.
pub fn decoded<R: Read>(source: R) -> impl Read {
    let buffer = Zeroizing::new(vec![0; 8 << 10]);
    let mut builder = DecodeReaderBytesBuilder::new();
    builder
        .utf8_passthru(true)
        .strip_bom(true)
        .build_with_buffer(source, buffer)
        .expect("the buffer is not tiny")
}

/// Hands all of `reader` to `sink`, a piece at a time.
pub fn read_in_pieces(reader: impl Read, sink: impl FnMut(&[u8])) -> io::Result<()> {
    struct Sink<F>(F);
    impl<F: FnMut(&[u8])> Write for Sink<F> {
        fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
            self.0(piece);
            Ok(piece.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    io::copy(&mut BufReader::with_capacity(64 << 10, reader), &mut Sink(sink)).map(drop)
}

/// Fails if it is plain already that reading `path` would. A pipe is left alone, since opening one takes its writer.
pub fn check_opens(path: &Path) -> Result<(), Error> {
    let opened = path.metadata().and_then(|about| match about.file_type() {
        kind if kind.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        kind if kind.is_file() => File::open(path).map(drop),
        _ => Ok(()),
    });
    opened.map_err(|cause| read_error(path, cause))
}
