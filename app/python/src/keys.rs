//! Keys of every scheme.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashgrove::{Key, Passphrase, SchemeName, SigningKey, StatefulKey, StatefulKeyRequest};
use hashgrove_io::{About, files, input_error};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::engine::{Engine, warn};
use crate::errors::{InputError, Unforked, exception};

/// A private key. It cannot be copied or pickled, and no attribute gives its secret.
#[pyclass(frozen, module = "hashgrove")]
pub struct PrivateKey {
    secret: Secret,
    public: hashgrove::PublicKey,
    /// The name of its scheme.
    #[pyo3(get)]
    scheme: String,
}

enum Secret {
    Stateless(SigningKey),
    Stateful(Unforked<Box<Mutex<StatefulKey>>>),
}

/// A private key, as a call uses it.
#[derive(Clone, Copy)]
pub enum Signer<'a> {
    Stateless(&'a SigningKey),
    Stateful(&'a Mutex<StatefulKey>),
}

/// A public key.
#[pyclass(frozen, eq, module = "hashgrove")]
#[derive(PartialEq)]
pub struct PublicKey(pub hashgrove::PublicKey);

impl From<SigningKey> for PrivateKey {
    fn from(key: SigningKey) -> Self {
        let public = hashgrove::PublicKey::Stateless(key.verifying_key());
        Self { public, scheme: key.scheme().to_string(), secret: Secret::Stateless(key) }
    }
}

impl From<StatefulKey> for PrivateKey {
    fn from(key: StatefulKey) -> Self {
        let public = hashgrove::PublicKey::Stateful(key.verifying_key());
        Self {
            public,
            scheme: key.scheme().to_string(),
            secret: Secret::Stateful(Unforked::new(Box::new(key.into()))),
        }
    }
}

impl PrivateKey {
    pub fn signer(&self) -> PyResult<Signer<'_>> {
        Ok(match &self.secret {
            Secret::Stateless(key) => Signer::Stateless(key),
            Secret::Stateful(key) => Signer::Stateful(key.get("stateful key")?),
        })
    }
}

/// Waits for any other thread that is using `key`. That thread may need the GIL, so this one must not hold it.
pub fn lock(key: &Mutex<StatefulKey>) -> MutexGuard<'_, StatefulKey> {
    key.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pymethods]
impl PrivateKey {
    /// The public key that verifies its signatures.
    #[getter]
    fn public_key(&self) -> PublicKey {
        PublicKey(self.public.clone())
    }

    /// Whether it lives in a file, which counts its signatures.
    #[getter]
    fn is_stateful(&self) -> bool {
        matches!(self.secret, Secret::Stateful(_))
    }

    /// Write it to `path`, readable by its owner alone, and its public key to `path` with `.pub` added.
    ///
    /// Neither file may exist yet. A stateful key is never copied: see `split_key`.
    #[pyo3(signature = (path, *, passphrase = None))]
    fn save(&self, py: Python, path: PathBuf, passphrase: Option<Text>) -> PyResult<()> {
        let Secret::Stateless(key) = &self.secret else {
            return Err(InputError::new_err(
                "a stateful key is already in its file, and a copy would use its indices twice; use split_key",
            ));
        };
        let save = || match passphrase {
            Some(passphrase) => key.save_encrypted(path, &passphrase.into()),
            None => key.save(path),
        };
        py.detach(save).map_err(exception)
    }

    fn __repr__(&self) -> String {
        format!("<hashgrove.PrivateKey {} {}>", self.scheme, short_fingerprint(&self.public))
    }
}

#[pymethods]
impl PublicKey {
    /// Read a key of `scheme` from its standard's raw bytes.
    #[new]
    fn new(scheme: &str, raw: PyBackedBytes) -> PyResult<Self> {
        scheme
            .parse()
            .and_then(|named| hashgrove::PublicKey::from_bytes(named, &raw))
            .map(Self)
            .map_err(exception)
    }

    /// The name of its scheme or, if that is stateful, of its family.
    #[getter]
    fn scheme(&self) -> String {
        self.0.scheme_name().to_string()
    }

    /// The SHA-256 that `hashgrove key info` shows.
    #[getter]
    fn fingerprint(&self) -> [u8; 32] {
        self.0.fingerprint()
    }

    /// Return the contents of its key file.
    fn encode(&self) -> Vec<u8> {
        self.0.encode()
    }

    /// Return the index that a stateful `signature` claims, which says nothing of its validity.
    fn index_of(&self, signature: PyBackedBytes) -> Option<u64> {
        self.0.clone().into_stateful().ok()?.index_of(signature)
    }

