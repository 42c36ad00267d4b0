//! A suite that hashes many values at once in [SIMD lanes](crate::simd).

use std::ops::Range;

use super::sha2::v3_0_secret_address;
use super::{Sha2, Shake, Suite};
use crate::primitive::keccak::{self, Sponge};
use crate::primitive::{sha256, sha512, write_parts};
use crate::shape::walk_chains_together;
use crate::simd::Simd;
use crate::slh_dsa::HashFamily;
use crate::slh_dsa::address::Address;
use crate::slh_dsa::params::MAX_LEN;

pub struct WithSimd<S>(pub S, pub Simd);

/// The SIMD forms of a suite's methods of the same names.
pub trait InLanes<const N: usize>: Suite<N> {
    fn prf_in_lanes(
        &self,
        simd: Simd,
        seed: &[u8; N],
        values: &mut [[u8; N]],
        address: impl Fn(usize) -> Address,
    ) {
        values.fill(*seed);
        self.f_in_lanes(simd, values, address);
    }

    fn f_in_lanes(&self, simd: Simd, values: &mut [[u8; N]], address: impl Fn(usize) -> Address);

    fn h_in_lanes(
        &self,
        simd: Simd,
        children: &[[[u8; N]; 2]],
        parents: &mut [[u8; N]],
        address: impl Fn(usize) -> Address,
    );

    fn walk_in_lanes(
        &self,
        simd: Simd,
        values: &mut [[u8; N]],
        steps: impl Fn(usize) -> Range<u32>,
        address: impl Fn(usize, u32) -> Address,
    );
}

impl<const N: usize> InLanes<N> for Sha2 {
    fn prf_in_lanes(
        &self,
        simd: Simd,
        seed: &[u8; N],
        values: &mut [[u8; N]],
        address: impl Fn(usize) -> Address,
    ) {
        if self.family == HashFamily::Sha2 {
            values.fill(*seed);
            return self.f_in_lanes(simd, values, address);
        }
        sha256::hash_each(simd, None, N + 22, values, |i, _, message| {
            write_parts(message, &[seed, &v3_0_secret_address(address(i))]);
        });
    }

    fn f_in_lanes(&self, simd: Simd, values: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        sha256::hash_each(simd, Some(&self.narrow), 22 + N, values, |i, value, message| {
            write_parts(message, &[&address(i).compressed(), value]);
        });
    }

    fn h_in_lanes(
        &self,
        simd: Simd,
        children: &[[[u8; N]; 2]],
        parents: &mut [[u8; N]],
        address: impl Fn(usize) -> Address,
    ) {
        let write = |i: usize, _: &_, message: &mut _| {
            write_parts(message, &[&address(i).compressed(), children[i].as_flattened()]);
        };
        match &self.wide {
            Some(wide) => sha512::hash_each(simd, Some(wide), 22 + 2 * N, parents, write),
            None => sha256::hash_each(simd, Some(&self.narrow), 22 + 2 * N, parents, write),
        }
    }

    fn walk_in_lanes(
        &self,
        simd: Simd,
        values: &mut [[u8; N]],
        steps: impl Fn(usize) -> Range<u32>,
        address: impl Fn(usize, u32) -> Address,
    ) {
        sha256::walk_chains(simd, Some(&self.narrow), values, steps, |i| {
            let [head @ .., _step] = address(i, 0).compressed();
            head
        });
    }
}

impl<const N: usize> InLanes<N> for Shake<N> {
    fn f_in_lanes(&self, simd: Simd, values: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        keccak::hash_each(simd, Sponge::SHAKE256, 32 + 2 * N, values, |i, value, message| {
            write_parts(message, &[&self.0, &address(i).to_bytes(), value]);
        });
    }

    fn h_in_lanes(
        &self,
        simd: Simd,
        children: &[[[u8; N]; 2]],
        parents: &mut [[u8; N]],
        address: impl Fn(usize) -> Address,
    ) {
        keccak::hash_each(simd, Sponge::SHAKE256, 32 + 3 * N, parents, |i, _, message| {
            write_parts(message, &[&self.0, &address(i).to_bytes(), children[i].as_flattened()]);
        });
    }

    fn walk_in_lanes(
        &self,
        simd: Simd,
        values: &mut [[u8; N]],
        steps: impl Fn(usize) -> Range<u32>,
        address: impl Fn(usize, u32) -> Address,
    ) {
        // Whole chains, which may be those of several keys, need no sorting.
        if (1..values.len()).all(|i| steps(i) == steps(0)) {
            return steps(0).for_each(|step| self.f_in_lanes(simd, values, |i| address(i, step)));
        }
        walk_chains_together::<N, MAX_LEN>(values, steps, |places, values| {
            self.f_in_lanes(simd, values, |i| address(places[i].0, places[i].1));
        });
    }
}

impl<S: InLanes<N>, const N: usize> Suite<N> for WithSimd<S> {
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

    fn prf_each(&self, secret_seed: &[u8; N], values: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        self.0.prf_in_lanes(self.1, secret_seed, values, address);
    }

    fn f_each(&self, values: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        self.0.f_in_lanes(self.1, values, address);
    }

    fn h_each(&self, children: &[[[u8; N]; 2]], parents: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        self.0.h_in_lanes(self.1, children, parents, address);
    }

    fn walk_chains(
        &self,
        values: &mut [[u8; N]],
        steps: impl Fn(usize) -> Range<u32>,
        address: impl Fn(usize, u32) -> Address,
    ) {
        self.0.walk_in_lanes(self.1, values, steps, address);
    }
}
