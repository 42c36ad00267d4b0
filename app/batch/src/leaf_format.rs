//! The format of a file of leaves, as a job or a command names it.

use hashgrove::{Error, LeafFormat, TreeScheme};
use hashgrove_core::catalogue::LEAF_FORMATS;
use hashgrove_io::input_error;

/// The format of that `name`, or else the scheme's usual one.
pub fn leaf_format(
    scheme: TreeScheme,
    name: Option<&str>,
    leaf_bytes: Option<usize>,
) -> Result<LeafFormat, Error> {
    match (name, leaf_bytes) {
        (Some("binary"), Some(length)) => Ok(LeafFormat::Binary(length)),
        (Some("binary"), None) => Err(input_error(
            "the binary format needs the bytes of a leaf: --leaf-bytes, or in a job leaf_bytes",
        )),
        (_, Some(_)) => Err(input_error("the bytes of a leaf are given only with the binary format")),
        (None, _) => Ok(scheme.leaf_format()),
        (Some("hex"), _) => Ok(LeafFormat::Hex),
        (Some("elements"), _) => Ok(LeafFormat::Elements),
        (Some("lines"), _) => Ok(LeafFormat::Lines),
        (Some(other), _) => {
            Err(input_error(format!("unknown format {other:?}; the formats are {}", LEAF_FORMATS.join(", "))))
        }
    }
}
