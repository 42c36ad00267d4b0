//! Reading short files, and files that the user did not name.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use zeroize::Zeroizing;

use crate::Error;

/// The start of the file at `path`: all of it, or `limit` bytes and one more to show that there are more.
pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    File::open(path).and_then(|file| read_start(&file, limit)).map_err(|cause| Error::reading(path, cause))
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

pub(super) fn read_start(file: &File, limit: usize) -> io::Result<Vec<u8>> {
    // Growing would leave a copy behind, so a pipe gets room for any secret at once.
    let about = file.metadata()?;
    let expected = if about.is_file() { about.len() } else { 64 << 10 };
    let mut bytes = Vec::with_capacity(expected.min(limit as u64) as usize + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of `source` as UTF-8 without a byte-order mark. What is buffered on the way is wiped.
pub(crate) fn decoded<R: Read>(source: R) -> impl Read {
    let buffer = Zeroizing::new(vec![0; 8 << 10]);
    let mut builder = DecodeReaderBytesBuilder::new();
    builder
        .utf8_passthru(true)
        .strip_bom(true)
        .build_with_buffer(source, buffer)
        .expect("the buffer is not tiny")
}
