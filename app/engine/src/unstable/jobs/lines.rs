//! Reads lines of jobs on a thread of its own, so that a pause in them can be noticed.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use zeroize::Zeroizing;

/// The longest line, which holds a message of about 32 MiB. Longer messages go in files.
pub const MAX_LINE_BYTES: usize = 64 << 20;
const LINES_AHEAD: usize = 16;
const PAUSE: Duration = Duration::from_millis(20);

/// A line that is not blank.
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Cut short just after [`MAX_LINE_BYTES`]. It may hold a private key.
    pub text: Zeroizing<Vec<u8>>,
}

pub struct Lines(Receiver<io::Result<Line>>);

impl Lines {
    pub fn read_ahead(jobs: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = sync_channel(LINES_AHEAD);
        thread::spawn(move || {
            let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(jobs);
            let mut reader = BufReader::with_capacity(64 << 10, text);
            for number in 1.. {
                let line = match read_line(&mut reader) {
                    Ok(text) if text.is_empty() => return,
                    Ok(text) if text.trim_ascii().is_empty() && text.len() <= MAX_LINE_BYTES => continue,
                    read => read.map(|text| Line { number, text }),
                };
                let is_last = line.is_err();
                if sender.send(line).is_err() || is_last {
                    return;
                }
            }
        });
        Self(receiver)
    }

    /// The next line. If it is slow in coming, calls `on_pause` before waiting on.
    pub fn next<E>(
        &mut self,
        on_pause: impl FnOnce() -> Result<(), E>,
    ) -> Result<Option<io::Result<Line>>, E> {
        match self.0.recv_timeout(PAUSE) {
            Err(RecvTimeoutError::Timeout) => on_pause().map(|()| self.0.recv().ok()),
            received => Ok(received.ok()),
        }
    }
}

fn read_line(reader: &mut impl BufRead) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut text = Zeroizing::new(Vec::new());
    reader.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut text)?;
    if text.len() > MAX_LINE_BYTES && !text.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(text)
}
