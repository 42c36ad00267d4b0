//! The chains of LMS and XMSS, in [SIMD lanes](crate::simd).

use std::ops::Range;

use super::xmss::{self, Place, Use, WHOLE_ADDRESS_BYTES};
use super::{Suite, lms};
use crate::primitive::keccak::{self, Sponge};
use crate::primitive::sha256::{self, Midstate};
use crate::primitive::write_parts;
use crate::shape::walk_chains_together;
use crate::simd::Simd;
use crate::stateful::{Function, Node};

/// The most chains in a one-time key: those of 32-byte values and one-bit digits.
const MAX_CHAINS: usize = 265;
/// The chains of an XMSS key with 32-byte values.
const MAX_XMSS_CHAINS: usize = 67;

/// The one-time key of a leaf, with values of `N` bytes.
struct Key<'a, const N: usize> {
    suite: &'a Suite,
    simd: Simd,
    leaf: u32,
}

/// As [`Suite::walk`], if `simd` has lanes for the set. Says whether it has.
pub fn walk(
    suite: &Suite,
    simd: Simd,
    leaf: u32,
    values: &mut [Node],
    steps: impl Fn(usize) -> Range<u32>,
) -> bool {
    match suite.set.n {
        _ if simd.bits() == 0 => return false,
        24 => Key::<24> { suite, simd, leaf }.walk(values, steps),
        32 => Key::<32> { suite, simd, leaf }.walk(values, steps),
        _ => return false,
    }
    true
}

impl<const N: usize> Key<'_, N> {
    /// Parts whose lengths are constants are written without a call of `memcpy`.
    const PREFIX_BYTES: usize = xmss::prefix_bytes_for(N);

    fn walk(&self, nodes: &mut [Node], steps: impl Fn(usize) -> Range<u32>) {
        let values = &mut [[0; N]; MAX_CHAINS][..nodes.len()];
        values.iter_mut().zip(&*nodes).for_each(|(value, node)| value.copy_from_slice(node));
        match (self.suite.set.is_lms(), self.suite.set.function) {
            (true, Function::Sha256) => {
                sha256::walk_chains(self.simd, None, values, steps, |chain| self.lms_head(chain))
            }
            (true, _) => {
                walk_chains_together::<N, MAX_CHAINS>(values, steps, |places, own| self.lms_step(places, own))
            }
            (false, _) => walk_chains_together::<N, MAX_XMSS_CHAINS>(values, steps, |places, own| {
                self.xmss_step(places, own)
            }),
        }
        nodes.iter_mut().zip(values).for_each(|(node, value)| *node = Node::new(value));
    }

    /// As [`lms::step`].
    fn lms_step(&self, places: &[(usize, u32)], values: &mut [[u8; N]]) {
        self.hash_each(None, lms::HEAD_BYTES + 1 + N, values, |i, value, message| {
            let (chain, step) = places[i];
            write_parts(message, &[&self.lms_head(chain), &[step as u8], value]);
        });
    }

    #[inline(always)]
    fn lms_head(&self, chain: usize) -> [u8; lms::HEAD_BYTES] {
        let mut head = [0; _];
        write_parts(
            &mut head,
            &[&self.suite.address, &self.leaf.to_be_bytes(), &(chain as u16).to_be_bytes()],
        );
        head
    }

    /// As [`xmss::step`].
    fn xmss_step(&self, places: &[(usize, u32)], values: &mut [[u8; N]]) {
        let Self { suite, leaf, .. } = *self;
        let [prf, chain_step] = [Use::Prf, Use::ChainStep].map(|purpose| xmss::prefix(suite.set, purpose));
        let seed = &suite.public_seed;

        let keys_and_masks = &mut [[[0; N]; 2]; MAX_XMSS_CHAINS][..values.len()];
        let address = |i: usize| {
            let (chain, step) = places[i / 2];
            xmss::address(suite, Place::Chain { leaf, chain: chain as u32, step }, i as u32 % 2)
        };
        if suite.set.function == Function::Sha256 && Self::PREFIX_BYTES + N == 64 {
            let first_block = Midstate::after_padded(&[&prf[..], seed].concat());
            self.hash_each(
                Some(&first_block),
                WHOLE_ADDRESS_BYTES,
                keys_and_masks.as_flattened_mut(),
                |i, _, message| {
                    message.copy_from_slice(&address(i));
                },
            );
        } else {
            let length = Self::PREFIX_BYTES + N + WHOLE_ADDRESS_BYTES;
            self.hash_each(None, length, keys_and_masks.as_flattened_mut(), |i, _, message| {
                write_parts(message, &[&prf[..Self::PREFIX_BYTES], &seed[..N], &address(i)]);
            });
        }
        self.hash_each(None, Self::PREFIX_BYTES + 2 * N, values, |i, value, message| {
            let [key, mask] = &keys_and_masks[i];
            write_parts(
                message,
                &[
                    &chain_step[..Self::PREFIX_BYTES],
                    key,
                    &std::array::from_fn::<_, N, _>(|at| value[at] ^ mask[at]),
                ],
            );
        });
    }

    /// The set's hash, as [`sha256::hash_each`] gives it. Only SHA-256 has a `midstate`.
    #[inline(always)]
    fn hash_each(
        &self,
        midstate: Option<&Midstate>,
        length: usize,
        values: &mut [[u8; N]],
        write: impl Fn(usize, &[u8; N], &mut [u8]),
    ) {
        let sponge = match self.suite.set.function {
            Function::Sha256 => return sha256::hash_each(self.simd, midstate, length, values, write),
            Function::Shake128 => Sponge::SHAKE128,
            Function::Shake256 => Sponge::SHAKE256,
            Function::Sha512 => unreachable!("its values are longer"),
        };
        keccak::hash_each(self.simd, sponge, length, values, write);
    }
}
