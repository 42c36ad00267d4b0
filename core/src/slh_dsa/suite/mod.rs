//! The hash functions that the trees and chains call (FIPS 205 section 4.1), for one public seed.

mod sha2;
mod shake;

pub use self::sha2::Sha2;
pub use self::shake::Shake;
use super::address::Address;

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
}

/// Calls `$function(params, suite, ...)` with the suite and node size that `$params` asks for.
macro_rules! with_suite {
    ($params:expr, $public_seed:expr, $function:ident($($argument:expr),*)) => {
        match $params.n {
            16 => with_suite!(16, $params, $public_seed, $function($($argument),*)),
            24 => with_suite!(24, $params, $public_seed, $function($($argument),*)),
            _ => with_suite!(32, $params, $public_seed, $function($($argument),*)),
        }
    };
    ($n:literal, $params:expr, $public_seed:expr, $function:ident($($argument:expr),*)) => {
        if $params.family == $crate::slh_dsa::HashFamily::Shake {
            let suite = $crate::slh_dsa::suite::Shake($public_seed.node());
            $function::<$n>($params, &suite, $($argument),*)
        } else {
            let suite = $crate::slh_dsa::suite::Sha2::new($params, $public_seed);
            $function::<$n>($params, &suite, $($argument),*)
        }
    };
}
pub(super) use with_suite;
