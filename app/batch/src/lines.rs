//! The lines of a file of jobs, a block at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use hashgrove::Error;
use hashgrove_core::job::Executor;
use hashgrove_io::{files, read_error};
use hashgrove_runtime::Runtime;
use hashgrove_runtime::input::{Input, LargeFile, LineBlocks, Pace};

use crate::wiped::WipedReader;

/// The longest line, which holds a message of about 32 MiB. Longer messages go in files.
pub const MAX_LINE_BYTES: usize = 64 << 20;
const BLOCK_BYTES: usize = 1 << 20;
const BLOCK_LINES: usize = 1024;

/// A line that is not blank.
pub struct Line {
    /// Counted from 1.
    pub number: usize,
    /// Past [`MAX_LINE_BYTES`] it may be cut short. It may hold a private key, and its buffer is wiped in the end.
    pub text: Bytes,
}

pub struct Lines {
    /// `None` for standard input.
    path: Option<PathBuf>,
    runtime: Arc<Runtime>,
    blocks: LineBlocks<Box<dyn Read + Send>>,
    /// Text that has been read, with the length of each of its lines.
    unread: VecDeque<(Bytes, VecDeque<u32>)>,
    count: usize,
    put_back: VecDeque<Line>,
    /// The numbers of the lines that are still wanted, unless all are.
    only: Option<VecDeque<usize>>,
}

/// The file at `path`, or else standard input.
fn open(path: Option<&Path>) -> Result<File, Error> {
    match path {
        None => files::stdin(),
        Some(path) if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Some(path) => File::open(path),
    }
    .map_err(|cause| unreadable(path, cause))
}

/// The file at `path`, or else standard input, as UTF-8 without a byte-order mark.
pub fn open_text(path: Option<&Path>) -> Result<WipedReader<impl Read + Send + use<>>, Error> {
    Ok(WipedReader::new(files::decoded(open(path)?), BLOCK_BYTES))
}

/// The error for a failure to read what [`open_text`] opened.
pub fn unreadable(path: Option<&Path>, cause: io::Error) -> Error {
    read_error(path.unwrap_or("standard input".as_ref()), cause)
}

impl Lines {
    /// Opens the lines of the file at `path`, or else of standard input.
    pub fn open(path: Option<&Path>, runtime: Arc<Runtime>) -> Result<Self, Error> {
        let file = open(path)?;
        let input = match LargeFile::of_text(&file) {
            Some(large) => Input::File(large),
            None => Input::Stream(Box::new(files::decoded(file)) as Box<dyn Read + Send>),
        };
        let blocks = LineBlocks::new(input, Pace::AtOnce, MAX_LINE_BYTES);
        Ok(Self {
            path: path.map(Path::to_owned),
            runtime,
            blocks,
            unread: VecDeque::new(),
            count: 0,
            put_back: VecDeque::new(),
            only: None,
        })
    }

    /// Leaves out all lines but those with these `numbers`, which ascend.
    pub fn only(self, numbers: VecDeque<usize>) -> Self {
        Self { only: Some(numbers), ..self }
    }

    /// About the length of the lines that it gives, if that is known.
    pub fn bytes(&self) -> Option<u64> {
        let about = self.path.as_ref().filter(|_| self.only.is_none())?.metadata().ok()?;
        about.is_file().then_some(about.len())
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Waits for one line, and adds those that have arrived with it. Only the last block is empty.
    pub fn next_block(&mut self) -> Result<Vec<Line>, Error> {
        if !self.put_back.is_empty() {
            return Ok(self.put_back.drain(..self.put_back.len().min(BLOCK_LINES)).collect());
        }
        let (mut block, mut bytes) = (Vec::new(), 0);
        while block.len() < BLOCK_LINES && bytes < BLOCK_BYTES {
            let Some((rest, lengths)) = self.unread.front_mut() else {
                if block.is_empty() && self.read()? {
                    continue;
                }
                break;
            };
            let Some(length) = lengths.pop_front() else {
                self.unread.pop_front();
                continue;
            };
            let text = rest.split_to(length as usize);
            self.count += 1;
            let is_wanted =
                self.only.as_mut().is_none_or(|only| only.pop_front_if(|next| *next == self.count).is_some());
            if is_wanted && (!text.trim_ascii().is_empty() || text.len() > MAX_LINE_BYTES) {
                bytes += text.len();
                block.push(Line { number: self.count, text });
            }
        }
        Ok(block)
    }

    /// Waits for more text, and says whether any came.
    fn read(&mut self) -> Result<bool, Error> {
        let workers = self.runtime.workers();
        let texts = self.blocks.next(workers).map_err(|cause| unreadable(self.path.as_deref(), cause))?;
        self.unread.extend(workers.map_owned(texts, 1, |_, text| {
            let lengths = line_lengths(&text);
            (text, lengths)
        }));
        Ok(!self.unread.is_empty())
    }

    /// Makes `lines` the next to be read.
    pub fn put_back(&mut self, lines: Vec<Line>) {
        self.put_back = lines.into();
    }
}

fn line_lengths(text: &[u8]) -> VecDeque<u32> {
    let ends = memchr::memchr_iter(b'\n', text)
        .map(|at| at + 1)
        .chain((!text.ends_with(b"\n")).then_some(text.len()));
    let mut start = 0;
    ends.map(|end| (end - std::mem::replace(&mut start, end)) as u32).collect()
}
