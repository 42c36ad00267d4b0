//! A worker's signature is believed only once it verifies here, wherever the submitter has the public key.

use hashgrove::{Engine, Error, VerifyRequest, VerifyingKey};

use super::wire::What;

/// What a signature from a worker has to be of.
pub struct Claim {
    pub key: VerifyingKey,
    /// The very bytes that were sent.
    pub what: What,
}

/// For each of the `signed` claims, whether its signature is valid.
pub fn verify(engine: &Engine, signed: &[(Claim, bytes::Bytes)]) -> Vec<Result<(), Error>> {
    let requests = signed.iter().map(|(Claim { key, what }, signature)| {
        let mut request = VerifyRequest::new(key, &what.message, signature);
        if let Some(context) = &what.context {
            request = request.context(context);
        }
        if let Some(prehash) = what.prehash().expect("this end wrote the name") {
            request = request.prehash(prehash);
        }
        if what.is_digest() {
            request = request.already_hashed();
        }
        if what.internal { request.internal() } else { request }
    });
    engine.verify(&Vec::from_iter(requests))
}
