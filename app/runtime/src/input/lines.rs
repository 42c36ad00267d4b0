//! Text in blocks of whole lines, for a thread each to parse.

use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use hashgrove_core::Wiped;
use hashgrove_core::workers::Workers;
use memchr::{memchr, memrchr};

use super::{BLOCK_BYTES, Input};

/// What is read at first, so that a short input takes little memory. It doubles from there.
const FIRST_BYTES: usize = 64 << 10;
/// The most that is read at a time, but for a longer line.
const MAX_ROUND_BYTES: usize = 16 << 20;

/// When lines from a pipe are handed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Once there are enough for all threads.
    InBulk,
    /// As soon as one has come, since its writer may be waiting for an answer.
    AtOnce,
}

/// Buffers that no line is in any more. They may hold secrets.
type Spare = Arc<Mutex<Vec<Wiped>>>;

/// An input's lines. They are not copied: a block shares the buffer that it was read into.
pub struct LineBlocks<R> {
    input: Input<R>,
    pace: Pace,
    max_line_bytes: usize,
    spare: Spare,
    /// It starts with so many `carried` bytes, of a line whose end has not come yet.
    buffer: Wiped,
    carried: usize,
    /// Whether the rest of a line that was too long is still to come.
    is_skipping: bool,
    has_ended: bool,
}

/// A buffer that goes back to the spare ones with the last of its lines.
struct Shared(Wiped, Spare);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.0.len() <= MAX_ROUND_BYTES {
            self.1.lock().unwrap_or_else(PoisonError::into_inner).push(std::mem::take(&mut self.0));
        }
    }
}

impl<R: Read> LineBlocks<R> {
    /// A line that has more than `max_line_bytes` may be cut short, though never to that length or less.
    pub fn new(input: Input<R>, pace: Pace, max_line_bytes: usize) -> Self {
        let buffer = Wiped::zeros(FIRST_BYTES);
        Self {
            input,
            pace,
            max_line_bytes,
            spare: Spare::default(),
            buffer,
            carried: 0,
            is_skipping: false,
            has_ended: false,
        }
    }

    /// As [`Input::bytes`].
    pub fn bytes(&self) -> Option<u64> {
        self.input.bytes()
    }

    /// Whether it is known that no more lines will come.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The next blocks, which are none only at the end. Each line has its ending, unless it is the last or is cut short.
    pub fn next(&mut self, workers: &Workers) -> io::Result<Vec<Bytes>> {
        while !self.has_ended {
            let mut filled = self.carried + self.read(workers)?;
            let was_full = filled == self.buffer.len();
            if self.is_skipping {
                let rest = memchr(b'\n', &self.buffer[..filled]).map(|end| end + 1);
                self.is_skipping = rest.is_none();
                self.buffer.copy_within(rest.unwrap_or(filled)..filled, 0);
                filled -= rest.unwrap_or(filled);
            }
            let whole = match memrchr(b'\n', &self.buffer[self.carried..filled]) {
                _ if self.has_ended => filled,
                Some(end) => self.carried + end + 1,
                None if filled > self.max_line_bytes => {
                    self.is_skipping = true;
                    filled
                }
                None => 0,
            };
            let round_bytes = (4 * BLOCK_BYTES * workers.threads()).min(MAX_ROUND_BYTES);
            let usual = if was_full { 2 * self.buffer.len() } else { self.buffer.len() }.min(round_bytes);
            let lines = self.take_front(whole, filled, usual);
            if !lines.is_empty() {
                return Ok(cut(lines));
            }
        }
        Ok(Vec::new())
    }

    /// Reads on after the bytes that are carried.
    fn read(&mut self, workers: &Workers) -> io::Result<usize> {
        let room = &mut self.buffer[self.carried..];
        let (Input::Stream(reader), Pace::AtOnce) = (&mut self.input, self.pace) else {
            let (bytes, _) = self.input.fill(room, 1, workers, |_| true)?;
            self.has_ended = bytes < room.len();
            return Ok(bytes);
        };
        loop {
            match reader.read(room) {
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                read => return read.inspect(|&bytes| self.has_ended = bytes == 0),
            }
        }
    }

    /// Gives the buffer's first so many `whole` bytes, and carries the others that are `filled` over to one that has
    /// room for more: of the `usual` length, if that will do.
    fn take_front(&mut self, whole: usize, filled: usize, usual: usize) -> Bytes {
        self.carried = filled - whole;
        let needed = if self.carried < usual { usual } else { (self.carried + 1).next_power_of_two() };
        let needed = needed.min(usual.max(self.max_line_bytes + 1));
        // A few lines must not keep a large buffer from other use.
        if needed == self.buffer.len() && whole < needed / 2 {
            let lines = Bytes::from_owner(Wiped::of(&self.buffer[..whole]));
            if whole > 0 {
                self.buffer.copy_within(whole..filled, 0);
            }
            return lines;
        }
        let mut next = Wiped::default();
        if !self.has_ended {
            let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop();
            next = spare.filter(|spare| spare.len() == needed).unwrap_or_else(|| Wiped::zeros(needed));
            next[..self.carried].copy_from_slice(&self.buffer[whole..filled]);
        }
        Bytes::from_owner(Shared(std::mem::replace(&mut self.buffer, next), self.spare.clone()))
            .slice(..whole)
    }
}

/// Cuts `lines` after the first line's end past each [`BLOCK_BYTES`].
fn cut(mut lines: Bytes) -> Vec<Bytes> {
    let mut blocks = Vec::new();
    while !lines.is_empty() {
        let end = lines.get(BLOCK_BYTES..).and_then(|rest| memchr(b'\n', rest));
        blocks.push(lines.split_to(end.map_or(lines.len(), |end| BLOCK_BYTES + end + 1)));
    }
    blocks
}
