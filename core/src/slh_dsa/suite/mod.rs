//! The hash functions that the trees and chains call (FIPS 205 section 4.1), for one public seed.

mod sha2;
mod shake;
mod simd;

use std::ops::Range;

pub use self::sha2::Sha2;
pub use self::shake::Shake;
pub use self::simd::WithSimd;
use super::address::Address;
use crate::shape;

/// PRF, F, H and T on nodes of `N` bytes. PK.seed is part of the suite.
pub trait Suite<const N: usize>: Sync {
    /// PRF: a secret value.
    fn prf(&self, address: Address, secret_seed: &[u8; N]) -> [u8; N];

    /// F: a chain step, or a FORS leaf.
    fn f(&self, address: Address, value: &[u8; N]) -> [u8; N];

    /// H: a tree node.
    fn h(&self, address: Address, children: &[[u8; N]; 2]) -> [u8; N];

    /// T: a WOTS+ or FORS public key, from the ends of its chains or the roots of its trees.
    fn t(&self, address: Address, nodes: &[[u8; N]]) -> [u8; N];

    /// Sets each of `values` to PRF of its `address`.
    fn prf_each(&self, secret_seed: &[u8; N], values: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        for (i, value) in values.iter_mut().enumerate() {
            *value = self.prf(address(i), secret_seed);
        }
    }

    /// Replaces each of `values` by F of it.
    fn f_each(&self, values: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        for (i, value) in values.iter_mut().enumerate() {
            *value = self.f(address(i), value);
        }
    }

    /// Sets each of `parents` to H of its `children`.
    fn h_each(&self, children: &[[[u8; N]; 2]], parents: &mut [[u8; N]], address: impl Fn(usize) -> Address) {
        for (i, parent) in parents.iter_mut().enumerate() {
            *parent = self.h(address(i), &children[i]);
        }
    }

    /// Algorithm 5, on each of `values`. `address` is that of a value's chain at a step.
    fn walk_chains(
        &self,
        values: &mut [[u8; N]],
        steps: impl Fn(usize) -> Range<u32>,
        address: impl Fn(usize, u32) -> Address,
    ) {
        shape::walk_chains(values, steps, |i, step, value| self.f(address(i, step), value));
    }
}

/// Calls `$function(params, suite, ...)` with the suite and node size that `$params` asks for, using any of `$simd`.
macro_rules! with_suite {
    ($params:expr, $simd:expr, $public_seed:expr, $function:ident($($argument:expr),*)) => {
        match $params.n {
            16 => with_suite!(16, $params, $simd, $public_seed, $function($($argument),*)),
            24 => with_suite!(24, $params, $simd, $public_seed, $function($($argument),*)),
            _ => with_suite!(32, $params, $simd, $public_seed, $function($($argument),*)),
        }
    };
    ($n:literal, $params:expr, $simd:expr, $public_seed:expr, $function:ident($($argument:expr),*)) => {{
        use $crate::slh_dsa::suite::{WithSimd, Sha2, Shake};
        let (shake, sha2) = (|| Shake($public_seed.node()), || Sha2::new($params, $public_seed));
        match ($params.family == $crate::slh_dsa::HashFamily::Shake, $simd.bits()) {
            (true, 0) => $function::<$n>($params, &shake(), $($argument),*),
            (true, _) => $function::<$n>($params, &WithSimd(shake(), $simd), $($argument),*),
            (false, 0) => $function::<$n>($params, &sha2(), $($argument),*),
            (false, _) => $function::<$n>($params, &WithSimd(sha2(), $simd), $($argument),*),
        }
    }};
}
pub(super) use with_suite;
