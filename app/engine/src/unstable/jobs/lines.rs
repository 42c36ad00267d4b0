//! The lines of a file of jobs or proofs, a block at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use zeroize::Zeroizing;

use crate::Error;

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
    name: PathBuf,
    reader: BufReader<Box<dyn Read + Send>>,
    count: usize,
    put_back: Vec<Line>,
}

impl Lines {
    /// Without a `path`, those of standard input.
    pub fn open(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::of(io::stdin(), "standard input".as_ref())) };
        let file = File::open(path).and_then(|file| match file.metadata()?.is_dir() {
            true => Err(io::ErrorKind::IsADirectory.into()),
            false => Ok(file),
        });
        Ok(Self::of(file.map_err(|cause| Error::reading(path, cause))?, path))
    }

    fn of(source: impl Read + Send + 'static, name: &Path) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let reader = BufReader::with_capacity(BLOCK_BYTES, Box::new(text) as _);
        Self { name: name.into(), reader, count: 0, put_back: Vec::new() }
    }

    /// Waits for one line, and adds those that have arrived with it. Only the last block is empty.
    pub fn next_block(&mut self) -> Result<Vec<Line>, Error> {
        if !self.put_back.is_empty() {
            return Ok(std::mem::take(&mut self.put_back));
        }
        let mut block = Vec::new();
        while block.is_empty() || block.len() < BLOCK_LINES && self.reader.buffer().contains(&b'\n') {
            let text = read_line(&mut self.reader).map_err(|cause| Error::reading(&self.name, cause))?;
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

    /// Makes `lines` the next block.
    pub fn put_back(&mut self, lines: Vec<Line>) {
        self.put_back = lines;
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
