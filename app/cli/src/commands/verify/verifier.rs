//! A public key of either kind, with the options that it verifies under.

use hashgrove::{Engine, Error, Message, Prehash, PublicKey, StatefulVerifyRequest, VerifyRequest};

pub struct Verifier<'a> {
    pub engine: &'a Engine,
    pub key: PublicKey,
    pub context: Option<Vec<u8>>,
    pub prehash: Option<Prehash>,
}

impl Verifier<'_> {
    /// A verdict for each message and signature.
    pub fn verify(&self, signed: &[(Message, &[u8])]) -> Vec<Result<(), Error>> {
        match &self.key {
            PublicKey::Stateless(key) => {
                let request = |&(message, signature)| {
                    let request = VerifyRequest::new(key, message, signature);
                    let request =
                        self.context.iter().fold(request, |request, context| request.context(context));
                    self.prehash.into_iter().fold(request, VerifyRequest::prehash)
                };
                self.engine.verify(&Vec::from_iter(signed.iter().map(request)))
            }
            PublicKey::Stateful(key) => {
                let request = |&(message, signature)| StatefulVerifyRequest::new(key, message, signature);
                self.engine.verify_stateful(&Vec::from_iter(signed.iter().map(request)))
            }
            _ => unreachable!("the library of this release has no other kind of key"),
        }
    }
}
