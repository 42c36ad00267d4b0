//! What the jobs of SLH-DSA work on.

use super::message::{HMsg, PrfMsg};
use super::{Digest, Params, PrivateKey, PublicKey, Value};

/// A message that has been read, and the key to sign it with.
pub struct ToSign<'a> {
    /// The key.
    pub key: &'a PrivateKey,
    /// R, from PRF_msg.
    pub randomizer: Value,
    /// The message's digest, from H_msg.
    pub digest: Digest,
}

impl<'a> ToSign<'a> {
    /// FIPS 205 algorithm 19 as far as the digest, for an M' that is in memory.
    pub fn new(params: &Params, key: &'a PrivateKey, opt_rand: &[u8], message: &[u8]) -> Self {
        let mut prf_msg = PrfMsg::new(params, &key.prf, opt_rand);
        prf_msg.update(message);
        let randomizer = prf_msg.finish();
        let mut h_msg = HMsg::new(params, &randomizer, &key.public);
        h_msg.update(message);
        Self { key, digest: h_msg.finish(), randomizer }
    }
}

/// A message that has been read, and a signature of the right length.
pub struct ToVerify<'a> {
    /// The key.
    pub key: &'a PublicKey,
    /// The message's digest, from H_msg.
    pub digest: Digest,
    /// The whole signature.
    pub signature: &'a [u8],
}
