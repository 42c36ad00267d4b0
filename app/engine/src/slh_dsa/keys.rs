//! The keys of the stateless schemes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashgrove_core::slh_dsa::{PrivateKey, PublicKey, Value};
use hashgrove_io::files::KeyPairOutput;
use hashgrove_io::input_error;
use zeroize::Zeroizing;

use crate::{Error, Passphrase, Prehash, SignatureScheme, cache_file, key_encoding};

/// A private key. It is wiped when dropped, and its `Debug` form shows only the public half.
///
/// ```
/// use hashgrove::{Engine, SigningKey, VerifyingKey};
///
/// let folder = tempfile::tempdir()?;
/// let key = Engine::new()?.generate_key("slh-dsa-sha2-128f".parse()?)?;
/// key.save(folder.path().join("release.key"))?;
///
/// let public = VerifyingKey::read(folder.path().join("release.key.pub"), None)?;
/// assert_eq!(public, key.verifying_key());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SigningKey {
    scheme: SignatureScheme,
    is_for_prehash_only: bool,
    /// Boxed, since moving a key out of a vector or a map would otherwise leave its bytes there unwiped.
    pub(crate) key: Box<PrivateKey>,
    pub(super) cached: Option<Arc<Cached>>,
}

/// Where the upper nodes of a key's tall tree are.
pub(super) enum Cached {
    /// With a key that has just been made.
    Row(Vec<u8>),
    /// Beside the file that it was read from, unless they are still to be put there.
    File(PathBuf),
}

/// A public key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct VerifyingKey {
    scheme: SignatureScheme,
    is_for_prehash_only: bool,
    pub(crate) key: PublicKey,
}

impl SigningKey {
    /// Reads the standard's raw bytes: SK.seed, SK.prf, PK.seed and PK.root. A key whose parts do not belong
    /// together is refused when it signs.
    pub fn from_bytes(scheme: SignatureScheme, bytes: &[u8]) -> Result<Self, Error> {
        scheme.check_length("private key", bytes, scheme.private_key_len())?;
        let (seed, root) = bytes.split_at(scheme.seed_len());
        Ok(Self::from_parts(scheme, seed, root))
    }

