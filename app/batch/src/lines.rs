//! The lines of a file of jobs, a block at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use hashgrove::Error;
use hashgrove_io::{files, read_error};
use zeroize::Zeroizing;

use crate::wiped::WipedReader;

/// The longest line, which holds a message of about 32 MiB. Longer messages go in files.
pub const MAX_LINE_BYTES: usize = 64 << 20;
const BLOCK_BYTES: usize = 1 << 20;
const BLOCK_LINES: usize = 1024;

/// A line that is not blank.
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Cut short just after [`MAX_LINE_BYTES`]. It may hold a private key.
    pub text: Zeroizing<Vec<u8>>,
}

pub struct Lines {
    /// `None` for standard input.
    path: Option<PathBuf>,
    reader: TextReader,
    count: usize,
    put_back: VecDeque<Line>,
}

pub type TextReader = WipedReader<Box<dyn Read + Send>>;

/// The file at `path`, or else standard input, as UTF-8 without a byte-order mark.
pub fn open_text(path: Option<&Path>) -> Result<TextReader, Error> {
    let source: Box<dyn Read + Send> = match path {
        None => Box::new(files::stdin().map_err(|cause| unreadable(None, cause))?),
        Some(path) if path.is_dir() => return Err(read_error(path, io::ErrorKind::IsADirectory.into())),
        Some(path) => Box::new(File::open(path).map_err(|cause| read_error(path, cause))?),
    };
    Ok(WipedReader::new(Box::new(files::decoded(source)), BLOCK_BYTES))
}

/// The error for a failure to read what [`open_text`] opened.
pub fn unreadable(path: Option<&Path>, cause: io::Error) -> Error {
    read_error(path.unwrap_or("standard input".as_ref()), cause)
}

impl Lines {
    /// Opens the lines of the file at `path`, or else of standard input.
    pub fn open(path: Option<&Path>) -> Result<Self, Error> {
        Ok(Self {
            path: path.map(Path::to_owned),
            reader: open_text(path)?,
            count: 0,
            put_back: VecDeque::new(),
        })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Waits for one line, and adds those that have arrived with it. Only the last block is empty.
    pub fn next_block(&mut self) -> Result<Vec<Line>, Error> {
        if !self.put_back.is_empty() {
            return Ok(self.put_back.drain(..self.put_back.len().min(BLOCK_LINES)).collect());
        }
        let mut block = Vec::new();
        while block.is_empty() || block.len() < BLOCK_LINES && self.reader.buffer().contains(&b'\n') {
            let text = read_line(&mut self.reader).map_err(|cause| unreadable(self.path(), cause))?;
            if text.is_empty() {
                break;
            }
            self.count += 1;
            if !text.trim_ascii().is_empty() || text.len() > MAX_LINE_BYTES {
                block.push(Line { number: self.count, text });
            }
        }
        Ok(block)
    }

    /// Makes `lines` the next to be read.
    pub fn put_back(&mut self, lines: Vec<Line>) {
        self.put_back = lines.into();
    }
}

fn read_line(reader: &mut TextReader) -> io::Result<Zeroizing<Vec<u8>>> {
    let text = reader.read_line_up_to(MAX_LINE_BYTES + 1)?;
    if text.len() > MAX_LINE_BYTES && !text.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(text)
}
