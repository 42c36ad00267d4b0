//! A key of either kind, with the options that it signs under.

use hashgrove::{Engine, Error, Key, Message, SignRequest, Signature, SigningKey, StatefulKey};
use hashgrove_batch::refuse_options;
use hashgrove_io::input_error;

use super::Options;
use crate::commands::signing::{Mode, in_mode};
use crate::inputs::is_dash;

pub enum Signer {
    Stateless(Stateless),
    Stateful(Box<StatefulKey>),
}

/// A key that any number of threads may sign with at once.
pub struct Stateless {
    pub key: SigningKey,
    mode: Mode,
    is_deterministic: bool,
}

pub struct Signed {
    pub signature: Signature,
    /// The index that a stateful key signed under.
    pub index: Option<u64>,
}

impl Signer {
    pub fn new(options: &Options, key: Key, mode: Mode) -> Result<Self, Error> {
        let path = &options.key;
        if !matches!(key, Key::Stateful(_)) {
            let key =
                key.into_private().map_err(|error| input_error(format!("{}: {error}", path.display())))?;
            return Ok(Self::Stateless(Stateless { key, mode, is_deterministic: options.deterministic }));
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
            let request = in_mode!(SignRequest::new(&self.key, message), self.mode);
            if self.is_deterministic { request.deterministic() } else { request }
        };
        let signatures = engine.sign(&Vec::from_iter(messages.iter().map(request))).into_iter();
        signatures.map(|own| own.map(|signature| Signed { signature, index: None })).collect()
    }
}
