//! Long output that all threads make.

use std::io::{self, Write};

use hashgrove::Engine;
use hashgrove_core::job::Executor;

/// The items that a thread makes at a time, and the most such shares that are in memory.
const SHARE: usize = 128;
const SHARES_AT_ONCE: usize = 64;

/// Writes the `text` of each of `count` items.
pub fn write_in_order(
    engine: &Engine,
    count: usize,
    sink: &mut impl Write,
    text: impl Fn(usize) -> String + Sync,
) -> io::Result<()> {
    for first in (0..count).step_by(SHARE * SHARES_AT_ONCE) {
        let starts = Vec::from_iter((first..count).step_by(SHARE).take(SHARES_AT_ONCE));
        let share = |_, start: usize| String::from_iter((start..count.min(start + SHARE)).map(&text));
        engine
            .runtime()
            .workers()
            .map_owned(starts, 1, share)
            .iter()
            .try_for_each(|share| sink.write_all(share.as_bytes()))?;
    }
    sink.flush()
}
