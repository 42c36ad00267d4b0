//! Leaves that are lines of text, parsed on all threads.

use std::io::Read;

use hashgrove_core::job::Executor;
use hashgrove_runtime::input::{Input, LineBlocks, Pace};

use super::block::Block;
use super::gather::Gatherer;
use super::parser::{MAX_LEAF_BYTES, Parser};
use super::read_error::ReadError;

/// Each thread parses a block as if nothing before it mattered. Where that was not so, or it finds a mistake, the block is
/// parsed again in its turn, so that the result and any error are those of reading line by line.
pub fn read(input: Input<impl Read>, mut parser: Parser, gatherer: &mut Gatherer) -> Result<(), ReadError> {
    let (workers, mut lines) =
        (gatherer.runtime.workers(), LineBlocks::new(input, Pace::InBulk, MAX_LEAF_BYTES));
    while !lines.has_ended() {
        let texts = lines.next(workers)?;
        let empty = Vec::from_iter(texts.iter().map(|_| gatherer.new_block()));
        let parsed = workers.map_owned(empty, 1, |at, mut block| {
            let mut own = parser.for_later_lines();
            (own.parse(&texts[at], &mut block).ok().map(|()| own), block)
        });
        let mut blocks = Vec::with_capacity(texts.len());
        for (text, (own, mut block)) in texts.iter().zip(parsed) {
            if !own.is_some_and(|own| parser.join(&own)) {
                block.clear();
                parser.parse(text, &mut block)?;
            }
            blocks.push(block);
        }

        let count = blocks.iter().map(Block::count).sum::<usize>();
        if let Some(all_text) = lines.bytes().filter(|_| count > 0) {
            let (text, bytes) = texts
                .iter()
                .zip(&blocks)
                .fold((0, 0), |sums, own| (sums.0 + own.0.len(), sums.1 + own.1.bytes.len()));
            gatherer.expect((all_text as f64 / text as f64 * count as f64) as u64, bytes / count);
        }
        drop(texts);
        gatherer.take_blocks(blocks, lines.has_ended())?;
    }
    parser.finish()
}
