//! New results for the jobs that failed, and putting them in the places of the old.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, Write};
use std::ops::Range;

use hashgrove_io::files::{self, FileSet, Output, Unwritten};

use crate::results_file::ResultsFile;
use crate::wiped::WipedReader;

const BUFFER_BYTES: usize = 1 << 20;

/// A file of results that is to get some new ones. It changes only at the end, and then all at once.
pub struct Revision {
    output: Output,
    /// Where the old results of the jobs that run again are.
    places: Vec<Range<u64>>,
    /// The old file's length without any torn last line.
    intact_bytes: u64,
}

impl Revision {
    /// Also gives the file that is to get the new results, in their order. It has no name.
    pub fn begin(
        results: &ResultsFile,
        places: Vec<Range<u64>>,
        intact_bytes: u64,
        inputs: &FileSet,
    ) -> Result<(Self, File), Unwritten> {
        let output = Output::revised(&results.path, inputs)?.private();
        output.check_room(intact_bytes.into())?;
        let folder = std::path::absolute(&results.path)?.with_file_name("");
        Ok((Self { output, places, intact_bytes }, tempfile::tempfile_in(folder)?))
    }

    /// Puts in the results that `new` has, which after a stop are only the first few.
    pub fn finish(self, mut new: File) -> Result<(), Unwritten> {
        new.rewind()?;
        let mut new = WipedReader::new(new, BUFFER_BYTES);
        let mut old =
            WipedReader::new(files::open_regular(self.output.path())?.take(self.intact_bytes), BUFFER_BYTES);
        let mut merged = self.output.open()?;
        for place in &self.places {
            if new.fill_buf()?.is_empty() {
                break;
            }
            copy_to(place.start, &mut old, &mut merged)?;
            copy_to(place.end, &mut old, &mut io::sink())?;
            copy_line(&mut new, &mut merged)?;
        }
        copy_to(self.intact_bytes, &mut old, &mut merged)?;
        Ok(merged.finish().map(drop)?)
    }
}

/// Copies until `from` is at `end`. `io::copy` would leave private keys in a buffer of its own.
fn copy_to(end: u64, from: &mut WipedReader<impl Read>, to: &mut impl Write) -> io::Result<()> {
    while from.position < end {
        let left = (end - from.position).min(BUFFER_BYTES as u64) as usize;
        let piece = from.fill_buf()?;
        let length = match piece.len().min(left) {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => length,
        };
        to.write_all(&piece[..length])?;
        from.consume(length);
    }
    Ok(())
}

fn copy_line(from: &mut WipedReader<File>, to: &mut impl Write) -> io::Result<()> {
    loop {
        let piece = from.read_line_up_to(BUFFER_BYTES)?;
        to.write_all(&piece)?;
        if piece.is_empty() || piece.ends_with(b"\n") {
            return Ok(());
        }
    }
}
