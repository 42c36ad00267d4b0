//! The two functions that read a message, PRF_msg and H_msg (FIPS 205 section 11). Both take it in pieces.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest as Sha2Digest, Sha256, Sha512};
use shake::{ExtendableOutput, Shake256, Update};

use super::params::{MAX_M, MAX_N};
use super::{Digest, HashFamily, Params, PublicKey, Value};

/// PRF_msg, which gives a signature its randomiser R.
pub struct PrfMsg {
    n: usize,
    state: PrfState,
}

enum PrfState {
    Sha256(Hmac<Sha256>),
    Sha512(Hmac<Sha512>),
    Shake(Shake256),
}

impl PrfMsg {
    /// Starts on a message.
    pub fn new(params: &Params, secret_prf: &[u8], opt_rand: &[u8]) -> Self {
        const ANY_LENGTH: &str = "HMAC takes keys of any length";
        let state = if params.family == HashFamily::Shake {
            PrfState::Shake(Shake256::default().chain(secret_prf))
        } else if params.uses_sha512() {
            PrfState::Sha512(Hmac::new_from_slice(secret_prf).expect(ANY_LENGTH))
        } else {
            PrfState::Sha256(Hmac::new_from_slice(secret_prf).expect(ANY_LENGTH))
        };
        let mut prf = Self { n: params.n, state };
        prf.update(opt_rand);
        prf
    }

    /// Takes the next piece of the message.
    pub fn update(&mut self, piece: &[u8]) {
        match &mut self.state {
            PrfState::Sha256(mac) => Mac::update(mac, piece),
            PrfState::Sha512(mac) => Mac::update(mac, piece),
            PrfState::Shake(sponge) => sponge.update(piece),
        }
    }

    /// R.
    pub fn finish(self) -> Value {
        match self.state {
            PrfState::Sha256(mac) => Value::new(&mac.finalize().as_bytes()[..self.n]),
            PrfState::Sha512(mac) => Value::new(&mac.finalize().as_bytes()[..self.n]),
            PrfState::Shake(sponge) => {
                let mut bytes = [0; MAX_N];
                sponge.finalize_xof_into(&mut bytes);
                Value::new(&bytes[..self.n])
            }
        }
    }
}

/// H_msg, which gives the digest that is signed.
pub struct HMsg<'a> {
    params: &'a Params,
    randomizer: &'a [u8],
    key: &'a PublicKey,
    state: HashState,
}

enum HashState {
    Sha256(Sha256),
    Sha512(Sha512),
    Shake(Shake256),
}

impl<'a> HMsg<'a> {
    /// Starts on a message.
    pub fn new(params: &'a Params, randomizer: &'a [u8], key: &'a PublicKey) -> Self {
        let state = if params.family == HashFamily::Shake {
            HashState::Shake(Shake256::default())
        } else if params.uses_sha512() {
            HashState::Sha512(Sha512::new())
        } else {
            HashState::Sha256(Sha256::new())
        };
        let mut hash = Self { params, randomizer, key, state };
        for part in [randomizer, &key.seed, &key.root] {
            hash.update(part);
        }
        hash
    }

    /// Takes the next piece of the message.
    pub fn update(&mut self, piece: &[u8]) {
        match &mut self.state {
            HashState::Sha256(hash) => Update::update(hash, piece),
            HashState::Sha512(hash) => Update::update(hash, piece),
            HashState::Shake(sponge) => sponge.update(piece),
        }
    }

    /// The digest, split into what it selects.
    pub fn finish(self) -> Digest {
        let params = self.params;
        Digest::split(params, &self.finish_unsplit()[..params.m()])
    }

    /// The digest's `m` bytes, padded with zeros.
    pub(super) fn finish_unsplit(self) -> [u8; MAX_M] {
        let mut all = [0; MAX_M];
        let bytes = &mut all[..self.params.m()];
        // Version 3.0 expands the inner hash alone.
        let [r, seed]: [&[u8]; 2] = if self.params.family == HashFamily::Sha2 {
            [self.randomizer, &self.key.seed]
        } else {
            [&[], &[]]
        };
        match self.state {
            HashState::Sha256(hash) => mgf1::<Sha256>(&[r, seed, &hash.finalize()], bytes),
            HashState::Sha512(hash) => mgf1::<Sha512>(&[r, seed, &hash.finalize()], bytes),
            HashState::Shake(sponge) => sponge.finalize_xof_into(bytes),
        }
        all
    }
}

/// RFC 8017 appendix B.2.1.
fn mgf1<Hash: Sha2Digest + Clone>(seed: &[&[u8]], mask: &mut [u8]) {
    let seeded = seed.iter().fold(Hash::new(), |hash, part| hash.chain_update(part));
    for (counter, part) in (0u32..).zip(mask.chunks_mut(<Hash as Sha2Digest>::output_size())) {
        part.copy_from_slice(&seeded.clone().chain_update(counter.to_be_bytes()).finalize()[..part.len()]);
    }
}
