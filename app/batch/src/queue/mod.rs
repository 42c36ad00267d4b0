//! Jobs on other machines, through NATS JetStream. `docs/batch.md` describes the protocol.

mod claims;
mod export;
mod import;
mod keeper;
mod link;
mod pace;
mod puller;
mod server;
mod subjects;
mod submitter;
mod wire;
mod worker;
mod worker_task;

use std::time::Duration;

pub use self::export::Chunk;
pub use self::import::WorkerKeys;
pub use self::server::{Login, Server};
pub use self::submitter::Submitter;
pub use self::worker::serve;
use crate::window::Limit;

/// A core takes a second or two over a chunk's work, and a GPU takes many chunks at once.
pub const CHUNK: Limit = Limit { jobs: 256, bytes: 4 << 20, text_bytes: usize::MAX, work: 1 << 25 };

/// How long a worker may be silent about a chunk before the server gives it to another.
const ACK_WAIT: Duration = Duration::from_secs(5);
/// Between a run's announcements, and between tries at what the server has not answered.
const HEARTBEAT: Duration = Duration::from_millis(250);
