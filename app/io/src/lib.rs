//! What every part of hashgrove needs at its boundary with the user: the error type, safe file output, and secrets as text.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod error;
pub mod files;
mod hex_text;
pub mod key_format;
pub mod manifest;
mod random;
mod secret;
mod shown;
#[cfg(feature = "signals")]
pub mod signals;
pub mod signature_format;

pub use self::error::{
    About, Error, ErrorKind, device_error, error_of_kind, input_error, invalid_error, read_error, write_error,
};
pub use self::hex_text::{decode_base64, decode_hex, decode_secret_hex, secret_hex};
pub use self::random::fill_randomly;
pub use self::secret::Secret;
pub use self::shown::{is_private_pem, shown};
