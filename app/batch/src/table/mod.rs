//! Tables of Solidity values, whose ABI-encoded rows are the leaves of OpenZeppelin's tree.

mod csv;
mod dump;
mod types;
mod value;

pub(crate) use self::csv::read_csv;
pub use self::dump::write_dump;
pub use self::types::Types;

/// How a file holds a table.
#[derive(Clone)]
pub struct Table {
    pub(crate) types: Types,
    /// Whether it is an array of rows, and not CSV.
    pub(crate) is_json: bool,
    /// `None` if that is to be seen from the first row.
    pub(crate) has_header: Option<bool>,
    /// Whether amounts that look rounded are meant as they stand.
    pub(crate) has_exact_amounts: bool,
}
