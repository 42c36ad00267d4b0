//! BLAKE3 and GGM trees.

use hashgrove::{Error, ExpandRequest};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::array::{Array, Packed, Room};
use crate::engine::Engine;

#[pyfunction]
pub fn blake3_many(py: Python, engine: &Engine, arrays: Vec<Py<Array>>) -> PyResult<Vec<[u8; 32]>> {
    let arrays = Vec::from_iter(arrays.iter().map(Py::get));
    engine.run(py, |engine| engine.blake3_many(Array::packed_all(&arrays, engine)?.iter().map(Packed::data)))
}

/// Which leaves of a GGM tree are wanted.
#[derive(FromPyObject)]
pub struct Wanted(String, Py<Array>, u32, Option<u64>, Option<u64>, Option<u64>);

impl Wanted {
    fn with_request<T>(
        &self,
        engine: &hashgrove::Engine,
        work: impl FnOnce(ExpandRequest) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let &Self(ref scheme, ref seeds, depth, punctured, start, count) = self;
        let (scheme, seeds) = (scheme.parse()?, Zeroizing::new(seeds.get().to_vec(engine)?));
        let request = match punctured {
            Some(index) => ExpandRequest::punctured(scheme, &*seeds, depth, index),
            None => ExpandRequest::new(scheme, &*seeds, depth),
        };
        let request = start.into_iter().fold(request, ExpandRequest::start);
        work(count.into_iter().fold(request, ExpandRequest::count))
    }
}

#[pyfunction]
pub fn expand<'py>(py: Python<'py>, engine: &Engine, wanted: Wanted) -> PyResult<Bound<'py, PyBytes>> {
    let leaves = engine
        .run(py, |engine| wanted.with_request(engine, |request| engine.expand(&[request]).swap_remove(0)))?;
    PyBytes::new_with(py, leaves.len(), |room| {
        room.copy_from_slice(&leaves);
        Ok(())
    })
}

#[pyfunction]
pub fn expand_into(py: Python, engine: &Engine, wanted: Wanted, out: &Array) -> PyResult<()> {
    engine.run(py, |engine| {
        wanted.with_request(engine, |request| match out.room(engine)? {
            Room::Host(bytes) => engine.expand_into(request, bytes),
            Room::Device(mut buffer) => engine.expand_to_device(request, &mut buffer),
        })
    })
}

#[pyfunction]
pub fn puncture<'py>(
    py: Python<'py>,
    engine: &Engine,
    scheme: &str,
    seed: &Array,
    depth: u32,
    index: u64,
) -> PyResult<Bound<'py, PyBytes>> {
    let copath = engine.run(py, |engine| {
        engine.puncture(scheme.parse()?, &*Zeroizing::new(seed.to_vec(engine)?), depth, index)
    })?;
    Ok(PyBytes::new(py, &copath))
}
