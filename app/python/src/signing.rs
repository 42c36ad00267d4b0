//! Signing and verifying.

use std::borrow::Cow;
use std::ffi::c_int;

use hashgrove::{
    Error, ErrorKind, Message, Prehash, SignRequest, StatefulKey, StatefulVerifyRequest, VerifyRequest,
};
use hashgrove_core::gpu::HostBuffer;
use hashgrove_io::{error_of_kind, input_error};
use pyo3::exceptions::PyIndexError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyIterator, PyList, PySlice};

use crate::array::Array;
use crate::engine::Engine;
use crate::errors::objections;
use crate::keys::{PrivateKey, PublicKey, Signer, lock};

/// A message, a signature or a leaf.
#[derive(FromPyObject)]
pub enum Item {
    Bytes(PyBackedBytes),
    Array(Py<Array>),
}

impl Item {
    /// The bytes of each. An array's are copied, since signing reads a message twice and must see the same both times.
    pub fn read_all<'a>(items: &'a [Self], engine: &hashgrove::Engine) -> Result<Vec<Cow<'a, [u8]>>, Error> {
        let read = |item: &'a Self| match item {
            Self::Bytes(bytes) => Ok(Cow::Borrowed(&**bytes)),
            Self::Array(array) => array.get().to_vec(engine).map(Cow::Owned),
        };
        items.iter().map(read).collect()
    }
}

/// A sequence of signatures, each `bytes`. They lie side by side in one buffer, which `memoryview` gives.
#[pyclass(frozen, sequence, module = "hashgrove")]
pub struct Signatures {
    bytes: HostBuffer,
    signature_len: usize,
}

#[pymethods]
impl Signatures {
    fn __len__(&self) -> usize {
        self.bytes.len() / self.signature_len
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, count) = (index.py(), self.__len__() as isize);
        let at = |index: isize| {
            PyBytes::new(py, &self.bytes[index as usize * self.signature_len..][..self.signature_len])
        };
        if let Ok(slice) = index.cast::<PySlice>() {
            let range = slice.indices(count)?;
            let each = (0..range.slicelength as isize).map(|step| at(range.start + step * range.step));
            return Ok(PyList::new(py, each)?.into_any());
        }
        match index.extract::<isize>()? {
            index if (-count..count).contains(&index) => Ok(at(index.rem_euclid(count)).into_any()),
            _ => Err(PyIndexError::new_err("signature index out of range")),
        }
    }

    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        let builtins = this.py().import("builtins")?;
        let places = builtins.getattr("range")?.call1((this.len()?,))?;
        builtins.getattr("map")?.call1((this.getattr("__getitem__")?, places))?.try_iter()
    }

    #[expect(unsafe_code, reason = "the boundary with the buffer protocol")]
    unsafe fn __getbuffer__(this: Bound<Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let bytes = &this.get().bytes;
        // SAFETY: Python gives a valid view, which is read-only and holds `this`, whose bytes never change.
        let status = unsafe {
            ffi::PyBuffer_FillInfo(
                view,
                this.as_ptr(),
                bytes.as_ptr().cast_mut().cast(),
                bytes.len() as isize,
                1,
                flags,
            )
        };
        if status == 0 { Ok(()) } else { Err(PyErr::fetch(this.py())) }
    }

    fn __repr__(&self) -> String {
        format!("<hashgrove.Signatures: {} of {} bytes>", self.__len__(), self.signature_len)
    }
}

/// The context and the pre-hash function, on which signer and verifier must agree.
#[derive(FromPyObject)]
pub struct Mode(Option<PyBackedBytes>, Option<String>);

impl Mode {
    fn read(&self) -> Result<(Option<&[u8]>, Option<Prehash>), Error> {
        Ok((self.0.as_deref(), self.1.as_deref().map(str::parse).transpose()?))
    }

    fn check_suits_stateful(&self) -> Result<(), Error> {
        let is_plain = self.0.is_none() && self.1.is_none();
        if is_plain { Ok(()) } else { Err(input_error("a stateful scheme takes no context and no prehash")) }
    }
}

