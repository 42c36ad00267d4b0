//! Hash chains of SHA-256, whose values stay in the lanes of vectors from one step to the next.

use std::cmp::Reverse;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::simd::{CONSTANTS, count_in_vectors, one_by_one};
use super::{INITIAL_STATE, Midstate};
use crate::primitive::sha2_simd::{Messages, compress, pad};
use crate::primitive::write_parts;
use crate::simd::{Simd, load, store, to_columns, to_rows, unrolled, with_vectors};

/// The lanes of the widest vector.
const AT_ONCE: usize = 16;

/// Some chains that are walked together, the longest first.
struct Group<'a> {
    start: &'a [u32; 8],
    /// The padded message of each one's next step.
    blocks: [[u8; 64]; AT_ONCE],
    /// How many steps each has.
    lengths: [u32; AT_ONCE],
}

/// Takes `values[i]` through the steps `steps(i)` of chain `i`. A step hashes one block after any `midstate`: the chain's
/// `head`, the step's number in one byte, and the value. So do LM-OTS and the WOTS+ of SLH-DSA.
#[inline(always)]
pub fn walk_chains<const HEAD: usize, const N: usize>(
    simd: Simd,
    midstate: Option<&Midstate>,
    values: &mut [[u8; N]],
    steps: impl Fn(usize) -> Range<u32>,
    head: impl Fn(usize) -> [u8; HEAD],
) {
    let (start, earlier) = midstate.map_or((&INITIAL_STATE, 0), |midstate| (&midstate.0, 64));
    let mut group = Group { start, blocks: [[0; 64]; AT_ONCE], lengths: [0; AT_ONCE] };
    group.blocks.iter_mut().for_each(|block| pad(block, HEAD + 1 + N, earlier));

    // Chains of about one length leave few lanes idle. Their lengths are public.
    let mut order = Vec::from_iter((0..values.len()).map(|chain| (chain, steps(chain))));
    order.retain(|(_, steps)| !steps.is_empty());
    order.sort_unstable_by_key(|(_, steps)| Reverse(steps.len()));
    for chains in order.chunks(AT_ONCE) {
        group.lengths.fill(0);
        for (lane, (chain, steps)) in chains.iter().enumerate() {
            write_parts(&mut group.blocks[lane], &[&head(*chain), &[steps.start as u8], &values[*chain]]);
            group.lengths[lane] = steps.len() as u32;
        }
        group.walk::<HEAD, N>(simd, chains.len());
        for ((chain, _), block) in chains.iter().zip(&group.blocks) {
            values[*chain].copy_from_slice(&block[HEAD + 1..][..N]);
        }
    }
}

impl Group<'_> {
    /// Walks the first `count` to their ends.
    fn walk<const HEAD: usize, const N: usize>(&mut self, simd: Simd, count: usize) {
        let in_vectors = count_in_vectors(simd, count);
        if let Some(vectors) = simd.vectors.filter(|_| in_vectors > 0) {
            with_vectors!(vectors, token => self.walk_in_lanes::<_, HEAD, N>(token, in_vectors));
        }

        let (blocks, lengths) = (&mut self.blocks[in_vectors..count], &self.lengths[in_vectors..count]);
        let mut digests = [[0; 32]; AT_ONCE];
        for step in 0..lengths.first().copied().unwrap_or(0) {
            let walking = lengths.partition_point(|&length| step < length);
            let bytes = blocks[..walking].as_flattened();
            let messages = Messages { start: self.start, bytes, bytes_each: 64, common_end: None };
            one_by_one(simd, messages, &mut digests[..walking]);
            for (block, digest) in blocks.iter_mut().zip(&digests[..walking]) {
                block[HEAD] += 1;
                block[HEAD + 1..][..N].copy_from_slice(&digest[..N]);
            }
        }
    }

    #[inline(always)]
    fn walk_in_lanes<S: fearless_simd::Simd, const HEAD: usize, const N: usize>(
        &mut self,
        token: S,
        count: usize,
    ) {
        // The value starts inside the word that holds the step's number, with so many of its bits there.
        const { assert!(!(HEAD + 1).is_multiple_of(4) && N.is_multiple_of(4)) };
        let (first, bits) = (HEAD / 4, 8 * (3 - HEAD as u32 % 4));

        for lane in (0..count).step_by(S::u32s::LEN) {
            let bytes = self.blocks[lane..][..S::u32s::LEN].as_flattened_mut();
            let lengths = S::u32s::from_slice(token, &self.lengths[lane..][..S::u32s::LEN]);
            let (mut rows, mut start) = ([lengths; 16], [lengths; 8]);
            unrolled!(i in [0 1 2 3 4 5 6 7] { start[i] = S::u32s::splat(token, self.start[i]); });
            unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                rows[i] = load::<S, S::u32s>(token, &bytes[4 * S::u32s::LEN * i..]).swap_bytes();
            });

            let mut words = to_columns(rows);
            for step in 0..self.lengths[lane] {
                let mut digest = start;
                compress(&CONSTANTS, &mut digest, words);
                let is_walking = S::u32s::splat(token, step).simd_lt(lengths);
                // Each word of the next message is the end of one of these, and the start of the next.
                let mut before = (words[first] >> bits) + 1;
                unrolled!(i in [0 1 2 3 4 5 6 7 8] {
                    if i <= N / 4 {
                        let after = if i < N / 4 { digest[i % 8] } else { S::u32s::splat(token, 1 << 31) };
                        words[first + i] = is_walking.select(before << bits | after >> (32 - bits), words[first + i]);
                        before = after;
                    }
                });
            }
            unrolled!(i in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] { words[i] = words[i].swap_bytes(); });
            store(&to_rows(words), bytes);
        }
    }
}
