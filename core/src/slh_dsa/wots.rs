//! WOTS+, the one-time signature (FIPS 205 section 5).

use super::Params;
use super::address::KeyAddress;
use super::params::MAX_LEN;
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
    suite.walk_chains(key, values, |_| 0..params.winternitz().steps());
    suite.t(key.wots_pk(), values)
}

/// Algorithm 7: each chain is walked as far as its digit.
pub fn sign<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    message: &[u8; N],
    secret_seed: &[u8; N],
    key: KeyAddress,
    signature: &mut [[u8; N]],
) {
    let mut digits = [0; MAX_LEN];
    params.winternitz().digits(message, &mut digits);
    suite.start_chains(key, secret_seed, signature);
    suite.walk_chains(key, signature, |i| 0..digits[i]);
}

/// Algorithm 8: each chain is walked the rest of the way.
pub fn pk_from_sig<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    signature: &[[u8; N]],
    message: &[u8; N],
    key: KeyAddress,
) -> [u8; N] {
    let mut digits = [0; MAX_LEN];
    params.winternitz().digits(message, &mut digits);
    let values = &mut [[0; N]; MAX_LEN][..signature.len()];
    values.copy_from_slice(signature);
    suite.walk_chains(key, values, |i| digits[i]..params.winternitz().steps());
    suite.t(key.wots_pk(), values)
}
