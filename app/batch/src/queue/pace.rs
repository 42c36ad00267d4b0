//! How much to put on a link whose speed is not known.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};

/// Little enough that many workers can start at once on one slow link.
const MIN_BYTES: usize = 16 << 10;
const QUICK: Duration = Duration::from_millis(500);
/// Whatever waits behind a transfer, such as a claim to a chunk, must not be late.
const SLOW: Duration = Duration::from_millis(1500);

/// A number of bytes that doubles while transfers are acknowledged quickly, and halves while they are slow.
pub struct Pace {
    bytes: AtomicUsize,
    max_bytes: usize,
}

impl Pace {
    pub fn up_to(max_bytes: usize) -> Self {
        Self { bytes: AtomicUsize::new(MIN_BYTES), max_bytes }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Learns from a transfer of `sent` bytes that `took` so long.
    pub fn observe(&self, sent: usize, took: Duration) {
        let bytes = self.bytes();
        if took > SLOW {
            self.bytes.store((bytes / 2).max(MIN_BYTES), Ordering::Relaxed);
        } else if took < QUICK {
            // A short message that went quickly says little about a long one.
            self.bytes.store(bytes.max((bytes + sent).min(self.max_bytes)), Ordering::Relaxed);
        }
    }
}

/// Shares a room whose size may change among those who wait for it, in their order.
pub struct Room(Semaphore);

impl Room {
    const SHARES: usize = 1 << 16;

    pub fn new() -> Self {
        Self(Semaphore::new(Self::SHARES))
    }

    /// Waits for `bytes` of a room that now has `size`, or for all of it.
    pub async fn take(&self, bytes: usize, size: usize) -> SemaphorePermit<'_> {
        let shares =
            (bytes as u64 * Self::SHARES as u64).div_ceil(size.max(1) as u64).min(Self::SHARES as u64);
        self.0.acquire_many(shares as u32).await.expect("it is never closed")
    }
}
