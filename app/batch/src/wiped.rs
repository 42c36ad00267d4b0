//! Buffers for text that may hold a secret. Those of the standard library are freed, and outgrown, unwiped.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use zeroize::Zeroizing;

/// A buffered reader whose buffer is wiped when it is dropped.
pub struct WipedReader<R> {
    source: R,
    buffer: Zeroizing<Vec<u8>>,
    unread: Range<usize>,
    /// How many bytes have been consumed.
    pub position: u64,
}

impl<R: Read> WipedReader<R> {
    pub fn new(source: R, capacity: usize) -> Self {
        Self { source, buffer: Zeroizing::new(vec![0; capacity]), unread: 0..0, position: 0 }
    }

    /// What can be read without waiting.
    fn buffer(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    /// Reads a line with its end, or as much of it as is within `limit` bytes.
    pub fn read_line_up_to(&mut self, limit: usize) -> io::Result<Zeroizing<Vec<u8>>> {
        let mut line = Zeroizing::new(Vec::new());
        while line.len() < limit && !line.ends_with(b"\n") && !self.fill_buf()?.is_empty() {
            let available = &self.buffer()[..self.unread.len().min(limit - line.len())];
            let length = memchr::memchr(b'\n', available).map_or(available.len(), |end| end + 1);
            reserve_wiping(&mut line, length);
            line.extend_from_slice(&available[..length]);
            self.consume(length);
        }
        Ok(line)
    }
}

impl<R: Read> BufRead for WipedReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty() {
            match self.source.read(&mut self.buffer) {
                Ok(0) => break,
                Ok(bytes) => self.unread = 0..bytes,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(self.buffer())
    }

    fn consume(&mut self, bytes: usize) {
        self.unread.start += bytes;
        self.position += bytes as u64;
    }
}

impl<R: Read> Read for WipedReader<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?.read(into).inspect(|&bytes| self.consume(bytes))
    }
}

/// Makes room for `more` bytes. If those that are there have to move, their old place is wiped.
pub fn reserve_wiping(bytes: &mut Vec<u8>, more: usize) {
    if bytes.capacity() - bytes.len() < more {
        let mut larger = Vec::with_capacity((bytes.len() + more).max(bytes.capacity() * 3 / 2));
        larger.extend_from_slice(bytes);
        hashgrove_core::wipe(&mut std::mem::replace(bytes, larger));
    }
}