    fn __bytes__(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn __hash__(&self) -> u64 {
        bytemuck::cast::<_, [u64; 4]>(self.0.fingerprint())[0]
    }

    fn __repr__(&self) -> String {
        format!("<hashgrove.PublicKey {} {}>", self.scheme(), short_fingerprint(&self.0))
    }
}

fn short_fingerprint(key: &hashgrove::PublicKey) -> String {
    hex::encode(&key.fingerprint()[..8])
}

/// A passphrase, as either type.
#[derive(FromPyObject)]
pub enum Text {
    #[pyo3(annotation = "str")]
    Str(pyo3::pybacked::PyBackedStr),
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
}

impl From<Text> for Passphrase {
    fn from(text: Text) -> Self {
        match text {
            Text::Str(text) => Self::new(text),
            Text::Bytes(bytes) => Self::new(bytes),
        }
    }
}

#[pyfunction]
pub fn generate_key(
    py: Python,
    engine: &Engine,
    scheme: &str,
    path: Option<PathBuf>,
    seed: Option<PyBackedBytes>,
) -> PyResult<PrivateKey> {
    engine.run(py, |engine| {
        let named: SchemeName = scheme.parse()?;
        let SchemeName::Stateless(scheme) = named else {
            let scheme = named.into_stateful()?;
            let path = path.ok_or_else(|| {
                input_error(format!("{scheme} is stateful, so its key lives in a file: give a path"))
            })?;
            let request = seed
                .as_deref()
                .into_iter()
                .fold(StatefulKeyRequest::new(scheme, &path), StatefulKeyRequest::seed);
            return engine.create_stateful_key(request).map(PrivateKey::from);
        };
        path.iter().try_for_each(|path| files::check_key_pair(path))?;
        let key = match seed {
            Some(seed) => engine.keys_from_seeds(scheme, &[seed])?.swap_remove(0),
            None => engine.generate_key(scheme)?,
        };
        path.iter().try_for_each(|path| key.save(path)).map(|()| key.into())
    })
}

fn read_key(py: Python, path: &Path, scheme: Option<&str>, passphrase: Option<Text>) -> PyResult<Key> {
    let read =
        || Key::read(path, scheme.map(str::parse).transpose()?, passphrase.map(Passphrase::from).as_ref());
    let key = py.detach(read).map_err(exception)?;
    key.warning(path).into_iter().try_for_each(|text| warn(py, text)).map(|()| key)
}

/// Read a private key: any file that `hashgrove sign` takes. Raw bytes need their `scheme`.
#[pyfunction]
#[pyo3(signature = (path, *, scheme = None, passphrase = None))]
pub fn load_key(
    py: Python,
    path: PathBuf,
    scheme: Option<&str>,
    passphrase: Option<Text>,
) -> PyResult<PrivateKey> {
    match read_key(py, &path, scheme, passphrase)? {
        Key::Stateful(_) => py.detach(|| StatefulKey::open(&path)).map(PrivateKey::from),
        key => key.into_private().map(PrivateKey::from).map_err(|error| error.about(path.display())),
    }
    .map_err(exception)
}

/// Read a public key: any file that `hashgrove verify` takes. Raw bytes need their `scheme`.
#[pyfunction]
#[pyo3(signature = (path, *, scheme = None))]
pub fn load_public_key(py: Python, path: PathBuf, scheme: Option<&str>) -> PyResult<PublicKey> {
    Ok(PublicKey(read_key(py, &path, scheme, None)?.public()))
}

#[pyfunction]
pub fn signatures_left(py: Python, engine: &Engine, key: &PrivateKey) -> PyResult<Option<u64>> {
    let signer = key.signer()?;
    engine.run(py, |engine| match signer {
        Signer::Stateless(key) => {
            let made = engine.signatures_made(&key.verifying_key())?;
            Ok(made.zip(key.scheme().capacity()).map(|(made, capacity)| capacity - made))
        }
        Signer::Stateful(key) => engine.signatures_left(&lock(key)).map(Some),
    })
}

#[pyfunction]
pub fn split_key(
    py: Python,
    engine: &Engine,
    key: &PrivateKey,
    count: u64,
    path: PathBuf,
) -> PyResult<PrivateKey> {
    let Signer::Stateful(key) = key.signer()? else {
        return Err(InputError::new_err(
            "only a stateful key has indices to split; a copy of this one is safe",
        ));
    };
    engine.run(py, |engine| engine.split_stateful_key(&mut lock(key), count, path).map(PrivateKey::from))
}
