//! WOTS+, the one-time signature (FIPS 205 section 5).

use super::Params;
use super::address::KeyAddress;
use super::params::MAX_LEN;
use super::suite::Suite;

/// The keys that are made together. The chains of one would leave a quarter of sixteen SIMD lanes idle.
pub const KEYS_AT_ONCE: usize = 4;

/// Algorithm 6, for neighbouring keys from `first` on: each one's public key, from the end of every chain.
pub fn pk_gen<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    secret_seed: &[u8; N],
    first: KeyAddress,
    public_keys: &mut [[u8; N]],
) {
    // The keys' chains take turns, so that finding a value's key and chain needs no division.
    let (count, chains) = (public_keys.len(), params.chains());
    assert!(count.is_power_of_two() && count <= KEYS_AT_ONCE);
    let key = |i: usize| first.tree.key(first.key_pair + (i & (count - 1)) as u32);
    let chain = |i: usize| i >> count.trailing_zeros();

    let values = &mut [[0; N]; KEYS_AT_ONCE * MAX_LEN][..count * chains];
    suite.prf_each(secret_seed, values, |i| key(i).wots_prf(chain(i)));
    let steps = params.winternitz().steps();
    suite.walk_chains(values, |_| 0..steps, |i, step| key(i).wots_hash(chain(i), step));
    for (i, public_key) in public_keys.iter_mut().enumerate() {
        let ends = &mut [[0; N]; MAX_LEN][..chains];
        ends.iter_mut().zip(values[i..].iter().step_by(count)).for_each(|(end, value)| *end = *value);
        *public_key = suite.t(key(i).wots_pk(), ends);
    }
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
    suite.prf_each(secret_seed, signature, |i| key.wots_prf(i));
    suite.walk_chains(signature, |i| 0..digits[i], |i, step| key.wots_hash(i, step));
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
    suite.walk_chains(values, |i| digits[i]..params.winternitz().steps(), |i, step| key.wots_hash(i, step));
    suite.t(key.wots_pk(), values)
}
