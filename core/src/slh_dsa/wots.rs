//! WOTS+, the one-time signature (FIPS 205 section 5).

use super::Params;
use super::address::KeyAddress;
use super::digest::base_2b;
use super::params::{LEN2, LG_W, MAX_LEN, W};
use super::suite::Suite;

/// Algorithm 6: the public key, from the end of every chain.
pub fn pk_gen<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    secret_seed: &[u8; N],
    key: KeyAddress,
) -> [u8; N] {
    let values = &mut [[0; N]; MAX_LEN][..params.chains()];
    suite.start_chains(key, secret_seed, values);
    suite.walk_chains(key, values, |_| 0..W - 1);
    suite.t(key.wots_pk(), values)
}

/// Algorithm 7: each chain is walked as far as its digit.
pub fn sign<const N: usize>(
    suite: &impl Suite<N>,
    message: &[u8; N],
    secret_seed: &[u8; N],
    key: KeyAddress,
    signature: &mut [[u8; N]],
) {
    let digits = digits(message);
    suite.start_chains(key, secret_seed, signature);
    suite.walk_chains(key, signature, |i| 0..digits[i]);
}

/// Algorithm 8: each chain is walked the rest of the way.
pub fn pk_from_sig<const N: usize>(
    suite: &impl Suite<N>,
    signature: &[[u8; N]],
    message: &[u8; N],
    key: KeyAddress,
) -> [u8; N] {
    let digits = digits(message);
    let values = &mut [[0; N]; MAX_LEN][..signature.len()];
    values.copy_from_slice(signature);
    suite.walk_chains(key, values, |i| digits[i]..W - 1);
    suite.t(key.wots_pk(), values)
}

/// Algorithm 7, lines 1 to 7: the message in base w, then its checksum.
fn digits(message: &[u8]) -> [u32; MAX_LEN] {
    let len1 = 8 * message.len() / LG_W;
    let mut digits = [0; MAX_LEN];
    base_2b(message, LG_W, &mut digits[..len1]);
    let checksum: u32 = digits[..len1].iter().map(|digit| W - 1 - digit).sum();
    let left_aligned = (checksum << (16 - LEN2 * LG_W)) as u16;
    base_2b(&left_aligned.to_be_bytes(), LG_W, &mut digits[len1..len1 + LEN2]);
    digits
}
