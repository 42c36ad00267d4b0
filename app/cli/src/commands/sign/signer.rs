//! A key of either kind, with the options that it signs under.

use hashgrove::{Engine, Error, Key, Message, Prehash, SignRequest, Signature, SigningKey, StatefulKey};
use hashgrove_batch::refuse_options;
use hashgrove_io::input_error;

use super::Options;
use crate::inputs::is_dash;

pub enum Signer {
    Stateless(Stateless),
    Stateful(Box<StatefulKey>),
}

/// A key that any number of threads may sign with at once.
pub struct Stateless {
    key: SigningKey,
    context: Option<Vec<u8>>,
    prehash: Option<Prehash>,
    is_deterministic: bool,
}

pub struct Signed {
    pub signature: Signature,
    /// The index that a stateful key signed under.
    pub index: Option<u64>,
}

impl Signer {
    pub fn new(options: &Options, key: Key, context: Option<Vec<u8>>) -> Result<Self, Error> {
        let path = &options.common.key;
        if !matches!(key, Key::Stateful(_)) {
            let key =
                key.into_private().map_err(|error| input_error(format!("{}: {error}", path.display())))?;
            let (prehash, is_deterministic) = (options.common.prehash, options.deterministic);
            return Ok(Self::Stateless(Stateless { key, context, prehash, is_deterministic }));
        }
        refuse_options(&key, [("--deterministic", options.deterministic)])?;
        if is_dash(path) {
            return Err(input_error("a stateful key signs only from its own file, where its state is saved"));
        }
        StatefulKey::open(path).map(|key| Self::Stateful(key.into()))
    }

    pub fn signature_len(&self) -> usize {
        match self {
            Self::Stateless(own) => own.key.scheme().signature_len(),
            Self::Stateful(key) => key.scheme().signature_len(),
        }
    }

    pub fn sign(&mut self, engine: &Engine, messages: &[Message]) -> Vec<Result<Signed, Error>> {
        match self {
            Self::Stateless(own) => own.sign(engine, messages),
            Self::Stateful(key) => {
                let signed = engine.sign_stateful(key, messages).into_iter();
                signed
                    .map(|own| own.map(|own| Signed { signature: own.signature, index: Some(own.index) }))
                    .collect()
            }
        }
    }
}

impl Stateless {
    pub fn sign(&self, engine: &Engine, messages: &[Message]) -> Vec<Result<Signed, Error>> {
        let request = |&message| {
            let request =
                self.context.iter().fold(SignRequest::new(&self.key, message), |own, text| own.context(text));
            let request = self.prehash.into_iter().fold(request, SignRequest::prehash);
            if self.is_deterministic { request.deterministic() } else { request }
        };
        let signatures = engine.sign(&Vec::from_iter(messages.iter().map(request))).into_iter();
        signatures.map(|own| own.map(|signature| Signed { signature, index: None })).collect()
    }
}
