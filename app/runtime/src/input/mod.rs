//! Reading a user's file or pipe on all threads, cut at the boundaries of its records.

mod lines;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};

use hashgrove_core::workers::Workers;

pub use self::lines::{LineBlocks, Pace};

/// About what a thread reads or parses at a time: little enough to stay in its cache.
pub const BLOCK_BYTES: usize = 256 << 10;

/// Where bytes come from.
pub enum Input<R> {
    /// A regular file, of which each thread reads its own part.
    File(LargeFile),
    /// Anything else, which one thread reads.
    Stream(R),
}

/// A regular file that is worth more than one thread.
pub struct LargeFile {
    file: File,
    position: u64,
    bytes: u64,
}

impl LargeFile {
    /// `file` from where it stands, if it is one. Its own position is left alone.
    pub fn of(mut file: &File) -> Option<Self> {
        let about =
            file.metadata().ok().filter(|about| about.is_file() && about.len() > 4 * BLOCK_BYTES as u64)?;
        let position = file.stream_position().ok()?;
        Some(Self { file: file.try_clone().ok()?, position, bytes: about.len().saturating_sub(position) })
    }

    /// As [`of`](Self::of), unless it has a byte-order mark, and so must go through a decoder.
    pub fn of_text(mut file: &File) -> Option<Self> {
        let (large, mut start) = (Self::of(file)?, [0; 3]);
        large.read_at(0, &mut start).ok()?;
        // On Windows that has moved it.
        file.seek(io::SeekFrom::Start(large.position)).ok()?;
        encoding_rs::Encoding::for_bom(&start).is_none().then_some(large)
    }

    /// Reads from so many bytes `ahead`, until `into` is full or the file ends.
    fn read_at(&self, ahead: usize, into: &mut [u8]) -> io::Result<usize> {
        read_fully(into, |filled, rest| {
            let at = self.position + (ahead + filled) as u64;
            std::cfg_select! {
                windows => std::os::windows::fs::FileExt::seek_read(&self.file, rest, at),
                _ => std::os::unix::fs::FileExt::read_at(&self.file, rest, at),
            }
        })
    }
}

impl<R: Read> Input<R> {
    /// The length that it had when it was opened, if that is known.
    pub fn bytes(&self) -> Option<u64> {
        if let Self::File(file) = self { Some(file.bytes) } else { None }
    }

    /// Fills `buffer`, unless the input ends first, and says how far. Each block of whole records of `record_bytes` goes
    /// through `finish` while it is in a thread's cache. The flag says whether that gave `true` for all.
    pub fn fill(
        &mut self,
        buffer: &mut [u8],
        record_bytes: usize,
        workers: &Workers,
        finish: impl Fn(&mut [u8]) -> bool + Sync,
    ) -> io::Result<(usize, bool)> {
        let block_bytes = BLOCK_BYTES.next_multiple_of(record_bytes);
        let finish = |block: &mut [u8]| {
            let whole = block.len() - block.len() % record_bytes;
            finish(&mut block[..whole])
        };
        match self {
            Self::Stream(reader) => {
                let filled = read_fully(buffer, |_, rest| reader.read(rest))?;
                let blocks = Vec::from_iter(buffer[..filled].chunks_mut(block_bytes));
                Ok((filled, !workers.map_owned(blocks, 1, |_, block| finish(block)).contains(&false)))
            }
            Self::File(file) => {
                let blocks = workers.map_rows(buffer, block_bytes, |index, block| {
                    file.read_at(index * block_bytes, block).map(|bytes| (bytes, finish(&mut block[..bytes])))
                });
                let (mut filled, mut is_all_well) = (0, true);
                for block in blocks {
                    let (bytes, is_well) = block?;
                    (filled, is_all_well) = (filled + bytes, is_all_well && is_well);
                    // If the file has grown since, what lies further on does not join up.
                    if bytes < block_bytes {
                        break;
                    }
                }
                file.position += filled as u64;
                Ok((filled, is_all_well))
            }
        }
    }
}

/// Calls `read`, with the bytes so far and the rest of `buffer`, until that is full or nothing comes.
fn read_fully(
    buffer: &mut [u8],
    mut read: impl FnMut(usize, &mut [u8]) -> io::Result<usize>,
) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match read(filled, &mut buffer[filled..]) {
            Ok(0) => break,
            Ok(bytes) => filled += bytes,
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(filled)
}