#[pyfunction]
pub fn sign(
    py: Python,
    engine: &Engine,
    key: &PrivateKey,
    messages: Vec<Item>,
    mode: Mode,
    deterministic: bool,
) -> PyResult<Signatures> {
    let signer = key.signer()?;
    engine.run(py, |engine| {
        let messages = Item::read_all(&messages, engine)?;
        let key = match signer {
            Signer::Stateless(key) => key,
            Signer::Stateful(key) => {
                mode.check_suits_stateful()?;
                return sign_stateful(engine, &mut lock(key), &messages);
            }
        };
        let (context, prehash) = mode.read()?;
        let request = |message| {
            let request = context.into_iter().fold(SignRequest::new(key, message), SignRequest::context);
            let request = prehash.into_iter().fold(request, SignRequest::prehash);
            if deterministic { request.deterministic() } else { request }
        };
        let signature_len = key.scheme().signature_len();
        let mut bytes = room(messages.len() * signature_len)?;
        engine.sign_into(&Vec::from_iter(messages.iter().map(request)), &mut bytes)?;
        Ok(Signatures { bytes, signature_len })
    })
}

/// Room for signatures. The system takes longer to supply small pages than a GPU takes to fill them.
fn room(bytes: usize) -> Result<HostBuffer, Error> {
    HostBuffer::new(bytes).map_err(|_| input_error(format!("there is no memory for {bytes} bytes")))
}

/// An exception would lose the signatures that were made, so a key that cannot make all of them makes none.
fn sign_stateful(
    engine: &hashgrove::Engine,
    key: &mut StatefulKey,
    messages: &[Cow<[u8]>],
) -> Result<Signatures, Error> {
    let (left, signature_len) = (engine.signatures_left(key)?, key.scheme().signature_len());
    if left < messages.len() as u64 {
        let cause = format!(
            "the key can make {left} more signatures, not {}; it has made none of these",
            messages.len()
        );
        return Err(error_of_kind(ErrorKind::KeySpent, cause));
    }
    let mut bytes = room(messages.len() * signature_len)?;
    let signed = engine.sign_stateful(key, &Vec::from_iter(messages.iter().map(Message::from)));
    for (signed, room) in signed.into_iter().zip(bytes.chunks_mut(signature_len)) {
        room.copy_from_slice(signed?.signature.as_ref());
    }
    Ok(Signatures { bytes, signature_len })
}

/// Signatures to check: a batch as it was made, or any others.
#[derive(FromPyObject)]
pub enum Claimed {
    Batch(Py<Signatures>),
    Each(Vec<Item>),
}

#[pyfunction]
pub fn verify(
    py: Python,
    engine: &Engine,
    key: &PublicKey,
    messages: Vec<Item>,
    signatures: Claimed,
    mode: Mode,
) -> PyResult<Vec<Option<String>>> {
    engine.run(py, |engine| {
        let messages = Item::read_all(&messages, engine)?;
        let signatures = match &signatures {
            Claimed::Batch(batch) => {
                batch.get().bytes.chunks(batch.get().signature_len).map(Cow::Borrowed).collect()
            }
            Claimed::Each(items) => Item::read_all(items, engine)?,
        };
        if messages.len() != signatures.len() {
            let counts = format!(
                "messages and signatures differ in number: {} and {}",
                messages.len(),
                signatures.len()
            );
            return Err(input_error(counts));
        }
        let pairs = messages.iter().zip(&signatures);
        objections(if let hashgrove::PublicKey::Stateless(key) = &key.0 {
            let (context, prehash) = mode.read()?;
            let request = |(message, signature)| {
                let request = context
                    .into_iter()
                    .fold(VerifyRequest::new(key, message, signature), VerifyRequest::context);
                prehash.into_iter().fold(request, VerifyRequest::prehash)
            };
            engine.verify(&Vec::from_iter(pairs.map(request)))
        } else {
            mode.check_suits_stateful()?;
            let key = key.0.clone().into_stateful()?;
            let request = |(message, signature)| StatefulVerifyRequest::new(&key, message, signature);
            engine.verify_stateful(&Vec::from_iter(pairs.map(request)))
        })
    })
}
