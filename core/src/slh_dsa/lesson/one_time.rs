//! A toy Winternitz key. Its four chains are the first four of a real WOTS+ key, and it signs a single byte.

use super::{N, PARAMS, seeds, suite};
use crate::slh_dsa::address::{KeyAddress, TreeAddress};
use crate::slh_dsa::suite::Suite;

/// Two for the message's digits, and two for the checksum's.
pub const CHAINS: usize = 4;
/// The values in a chain, and so the base of the digits.
pub const LENGTH: usize = 1 << PARAMS.lg_w;

/// A value from each chain.
pub type Signature = [[u8; N]; CHAINS];

/// Every value of every chain. The first are the private key, and the last the public one.
pub struct ToyKey(pub [[[u8; N]; LENGTH]; CHAINS]);

/// The first key of the top tree.
fn address() -> KeyAddress {
    TreeAddress { layer: PARAMS.d as u32 - 1, tree: 0 }.key(0)
}

fn walk(chain: usize, value: [u8; N], from: usize, to: usize) -> [u8; N] {
    let suite = suite();
    (from..to).fold(value, |value, step| suite.f(address().wots_hash(chain, step as u32), &value))
}

/// The steps that the message's two digits leave in their chains.
pub fn checksum(message: u8) -> usize {
    2 * (LENGTH - 1) - usize::from(message) / LENGTH - usize::from(message) % LENGTH
}

/// The message's two, and the checksum's two.
pub fn digits(message: u8) -> [usize; CHAINS] {
    let (own, sum) = (usize::from(message), checksum(message));
    [own / LENGTH, own % LENGTH, sum / LENGTH, sum % LENGTH]
}

/// The earliest value of each chain that signing all of `signed` gives away.
pub fn earliest_known(signed: &[u8]) -> [usize; CHAINS] {
    std::array::from_fn(|chain| {
        signed.iter().map(|&message| digits(message)[chain]).fold(LENGTH - 1, usize::min)
    })
}

/// Whether those are enough to sign `message`, if only the first so many `chains` are checked.
pub fn can_forge(signed: &[u8], message: u8, chains: usize) -> bool {
    digits(message)
        .into_iter()
        .zip(earliest_known(signed))
        .take(chains)
        .all(|(needed, known)| needed >= known)
}

/// A signature of `message` from these signatures of others, with no key. Hashing only goes forwards.
pub fn forge(seen: &[(u8, Signature)], message: u8) -> Option<Signature> {
    let mut forged = Signature::default();
    for (chain, needed) in digits(message).into_iter().enumerate() {
        let (other, signature) = seen.iter().find(|(other, _)| digits(*other)[chain] <= needed)?;
        forged[chain] = walk(chain, signature[chain], digits(*other)[chain], needed);
    }
    Some(forged)
}

impl Default for ToyKey {
    fn default() -> Self {
        let secret = |chain| suite().prf(address().wots_prf(chain), &seeds()[0].node());
        Self(std::array::from_fn(|chain| std::array::from_fn(|step| walk(chain, secret(chain), 0, step))))
    }
}

impl ToyKey {
    /// Signs `message`: the signature is each chain's value at its digit.
    pub fn sign(&self, message: u8) -> Signature {
        std::array::from_fn(|chain| self.0[chain][digits(message)[chain]])
    }

    /// Whether each value leads to the end of its chain in the steps that its digit leaves.
    pub fn verify(&self, message: u8, signature: &Signature) -> bool {
        (0..CHAINS).all(|chain| {
            walk(chain, signature[chain], digits(message)[chain], LENGTH - 1) == self.0[chain][LENGTH - 1]
        })
    }
}