    /// The standard's raw bytes.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let PrivateKey { seed, prf, public } = &*self.key;
        Zeroizing::new([&**seed, prf, &public.seed, &public.root].concat())
    }

    /// The contents of its key file: PKCS#8 as PEM (RFC 9909), or for SPHINCS+ v3.0 and the drafts the raw bytes.
    pub fn encode(&self) -> Zeroizing<Vec<u8>> {
        key_encoding::private_file(self.verifying_key().oid().as_deref(), self.to_bytes())
    }

    /// The contents of its key file under `passphrase`: encrypted PKCS#8 as PEM. A raw key has no such form.
    pub fn encode_encrypted(&self, passphrase: &Passphrase) -> Result<Vec<u8>, Error> {
        let is_raw =
            || input_error(format!("a key of {} is raw bytes, which take no passphrase", self.scheme));
        key_encoding::encrypted_file(
            &self.verifying_key().oid().ok_or_else(is_raw)?,
            &self.to_bytes(),
            passphrase,
        )
    }

    /// Writes the key to `path`, readable by its owner alone, and its public key to `path` with `.pub` added.
    /// Neither file may exist yet. A new key of a [draft](SignatureScheme::is_draft) scheme also leaves its tree, with `.cache` added.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        KeyPairOutput::new(path.as_ref())?.write(&self.encode(), &self.verifying_key().encode())?;
        if let Some(Cached::Row(row)) = self.cached.as_deref() {
            // The key is saved. The first signing tries this again, and says what is in the way.
            _ = cache_file::write(&cache_file::path_of(path.as_ref()), row);
        }
        Ok(())
    }

    /// As [`save`](Self::save), with the private key under `passphrase`.
    pub fn save_encrypted(&self, path: impl AsRef<Path>, passphrase: &Passphrase) -> Result<(), Error> {
        KeyPairOutput::new(path.as_ref())?
            .write(&self.encode_encrypted(passphrase)?, &self.verifying_key().encode())
    }

    /// The key's scheme.
    pub fn scheme(&self) -> SignatureScheme {
        self.scheme
    }

    /// See [`VerifyingKey::prehash`].
    pub fn prehash(&self) -> Option<Prehash> {
        self.verifying_key().prehash()
    }

    pub(crate) fn for_prehash_only(self) -> Self {
        Self { is_for_prehash_only: true, ..self }
    }

    /// Notes that it was read from `path`, beside which a tall tree is cached. A pipe has no such place.
    pub(crate) fn note_file(&mut self, path: &Path) {
        if self.scheme.0.params.is_tall() {
            let target = path.canonicalize().ok().filter(|target| target.is_file());
            self.cached = target.map(|target| Cached::File(cache_file::path_of(&target)).into());
        }
    }

    /// The public key that verifies this key's signatures.
    pub fn verifying_key(&self) -> VerifyingKey {
        VerifyingKey {
            scheme: self.scheme,
            is_for_prehash_only: self.is_for_prehash_only,
            key: self.key.public,
        }
    }

    /// `seed` has the scheme's length.
    pub(crate) fn from_parts(scheme: SignatureScheme, seed: &[u8], root: &[u8]) -> Self {
        #[inline(never)]
        fn boxed(n: usize, seed: &[u8], root: &[u8]) -> Box<PrivateKey> {
            let part = |index: usize| Value::new(&seed[index * n..][..n]);
            let public = PublicKey { seed: part(2), root: Value::new(root) };
            Box::new(PrivateKey { seed: part(0), prf: part(1), public })
        }
        let key = boxed(scheme.0.params.n, seed, root);
        // What is left on the stack would reach the heap in the unused bytes of some later value.
        zeroize::zeroize_stack::<2048>();
        Self { scheme, is_for_prehash_only: false, key, cached: None }
    }

    /// Compares two keys, in a time that says nothing of where their secrets differ.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other].map(|key| key.key.seed.iter().chain(key.key.prf.iter()));
        std::ptr::eq(self, other)
            || (self.scheme, &self.key.public) == (other.scheme, &other.key.public)
                && own.zip(theirs).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
    }

    pub(crate) fn corrupt() -> Error {
        input_error("the private key is corrupt, or of another scheme: its seeds do not give its public key")
    }
}

impl VerifyingKey {
    /// Reads the standard's raw bytes: PK.seed and PK.root.
    pub fn from_bytes(scheme: SignatureScheme, bytes: &[u8]) -> Result<Self, Error> {
        scheme.check_length("public key", bytes, scheme.public_key_len())?;
        let (seed, root) = bytes.split_at(bytes.len() / 2);
        Ok(Self {
            scheme,
            is_for_prehash_only: false,
            key: PublicKey { seed: Value::new(seed), root: Value::new(root) },
        })
    }

    /// The standard's raw bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&*self.key.seed, &self.key.root].concat()
    }

    /// The contents of its key file: SubjectPublicKeyInfo as PEM (RFC 9909), or for SPHINCS+ v3.0 and the drafts the raw bytes.
    pub fn encode(&self) -> Vec<u8> {
        key_encoding::public_file(self.oid().as_deref(), self.to_bytes())
    }

    /// The key's scheme.
    pub fn scheme(&self) -> SignatureScheme {
        self.scheme
    }

    /// The SHA-256 of its SubjectPublicKeyInfo as DER, or for a raw key of its raw bytes.
    pub fn fingerprint(&self) -> [u8; 32] {
        key_encoding::fingerprint(self.oid().as_deref(), self.to_bytes())
    }

    /// The pre-hash function of all its signatures, if its file names it a key for HashSLH-DSA (RFC 9909).
    pub fn prehash(&self) -> Option<Prehash> {
        let (_, prehash) = self.is_for_prehash_only.then(|| self.scheme.0.hash_identifier())??;
        Some(Prehash(prehash))
    }

    pub(crate) fn for_prehash_only(self) -> Self {
        Self { is_for_prehash_only: true, ..self }
    }

    fn oid(&self) -> Option<String> {
        match self.is_for_prehash_only {
            true => self.scheme.0.hash_identifier().map(|(oid, _)| oid),
            false => self.scheme.0.oid.map(String::from),
        }
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SigningKey").field("public", &self.verifying_key()).finish_non_exhaustive()
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "VerifyingKey({}, {})", self.scheme, hex::encode(self.to_bytes()))
    }
}
