//! The constants of the primitives, for a backend to write into its kernels' source.

use crate::primitive::{keccak, sha256, sha512};

/// A named list of numbers.
pub struct Table {
    /// The name that kernels know it by.
    pub name: &'static str,
    /// Its entries.
    pub values: Vec<u64>,
}

/// Every table.
pub fn tables() -> Vec<Table> {
    fn table<T: Into<u64>>(name: &'static str, values: impl IntoIterator<Item = T>) -> Table {
        Table { name, values: values.into_iter().map(T::into).collect() }
    }
    vec![
        table("SHA256_INITIAL_STATE", sha256::INITIAL_STATE),
        table("SHA256_ROUND_CONSTANTS", sha256::ROUND_CONSTANTS),
        table("SHA512_ROUND_CONSTANTS", sha512::ROUND_CONSTANTS),
        table("KECCAK_ROUND_CONSTANTS", keccak::round_constants()),
        table("KECCAK_ROTATIONS", keccak::rotations()),
    ]
}
