//! Memory for results that are too large and too many for an allocation each.
//!
//! Signing emits gigabytes a second. The system takes longer to supply that in small pages than the copy itself takes.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::HostBuffer;

/// A huge page on x86-64, and the most that results share.
pub(super) const SHARED_BYTES: usize = 2 << 20;
/// The allocator reuses anything smaller by itself.
const MIN_MAPPED_BYTES: usize = 128 << 10;
/// Enough for a batch that fills a large card.
const MAX_SPARE: usize = 48;

/// How many bytes of results to copy together, where so many `threads` gather a chunk of a batch.
pub fn bytes_to_share(chunk_bytes: usize, batch_bytes: usize, threads: usize) -> usize {
    // A small chunk is shared out too, since a thread takes longer to copy a mebibyte than the device to compute it.
    // But a batch that the spare buffers cannot hold needs new ones, and only the largest get huge pages.
    (chunk_bytes / threads).max(batch_bytes / MAX_SPARE).min(SHARED_BYTES)
}

/// Buffers that no result is in any more, the latest last. Mapping new ones makes all threads wait for each other.
fn spare() -> MutexGuard<'static, VecDeque<HostBuffer>> {
    static SPARE: Mutex<VecDeque<HostBuffer>> = Mutex::new(VecDeque::new());
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A buffer that goes back to the spare ones with the last of its results.
struct Shared(Option<HostBuffer>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let mut spare = spare();
        spare.extend(self.0.take());
        let oldest = if spare.len() > MAX_SPARE { spare.pop_front() } else { None };
        // Unmapping is slow, and needs no lock.
        drop(spare);
        drop(oldest);
    }
}

/// A buffer that so many `bytes` nearly fill, unless they are better left to the allocator.
fn buffer_for(bytes: usize) -> Option<HostBuffer> {
    if !(MIN_MAPPED_BYTES..=SHARED_BYTES).contains(&bytes) {
        return None;
    }
    let length = bytes.next_multiple_of(bytes.next_power_of_two() / 8);
    let mut spare = spare();
    let reused = spare.iter().rposition(|buffer| buffer.len() == length).and_then(|at| spare.remove(at));
    drop(spare);
    reused.or_else(|| HostBuffer::new(length).ok())
}

/// Copies `count` rows into memory that they then share. `edit` gets each with its number first.
pub(crate) fn copy_rows(
    rows: &[u32],
    count: usize,
    mut edit: impl FnMut(usize, &mut [u8]),
) -> impl Iterator<Item = Bytes> {
    let rows: &[u8] = bytemuck::cast_slice(rows);
    let row_bytes = rows.len() / count;
    let mut edit_all =
        |copy: &mut [u8]| (0..).zip(copy.chunks_mut(row_bytes)).for_each(|(at, row)| edit(at, row));
    let mut shared = match buffer_for(rows.len()) {
        Some(mut buffer) => {
            buffer[..rows.len()].copy_from_slice(rows);
            edit_all(&mut buffer[..rows.len()]);
            Bytes::from_owner(Shared(Some(buffer)))
        }
        None => {
            let mut copy = rows.to_vec();
            edit_all(&mut copy);
            copy.into()
        }
    };
    (0..count).map(move |_| shared.split_to(row_bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_chunk_of_a_large_batch_still_gets_huge_pages() {
        const MIB: usize = 1 << 20;
        assert_eq!(
            [8, 72, 1024].map(|batch| bytes_to_share(8 * MIB, batch * MIB, 16)),
            [MIB / 2, 3 * MIB / 2, 2 * MIB]
        );
    }

    #[test]
    fn rows_come_back_edited_at_any_size() {
        const ROW_WORDS: usize = 4272;
        let most = SHARED_BYTES / 4 / ROW_WORDS;
        // The second of each pair gets the buffer of the first.
        for count in [1, 2, 15, 14, most, most - 1, most + 1] {
            let mut rows = Vec::from_iter(0..(count * ROW_WORDS) as u32);
            let copies = Vec::from_iter(copy_rows(&rows, count, |at, row| row[..4].fill(at as u8)));
            (0..count).for_each(|at| rows[at * ROW_WORDS] = u32::from_ne_bytes([at as u8; 4]));
            assert!(
                copies.iter().eq(bytemuck::cast_slice::<_, u8>(&rows).chunks(4 * ROW_WORDS)),
                "{count} rows"
            );
        }
    }
}
