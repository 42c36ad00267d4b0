//! `hashgrove._native`, on which the package in `python/` is written. `_native.pyi` there describes it.

mod array;
mod engine;
mod errors;
mod hashing;
mod keys;
mod signing;
mod trees;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        array::{Array, wait_for_device},
        engine::Engine,
        hashing::{blake3_many, expand, expand_into, puncture},
        keys::{PrivateKey, PublicKey, generate_key, load_key, load_public_key, signatures_left, split_key},
        signing::{Signatures, sign, verify},
        trees::{Tree, build_tree, verify_proofs},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        let folders = module.py().import("sys")?.getattr("path")?.try_iter()?;
        let absolute = folders.filter_map(|folder| folder.ok()?.extract::<std::path::PathBuf>().ok());
        hashgrove_cuda::set_python_path(absolute.filter(|folder| folder.is_absolute()).collect());
        Ok(())
    }
}
