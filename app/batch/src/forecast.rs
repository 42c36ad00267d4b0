//! The work in a whole file of jobs, going by those that have been read.

use hashgrove_core::cost::HashCalls;
use hashgrove_core::job::Executor;
use hashgrove_core::primitive::sha256;
use hashgrove_runtime::Runtime;

pub struct Forecast {
    /// The length of the file, if it is known.
    file_bytes: Option<u64>,
    text_bytes: u64,
    /// In SHA-256 compressions.
    work: u64,
}

impl Forecast {
    pub fn new(file_bytes: Option<u64>) -> Self {
        Self { file_bytes, text_bytes: 0, work: 0 }
    }

    /// Counts one more job.
    pub fn add(&mut self, text_bytes: usize, work: u64) {
        self.text_bytes += text_bytes as u64;
        self.work = self.work.saturating_add(work);
    }

    /// Lets `runtime` start a GPU, if the whole file looks worth one.
    pub fn announce(&self, runtime: &Runtime) {
        if let Some(file_bytes) = self.file_bytes.filter(|_| self.text_bytes > 0) {
            let work = self.work as f64 * file_bytes as f64 / self.text_bytes as f64;
            runtime.expect_work(&HashCalls::of(&sha256::COMPRESSION, 1), work as usize);
        }
    }
}
