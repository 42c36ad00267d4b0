//! HSS: each LMS tree signs the public key of one below it (RFC 8554 section 6).

use zeroize::Zeroizing;

use super::{Claim, IDENTIFIER_BYTES, Params, PrivateKey, PublicKey};
use crate::stateful::{Reader, Refusal};

/// The most levels of trees.
pub const MOST_LEVELS: u32 = 8;

/// The standard leaves a lower tree's seed open. These follow its test cases.
const CHILD_SEED: u16 = 0xfffe;
const CHILD_IDENTIFIER: u16 = 0xffff;

impl PrivateKey {
    /// The tree that `leaf` signs. `None` if `params` has nodes of another length.
    pub fn child(&self, leaf: u32, params: Params) -> Option<Self> {
        let (identifier, seed) = (self.derive(leaf, CHILD_IDENTIFIER), self.derive(leaf, CHILD_SEED));
        Self::new(params, &Zeroizing::new([&identifier[..IDENTIFIER_BYTES], &seed].concat()))
    }
}

/// The public key of so many `levels` under `top`.
pub fn public_key(levels: u32, top: &PublicKey) -> Vec<u8> {
    [&levels.to_be_bytes()[..], &top.to_bytes()].concat()
}

/// A whole signature: from the top down, each tree's signature of the next tree's key, and then the message's.
pub fn signature(signed_keys: &[(Vec<u8>, PublicKey)], of_message: &[u8]) -> Vec<u8> {
    let upper =
        signed_keys.iter().flat_map(|(signature, key)| signature.iter().copied().chain(key.to_bytes()));
    (signed_keys.len() as u32)
        .to_be_bytes()
        .into_iter()
        .chain(upper)
        .chain(of_message.iter().copied())
        .collect()
}

/// Verifies all that lies above the bottom tree, and leaves that tree's claim about the message.
pub fn bottom_claim(public_key: &[u8], signature: &[u8]) -> Result<Claim, Refusal> {
    let (mut public_key, mut reader) = (Reader(public_key), Reader(signature));
    let levels = public_key
        .word()
        .ok()
        .filter(|levels| (1..=MOST_LEVELS).contains(levels))
        .ok_or(Refusal::PublicKey)?;
    let mut key = PublicKey::from_bytes(public_key.0)?;
    if reader.word()? != levels - 1 {
        return Err(Refusal::OtherType);
    }
    for _ in 1..levels {
        let claim = Claim::read(key, &mut reader)?;
        key = PublicKey::read(&mut reader)?;
        let digest = claim.message_hasher().chain(&key.to_bytes()).finish();
        claim.verify(&digest)?;
    }
    Claim::new(key, reader.0)
}
