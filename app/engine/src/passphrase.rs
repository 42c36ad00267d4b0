//! Private keys under a passphrase: encrypted PKCS#8 (RFC 5958 section 3, RFC 8018).

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hashgrove_io::{fill_randomly, input_error};
use pkcs8::EncryptedPrivateKeyInfoRef;
use pkcs8::der::asn1::OctetStringRef;
use pkcs8::der::{Decode, Encode};
use pkcs8::pkcs5::pbes2::{Kdf, Parameters};
use zeroize::Zeroizing;

use crate::Error;

/// OWASP's figure for PBKDF2 over SHA-256. OpenSSL's own default is 2,048.
const ITERATIONS: u32 = 600_000;
/// What a key file may demand, so that a strange one is refused at once. Each takes a few seconds.
const MAX_ITERATIONS: u32 = 20_000_000;
const MAX_SCRYPT_BYTES: u128 = 1 << 30;
/// OpenSSL reads no more of a passphrase.
const MAX_BYTES: usize = 1023;
const AES_BLOCK_BYTES: usize = 16;

type Secret = Zeroizing<Vec<u8>>;
type Ask = dyn Fn(&str) -> Result<Secret, Error> + Send + Sync;

/// The passphrase of encrypted key files. It is wiped with its last clone.
///
/// Deriving a key from it is slow on purpose, so it remembers what each file decrypted to.
///
/// ```
/// use hashgrove::{Engine, Passphrase, SigningKey};
///
/// let folder = tempfile::tempdir()?;
/// let (path, passphrase) = (folder.path().join("release.key"), Passphrase::new("correct horse"));
/// let key = Engine::new()?.generate_key("slh-dsa-sha2-128f".parse()?)?;
/// key.save_encrypted(&path, &passphrase)?;
///
/// assert!(SigningKey::read(&path, None).is_err());
/// assert_eq!(SigningKey::read_encrypted(&path, &passphrase)?.verifying_key(), key.verifying_key());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Passphrase(Arc<Shared>);

struct Shared {
    source: Source,
    decrypted: Mutex<HashMap<Vec<u8>, Result<Secret, Error>>>,
}

enum Source {
    Given(Secret),
    Asked(Box<Ask>),
}

impl Passphrase {
    /// The passphrase with these bytes. Text is taken as UTF-8, as OpenSSL takes it.
    pub fn new(passphrase: impl AsRef<[u8]>) -> Self {
        Self::from(Source::Given(Zeroizing::new(passphrase.as_ref().into())))
    }

    /// Calls `ask` with the name of each encrypted key that is read, once for each. It encrypts no new key.
    pub fn asking(ask: impl Fn(&str) -> Result<Zeroizing<Vec<u8>>, Error> + Send + Sync + 'static) -> Self {
        Self::from(Source::Asked(Box::new(ask)))
    }

    fn from(source: Source) -> Self {
        Self(Arc::new(Shared { source, decrypted: Mutex::default() }))
    }

    /// Whether its bytes were given, so that new keys can be put under it.
    pub fn is_given(&self) -> bool {
        matches!(self.0.source, Source::Given(_))
    }

    /// EncryptedPrivateKeyInfo for the `plain` PKCS#8, under PBKDF2 and AES-256-CBC, which any OpenSSL reads.
    pub(crate) fn encrypt(&self, plain: &[u8]) -> Result<Vec<u8>, Error> {
        let passphrase = match &self.0.source {
            Source::Given(bytes) if (1..=MAX_BYTES).contains(&bytes.len()) => bytes,
            _ => return Err(input_error("a new key needs a passphrase of 1 to 1,023 bytes")),
        };
        let (mut salt, mut iv) = ([0; 16], [0; AES_BLOCK_BYTES]);
        fill_randomly(&mut salt)?;
        fill_randomly(&mut iv)?;
        let parameters =
            Parameters::generate_pbkdf2_sha256_aes256cbc(ITERATIONS, &salt, iv).map_err(input_error)?;
        let mut buffer = Zeroizing::new(vec![0; plain.len() + AES_BLOCK_BYTES]);
        buffer[..plain.len()].copy_from_slice(plain);
        let encrypted =
            parameters.encrypt_in_place(&**passphrase, &mut buffer, plain.len()).map_err(input_error)?;
        let encrypted_data = OctetStringRef::new(encrypted).map_err(input_error)?;
        EncryptedPrivateKeyInfoRef { encryption_algorithm: parameters.into(), encrypted_data }
            .to_der()
            .map_err(input_error)
    }

    /// The PKCS#8 inside the `encrypted` key called `name`.
    pub(crate) fn decrypt(&self, encrypted: &[u8], name: &str) -> Result<Secret, Error> {
        // Held throughout, so that two threads never ask at once.
        let mut decrypted = self.0.decrypted.lock().unwrap_or_else(PoisonError::into_inner);
        decrypted.entry(encrypted.into()).or_insert_with(|| self.decrypt_anew(encrypted, name)).clone()
    }

    fn decrypt_anew(&self, encrypted: &[u8], name: &str) -> Result<Secret, Error> {
        let unknown = || {
            input_error(
                "the key is encrypted in a way that hashgrove lacks; `openssl pkcs8 -topk8 -v2 aes-256-cbc` converts it",
            )
        };
        let info = EncryptedPrivateKeyInfoRef::from_der(encrypted).map_err(|_| unknown())?;
        let parameters = info.encryption_algorithm.pbes2().ok_or_else(unknown)?;
        check_cost(&parameters.kdf)?;
        let passphrase = match &self.0.source {
            Source::Given(bytes) => bytes.clone(),
            Source::Asked(ask) => ask(name)?,
        };
        let mut plain = Zeroizing::new(info.encrypted_data.as_bytes().to_vec());
        // One wrong passphrase in 256 gives valid padding.
        let length = parameters
            .decrypt_in_place(&*passphrase, &mut plain)
            .ok()
            .filter(|plain| pkcs8::PrivateKeyInfoRef::from_der(plain).is_ok())
            .ok_or_else(|| input_error("the passphrase is wrong, or the key is corrupt"))?
            .len();
        plain.truncate(length);
        Ok(plain)
    }
}

fn check_cost(kdf: &Kdf) -> Result<(), Error> {
    let scrypt_bytes = kdf.scrypt().map_or(0, |scrypt| {
        128 * u128::from(scrypt.cost_parameter)
            * u128::from(scrypt.block_size)
            * u128::from(scrypt.parallelization)
    });
    if kdf.pbkdf2().is_some_and(|pbkdf2| pbkdf2.iteration_count > MAX_ITERATIONS)
        || scrypt_bytes > MAX_SCRYPT_BYTES
    {
        return Err(input_error(
            "the key's encryption demands over 20 million rounds of PBKDF2, or 1 GiB of scrypt",
        ));
    }
    Ok(())
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Passphrase").finish_non_exhaustive()
    }
}
