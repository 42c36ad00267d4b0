//! Key files of every scheme.

mod any;
mod decode;
mod der;
mod foreign;
mod pem;
mod typed;

pub use self::any::{Key, PublicKey, SchemeName};
