//! Key files of every scheme.

mod any;
mod decode;
mod pem;
mod typed;

pub use self::any::{Key, PublicKey, SchemeName};
