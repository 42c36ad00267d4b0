//! The lessons that look inside SLH-DSA. They share one key, which everybody knows.

pub mod one_time;
pub mod signature;

use super::suite::Sha2;
use super::{HashFamily, Params, Size, Value};

const N: usize = 16;
/// The parameter set: `slh-dsa-sha2-128f`.
pub const PARAMS: Params = Params::new(HashFamily::Sha2, Size::Fast128);

/// SK.seed, SK.prf and PK.seed: the bytes 0 to 47.
fn seeds() -> [Value; 3] {
    [0, 16, 32].map(|first| Value::new(&Vec::from_iter(first..first + N as u8)))
}

fn suite() -> impl super::Suite<N> {
    Sha2::new(&PARAMS, &seeds()[2])
}
