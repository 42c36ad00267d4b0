//! The names that a run has on the server. None holds any text of a user's.

use hashgrove::Error;
use hashgrove_io::fill_randomly;

/// Where submitters announce their runs, and workers say that they are there.
pub const RUNS: &str = "hashgrove.v1.runs";
/// Where nobody listens, so that the server itself answers at once.
pub const PING: &str = "hashgrove.v1.ping";
/// The name of the JetStream consumer that all the workers of a run share.
pub const CONSUMER: &str = "workers";
const STREAM_PREFIX: &str = "hashgrove-v1-";

/// One `batch`, from its start to its end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Run(u64);

pub fn random_id() -> Result<u64, Error> {
    let mut bytes = [0; 8];
    fill_randomly(&mut bytes).map(|()| u64::from_be_bytes(bytes))
}

impl Run {
    pub fn new() -> Result<Self, Error> {
        random_id().map(Self)
    }

    pub fn announced(payload: &[u8]) -> Option<Self> {
        u64::from_str_radix(str::from_utf8(payload).ok()?, 16).ok().map(Self)
    }

    pub fn announcement(self) -> String {
        format!("{:016x}", self.0)
    }

    pub fn of_stream(name: &str) -> Option<Self> {
        Self::announced(name.strip_prefix(STREAM_PREFIX)?.as_bytes()).filter(|run| run.stream() == name)
    }

    pub fn stream(self) -> String {
        format!("{STREAM_PREFIX}{}", self.announcement())
    }

    /// The subject on which the run's submitter listens for as long as it lives.
    pub fn alive(self) -> String {
        self.subject("alive")
    }

    /// Where a worker asks JetStream for chunks.
    pub fn next_chunks(self) -> String {
        format!("$JS.API.CONSUMER.MSG.NEXT.{}.{CONSUMER}", self.stream())
    }

    pub fn all_chunks(self) -> String {
        self.subject("chunk.*")
    }

    pub fn chunk(self, number: u64) -> String {
        self.subject(format_args!("chunk.{number}"))
    }

    pub fn chunk_number(subject: &str) -> Option<u64> {
        subject.rsplit('.').next()?.parse().ok()
    }

    /// The subject on which the submitter listens until it has the answer to chunk `number`.
    pub fn result(self, number: u64) -> String {
        self.subject(format_args!("result.{number}"))
    }

    fn subject(self, rest: impl std::fmt::Display) -> String {
        format!("hashgrove.v1.{}.{rest}", self.announcement())
    }
}
