//! SLH-DSA and SPHINCS+: the stateless signature schemes.

mod batch;
mod frequent_keys;
mod keys;
mod request;
mod scheme;
mod traits;

pub use self::keys::{SigningKey, VerifyingKey};
pub use self::request::{SignRequest, VerifyRequest};
pub use self::scheme::{Prehash, SignatureScheme};
