//! The constants of the primitives, for a backend to write into its kernels' source.

use std::sync::LazyLock;

use crate::primitive::{chacha20, keccak, poseidon, poseidon2, rpo, sha256, sha512, t3};

/// A named list of numbers.
pub struct Table {
    /// The name that kernels know it by.
    pub name: &'static str,
    /// Its entries.
    pub values: Vec<u64>,
}

/// Every table.
pub fn tables() -> &'static [Table] {
    static TABLES: LazyLock<Vec<Table>> = LazyLock::new(derive);
    &TABLES
}

fn derive() -> Vec<Table> {
    fn table<T: Into<u64>>(name: &'static str, values: impl IntoIterator<Item = T>) -> Table {
        Table { name, values: values.into_iter().map(T::into).collect() }
    }
    let (narrow, wide) = (&*poseidon2::WIDTH_8, &*poseidon2::WIDTH_12);
    // Those of width 8, and then of width 12.
    let fractions = || narrow.diagonal_fractions.into_iter().chain(wide.diagonal_fractions);
    let full = narrow.full_constants.into_iter().flatten().chain(wide.full_constants.into_iter().flatten());
    vec![
        table("SHA256_INITIAL_STATE", sha256::INITIAL_STATE),
        table("SHA256_ROUND_CONSTANTS", sha256::ROUND_CONSTANTS),
        table("SHA512_INITIAL_STATE", sha512::INITIAL_STATE),
        table("SHA512_ROUND_CONSTANTS", sha512::ROUND_CONSTANTS),
        table("KECCAK_ROUND_CONSTANTS", keccak::ROUND_CONSTANTS),
        table("KECCAK_ROTATIONS", keccak::ROTATIONS),
        table("CHACHA20_CONSTANTS", chacha20::constants()),
        table("POSEIDON_ROUND_CONSTANTS", poseidon::deferred_constants().into_iter().flatten()),
        table("POSEIDON_BOXED_ZEROS", poseidon::boxed_zeros()),
        table("POSEIDON_MATRIX_ROW", poseidon::MATRIX_ROW),
        table("POSEIDON2_FULL_CONSTANTS", full),
        table("POSEIDON2_PARTIAL_CONSTANTS", [narrow.partial_constants, wide.partial_constants].concat()),
        table("POSEIDON2_NUMERATORS", fractions().map(|(numerator, _)| numerator.cast_unsigned())),
        table("POSEIDON2_HALVINGS", fractions().map(|(_, halvings)| halvings)),
        table("RPO_ROUND_CONSTANTS", rpo::ROUND_CONSTANTS.into_iter().flatten()),
        table("RPO_MATRIX_ROW", rpo::MATRIX_ROW),
        table("T3_ROUND_CONSTANTS", [t3::POSEIDON.constants, t3::RESCUE.constants].concat()),
        table("T3_MATRIX_ENTRIES", *t3::MATRIX_ENTRIES),
    ]
}
