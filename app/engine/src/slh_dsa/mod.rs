//! SLH-DSA and SPHINCS+: the stateless signature schemes.

mod batch;
mod count;
mod frequent_keys;
mod keys;
mod prepare;
mod request;
mod scheme;
mod tall;
mod traits;

pub use self::keys::{SigningKey, VerifyingKey};
pub use self::request::{SignRequest, VerifyRequest};
pub use self::scheme::{Prehash, SignatureScheme};
