//! SHA-256 of many messages at once on one core: in vector lanes, or by the CPU's own instructions for it.

use sha2::block_api::compress256;

use super::{INITIAL_STATE, Midstate, ROUND_CONSTANTS};
use crate::primitive::Digest;
use crate::primitive::sha2_simd::{self, Constants, Messages};
use crate::simd::{Simd, with_vectors};

pub(super) const CONSTANTS: Constants<u32> = Constants {
    rounds: &ROUND_CONSTANTS,
    big_sigmas: [[2, 13, 22], [6, 11, 25]],
    small_sigmas: [[7, 18, 3], [17, 19, 10]],
};

/// The block that pads a message of 64 bytes.
const PADDING: [u8; 64] = {
    let mut block = [0; 64];
    (block[0], block[62]) = (0x80, 2);
    block
};

/// For each round of that block, the constant plus the message word.
static PADDING_INPUTS: [u32; 64] = {
    const fn sigma(x: u32, bits: [u32; 3]) -> u32 {
        x.rotate_right(bits[0]) ^ x.rotate_right(bits[1]) ^ x >> bits[2]
    }
    let (mut words, mut inputs, mut t) = ([0u32; 64], ROUND_CONSTANTS, 0);
    (words[0], words[15]) = (1 << 31, 512);
    while t < 64 {
        if t >= 16 {
            let [sigma0, sigma1] = CONSTANTS.small_sigmas;
            let sigmas = sigma(words[t - 15], sigma0).wrapping_add(sigma(words[t - 2], sigma1));
            words[t] = sigmas.wrapping_add(words[t - 16]).wrapping_add(words[t - 7]);
        }
        inputs[t] = inputs[t].wrapping_add(words[t]);
        t += 1;
    }
    inputs
};

/// Replaces each of `values` by the start of the digest of `length` bytes, which follow the block of `midstate` if there
/// is one. `write` makes those bytes, at most 183, from the value and its index.
#[inline(always)]
pub fn hash_each<const N: usize>(
    simd: Simd,
    midstate: Option<&Midstate>,
    length: usize,
    values: &mut [[u8; N]],
    write: impl Fn(usize, &[u8; N], &mut [u8]),
) {
    let (start, earlier) = midstate.map_or((&INITIAL_STATE, 0), |midstate| (&midstate.0, 64));
    sha2_simd::hash_short::<64, N>((earlier, length), values, write, |bytes, bytes_each, digests| {
        finish_each(simd, Messages { start, bytes, bytes_each, common_end: None }, digests);
    });
}

/// The digest of each of `messages`, which are 64 bytes long.
pub fn hash_each_block(simd: Simd, messages: &[[u8; 64]], digests: &mut [Digest]) {
    let (bytes, common_end) = (messages.as_flattened(), Some(&PADDING_INPUTS[..]));
    let messages = Messages { start: &INITIAL_STATE, bytes, bytes_each: 64, common_end };
    finish_each(simd, messages, digests.as_flattened_mut());
}

/// The digest of `prefix` and each of `messages`, whatever their lengths.
pub fn hash_each_after(simd: Simd, prefix: &[u8], messages: &[&[u8]], digests: &mut [Digest]) {
    const AT_ONCE: usize = 16;
    let padded = |&at: &usize| 64 * crate::primitive::sha2_blocks(prefix.len() + messages[at].len(), 64);
    let (mut order, mut bytes) = (Vec::from_iter(0..messages.len()), Vec::new());
    order.sort_unstable_by_key(padded);
    for group in order.chunk_by(|a, b| padded(a) == padded(b)).flat_map(|alike| alike.chunks(AT_ONCE)) {
        let (bytes_each, mut own) = (padded(&group[0]), [Digest::default(); AT_ONCE]);
        bytes.resize(group.len() * bytes_each, 0);
        for (&at, blocks) in group.iter().zip(bytes.chunks_exact_mut(bytes_each)) {
            let length = prefix.len() + messages[at].len();
            blocks[..prefix.len()].copy_from_slice(prefix);
            blocks[prefix.len()..length].copy_from_slice(messages[at]);
            sha2_simd::pad(blocks, length, 0);
        }
        let padded = Messages { start: &INITIAL_STATE, bytes: &bytes, bytes_each, common_end: None };
        finish_each(simd, padded, own[..group.len()].as_flattened_mut());
        group.iter().zip(own).for_each(|(&at, digest)| digests[at] = digest);
    }
}

/// The only `common_end` is that of [`PADDING`].
fn finish_each(simd: Simd, messages: Messages<u32>, digests: &mut [u8]) {
    #[inline(always)]
    fn in_lanes<S: fearless_simd::Simd>(token: S, messages: Messages<u32>, digests: &mut [u8]) {
        sha2_simd::hash_each::<S, S::u32s>(token, &CONSTANTS, messages, digests);
    }
    let in_vectors = count_in_vectors(simd, digests.len() / 32);
    let (bytes, other_bytes) = messages.bytes.split_at(in_vectors * messages.bytes_each);
    let (digests, other_digests) = digests.split_at_mut(in_vectors * 32);
    if let Some(vectors) = simd.vectors.filter(|_| in_vectors > 0) {
        with_vectors!(vectors, token => in_lanes(token, Messages { bytes, ..messages }, digests));
    }
    one_by_one(simd, Messages { bytes: other_bytes, ..messages }, other_digests.as_chunks_mut().0);
}

/// How many of `count` messages are best hashed in vectors, and not [`one_by_one`].
pub(super) fn count_in_vectors(simd: Simd, count: usize) -> usize {
    // About so many messages take as long one after another as a full vector does.
    let worth_a_vector = match (simd.has_sha256_instructions(), simd.bits()) {
        (true, 512..) => 7,
        (true, _) | (_, 0) => return 0,
        (false, _) => 2,
    };
    match count % (simd.bits() / 32) {
        rest if rest < worth_a_vector => count - rest,
        _ => count,
    }
}

#[cfg_attr(
    not(target_arch = "x86_64"),
    expect(unused_variables, reason = "sha2 finds the instructions itself")
)]
pub(super) fn one_by_one(simd: Simd, messages: Messages<u32>, digests: &mut [Digest]) {
    let (blocks, blocks_each) = (messages.bytes.as_chunks().0, messages.bytes_each / 64);
    let end: &[_] = if messages.common_end.is_some() { &[PADDING] } else { &[] };
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "the boundary with SIMD instructions")]
    if simd.has_sha256_instructions() {
        // SAFETY: it requires only the instructions that were found.
        return unsafe { super::sha_ni::finish_each(messages.start, blocks, blocks_each, end, digests) };
    }
    for (blocks, digest) in blocks.chunks(blocks_each).zip(digests) {
        let mut state = *messages.start;
        [blocks, end].into_iter().for_each(|blocks| compress256(&mut state, blocks));
        *digest = bytemuck::cast(state.map(u32::to_be_bytes));
    }
}
