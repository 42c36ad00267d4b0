//! A suite whose chains advance in [SIMD lanes](crate::simd). They are nine tenths of a signature's hashes.

use std::ops::Range;

use super::{Sha2, Shake, Suite};
use crate::primitive::Digest;
use crate::primitive::keccak::{Shake256Simd, ShakeInput};
use crate::primitive::sha256::{Midstate, Sha256Simd};
use crate::simd::{Chains, walk_chains};
use crate::slh_dsa::HashFamily;
use crate::slh_dsa::address::{Address, KeyAddress};
use crate::slh_dsa::params::MAX_LEN;

pub struct WithSimd<S, L>(pub S, pub L);

/// A suite whose F hashes one block, in which the value follows the address.
pub trait OneBlock<const N: usize>: Suite<N> {
    type Simd: Copy + Sync;
    type Block: Copy + AsMut<[u8]>;
    const VALUE_AT: usize;

    fn block(&self, address: Address, value: &[u8; N]) -> Self::Block;

    fn hash_each(&self, simd: Self::Simd, blocks: &[Self::Block], digests: &mut [Digest]);

    fn prf_is_f(&self) -> bool;
}

impl<const N: usize> OneBlock<N> for Sha2 {
    type Simd = Sha256Simd;
    type Block = [u8; 64];
    const VALUE_AT: usize = 22;

    #[inline(always)]
    fn block(&self, address: Address, value: &[u8; N]) -> [u8; 64] {
        Midstate::last_block(&[&address.compressed(), value])
    }

    fn hash_each(&self, simd: Sha256Simd, blocks: &[[u8; 64]], digests: &mut [Digest]) {
        simd.finish_each(&self.narrow.0, blocks, digests);
    }

    fn prf_is_f(&self) -> bool {
        self.family == HashFamily::Sha2
    }
}

impl<const N: usize> OneBlock<N> for Shake<N> {
    type Simd = Shake256Simd;
    type Block = ShakeInput;
    const VALUE_AT: usize = N + 32;

    #[inline(always)]
    fn block(&self, address: Address, value: &[u8; N]) -> ShakeInput {
        let mut input = [0; _];
        input[..N].copy_from_slice(&self.0);
        input[N..][..32].copy_from_slice(&address.to_bytes());
        input[Self::VALUE_AT..][..N].copy_from_slice(value);
        input
    }

    fn hash_each(&self, simd: Shake256Simd, inputs: &[ShakeInput], digests: &mut [Digest]) {
        simd.hash_each((Self::VALUE_AT + N) / 8, inputs, digests);
    }

    fn prf_is_f(&self) -> bool {
        true
    }
}

impl<S: OneBlock<N>, const N: usize> Suite<N> for WithSimd<S, S::Simd> {
    fn prf(&self, address: Address, secret_seed: &[u8; N]) -> [u8; N] {
        self.0.prf(address, secret_seed)
    }

    fn f(&self, address: Address, value: &[u8; N]) -> [u8; N] {
        self.0.f(address, value)
    }

    fn h(&self, address: Address, children: &[[u8; N]; 2]) -> [u8; N] {
        self.0.h(address, children)
    }

    fn t(&self, address: Address, nodes: &[[u8; N]]) -> [u8; N] {
        self.0.t(address, nodes)
    }

    fn start_chains(&self, key: KeyAddress, secret_seed: &[u8; N], values: &mut [[u8; N]]) {
        let Self(suite, simd) = self;
        if !suite.prf_is_f() {
            return suite.start_chains(key, secret_seed, values);
        }
        const AT_ONCE: usize = 8;
        for (values, first) in values.chunks_mut(AT_ONCE).zip((0..).step_by(AT_ONCE)) {
            let blocks: [_; AT_ONCE] =
                std::array::from_fn(|i| suite.block(key.wots_prf(first + i), secret_seed));
            let mut digests = [[0; 32]; AT_ONCE];
            suite.hash_each(*simd, &blocks[..values.len()], &mut digests);
            values.iter_mut().zip(&digests).for_each(|(value, digest)| value.copy_from_slice(&digest[..N]));
        }
    }

    fn walk_chains(&self, key: KeyAddress, values: &mut [[u8; N]], steps: impl Fn(usize) -> Range<u32>) {
        walk_chains::<_, MAX_LEN>(&KeyChains { suite: &self.0, simd: self.1, key }, values, steps);
    }
}

struct KeyChains<'a, S: OneBlock<N>, const N: usize> {
    suite: &'a S,
    simd: S::Simd,
    key: KeyAddress,
}

impl<S: OneBlock<N>, const N: usize> Chains for KeyChains<'_, S, N> {
    type Node = [u8; N];
    type Block = S::Block;
    const VALUE: Range<usize> = S::VALUE_AT..S::VALUE_AT + N;

    fn block(&self, chain: usize, step: u32, value: &[u8; N]) -> S::Block {
        self.suite.block(self.key.wots_hash(chain, step), value)
    }

    fn hash_each(&self, blocks: &[S::Block], digests: &mut [Digest]) {
        self.suite.hash_each(self.simd, blocks, digests);
    }

    fn node(bytes: &[u8]) -> [u8; N] {
        std::array::from_fn(|i| bytes[i])
    }
}
