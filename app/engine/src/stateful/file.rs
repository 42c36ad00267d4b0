//! The start of a key file, which never changes. `docs/stateful.md` gives the whole format.

use hashgrove_core::stateful::{Node, PrivateKey, PublicKey, Scheme};
use hashgrove_io::input_error;
use hashgrove_io::key_format::{STATEFUL_KEY_MAGIC, is_stateful_key};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::Error;

/// The version of a key that has all its indices. The header's checksum is always computed with this one.
const VERSION: u32 = 1;
/// The version of a key that has been split, which a reader of version 1 must not take for an unsplit one.
pub const SPLIT_VERSION: u8 = 2;
/// The one byte in which the two versions' headers differ.
pub const VERSION_AT: usize = STATEFUL_KEY_MAGIC.len() + 3;
/// A file has a header's block and a state's block, and then another state.
pub const MIN_KEY_FILE_BYTES: u64 = 8192;
const NAME_BYTES: usize = 100;

pub type Checksum = [u8; 32];

pub struct Header {
    pub key: PrivateKey,
    pub public: PublicKey,
    /// Each copy of the state is bound to it, so that another key's cannot pass for one.
    pub checksum: Checksum,
}

pub fn corrupt(cause: &str) -> Error {
    input_error(format!(
        "the key is corrupt: {cause}. Restore a backup only on the machine whose ledger has every index that the key used; otherwise make a new key"
    ))
}

impl Header {
    pub fn new(key: PrivateKey, root: Node) -> Self {
        let mut header = Self { public: key.public_key(root), key, checksum: Checksum::default() };
        header.checksum = Sha256::digest(header.fields()).into();
        header
    }

    fn fields(&self) -> Zeroizing<Vec<u8>> {
        let name = format!("{:\0<NAME_BYTES$}", self.key.scheme);
        [&STATEFUL_KEY_MAGIC[..], &VERSION.to_be_bytes(), name.as_bytes(), self.key.seed(), &self.public.root]
            .concat()
            .into()
    }

    pub fn encode(&self) -> Zeroizing<Vec<u8>> {
        [&self.fields()[..], &self.checksum].concat().into()
    }

    /// Reads the header at the start of `contents`.
    pub fn decode(contents: &[u8]) -> Result<Self, Error> {
        if !is_stateful_key(contents) {
            return Err(input_error("this is not the private key file of a stateful scheme"));
        }
        let rest = contents
            .strip_prefix(STATEFUL_KEY_MAGIC)
            .ok_or_else(|| corrupt("it was copied as text, or cut short"))?;
        if let Some(version @ 3..) = rest.first_chunk().copied().map(u32::from_be_bytes) {
            return Err(input_error(format!(
                "the key file is of version {version}, and this hashgrove reads versions 1 and 2"
            )));
        }
        let read = || {
            let (name, rest) = rest.get(size_of_val(&VERSION)..)?.split_at_checked(NAME_BYTES)?;
            let scheme = Scheme::named(str::from_utf8(name).ok()?.trim_end_matches('\0'))?;
            let (seed, rest) = rest.split_at_checked(scheme.seed_bytes())?;
            Some(Self::new(PrivateKey::new(scheme, seed)?, Node::new(rest.get(..scheme.set(0).n)?)))
        };
        let whole = read().filter(|header| {
            let mut expected = header.encode();
            if contents[VERSION_AT] == SPLIT_VERSION {
                expected[VERSION_AT] = SPLIT_VERSION;
            }
            // Not stopping at the first difference keeps the time independent of the seed.
            contents.len() >= expected.len()
                && expected.iter().zip(contents).fold(0, |all, (a, b)| all | (a ^ b)) == 0
        });
        whole.ok_or_else(|| corrupt("its scheme, seed and root do not match their checksum"))
    }
}
