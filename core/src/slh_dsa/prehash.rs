//! What the external interface puts before a message (FIPS 205 section 10), and its pre-hash functions.

use sha2::digest::DynDigest;
use shake::{ExtendableOutput, Shake128, Shake256, Update};

/// The longest context string.
pub const MAX_CONTEXT_BYTES: usize = 255;

/// A hash function that HashSLH-DSA may apply to a message first.
#[derive(Debug)]
pub struct Prehash {
    /// The function's name, as NIST's ACVP spells it.
    pub name: &'static str,
    /// The last arc of its object identifier, under 2.16.840.1.101.3.4.2.
    arc: u8,
    start: fn() -> Prehasher,
}

/// Each exists once, in [`PREHASHES`].
impl PartialEq for Prehash {
    fn eq(&self, other: &Self) -> bool {
        self.arc == other.arc
    }
}

/// Every pre-hash function.
pub static PREHASHES: [Prehash; 12] = [
    Prehash { name: "SHA2-224", arc: 4, start: fixed::<sha2::Sha224> },
    Prehash { name: "SHA2-256", arc: 1, start: fixed::<sha2::Sha256> },
    Prehash { name: "SHA2-384", arc: 2, start: fixed::<sha2::Sha384> },
    Prehash { name: "SHA2-512", arc: 3, start: fixed::<sha2::Sha512> },
    Prehash { name: "SHA2-512/224", arc: 5, start: fixed::<sha2::Sha512_224> },
    Prehash { name: "SHA2-512/256", arc: 6, start: fixed::<sha2::Sha512_256> },
    Prehash { name: "SHA3-224", arc: 7, start: fixed::<sha3::Sha3_224> },
    Prehash { name: "SHA3-256", arc: 8, start: fixed::<sha3::Sha3_256> },
    Prehash { name: "SHA3-384", arc: 9, start: fixed::<sha3::Sha3_384> },
    Prehash { name: "SHA3-512", arc: 10, start: fixed::<sha3::Sha3_512> },
    Prehash { name: "SHAKE-128", arc: 11, start: || Prehasher::Shake128(Shake128::default()) },
    Prehash { name: "SHAKE-256", arc: 12, start: || Prehasher::Shake256(Shake256::default()) },
];

fn fixed<Hash: DynDigest + Default + 'static>() -> Prehasher {
    Prehasher::Fixed(Box::new(Hash::default()))
}

impl Prehash {
    /// Starts on a message.
    pub fn start(&self) -> Prehasher {
        (self.start)()
    }

    /// The length of its digests.
    pub fn digest_bytes(&self) -> usize {
        self.start().finish().len()
    }
}

/// A pre-hash in progress.
pub enum Prehasher {
    /// A hash with a length of its own.
    Fixed(Box<dyn DynDigest>),
    /// SHAKE128, to 256 bits.
    Shake128(Shake128),
    /// SHAKE256, to 512 bits.
    Shake256(Shake256),
}

impl Prehasher {
    /// Takes the next piece of the message.
    pub fn update(&mut self, piece: &[u8]) {
        match self {
            Self::Fixed(hash) => hash.update(piece),
            Self::Shake128(sponge) => sponge.update(piece),
            Self::Shake256(sponge) => sponge.update(piece),
        }
    }

    /// PH_M, which is signed in the message's place.
    pub fn finish(self) -> Vec<u8> {
        fn squeeze(sponge: impl ExtendableOutput, length: usize) -> Vec<u8> {
            let mut digest = vec![0; length];
            sponge.finalize_xof_into(&mut digest);
            digest
        }
        match self {
            Self::Fixed(mut hash) => {
                let mut digest = vec![0; hash.output_size()];
                hash.finalize_into_reset(&mut digest).expect("the buffer has the hash's size");
                digest
            }
            Self::Shake128(sponge) => squeeze(sponge, 32),
            Self::Shake256(sponge) => squeeze(sponge, 64),
        }
    }
}

/// Hands `sink` the part of M' that comes before the message (algorithm 22) or before its hash
/// (algorithm 23). `context` is at most [`MAX_CONTEXT_BYTES`] long.
pub fn write_prefix(context: &[u8], prehash: Option<&Prehash>, mut sink: impl FnMut(&[u8])) {
    sink(&[prehash.is_some().into(), u8::try_from(context.len()).expect("the context was checked")]);
    sink(context);
    if let Some(prehash) = prehash {
        sink(&[0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, prehash.arc]);
    }
}
