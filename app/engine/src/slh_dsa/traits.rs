//! RustCrypto's `signature` traits: one signature at a time, on the CPU, in pure mode with an empty context.

use std::sync::LazyLock;

use signature::rand_core::TryCryptoRng;
use signature::{Keypair, RandomizedSigner, SignatureEncoding, Signer, Verifier};

use crate::{Backend, Engine, Error, SignRequest, Signature, SigningKey, VerifyRequest, VerifyingKey};

fn on_cpu<T>(batch_of_one: impl FnOnce(&Engine) -> Vec<Result<T, Error>>) -> signature::Result<T> {
    static ENGINE: LazyLock<Result<Engine, Error>> =
        LazyLock::new(|| Engine::builder().backend(Backend::Cpu).build());
    let engine = ENGINE.as_ref().map_err(Error::clone);
    engine.and_then(|engine| batch_of_one(engine).remove(0)).map_err(signature::Error::from_source)
}

/// Signs with fresh randomness from the operating system.
impl Signer<Signature> for SigningKey {
    fn try_sign(&self, message: &[u8]) -> signature::Result<Signature> {
        on_cpu(|engine| engine.sign(&[SignRequest::new(self, message)]))
    }
}

impl RandomizedSigner<Signature> for SigningKey {
    fn try_sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> signature::Result<Signature> {
        let mut opt_rand = vec![0; self.scheme().0.params.n];
        rng.try_fill_bytes(&mut opt_rand).map_err(|_| signature::Error::new())?;
        on_cpu(|engine| engine.sign(&[SignRequest::new(self, message).randomness(&opt_rand)]))
    }
}

impl Keypair for SigningKey {
    type VerifyingKey = VerifyingKey;

    fn verifying_key(&self) -> VerifyingKey {
        self.verifying_key()
    }
}

impl Verifier<Signature> for VerifyingKey {
    fn verify(&self, message: &[u8], signature: &Signature) -> signature::Result<()> {
        on_cpu(|engine| engine.verify(&[VerifyRequest::new(self, message, signature)]))
    }
}

impl SignatureEncoding for Signature {
    type Repr = Vec<u8>;
}
