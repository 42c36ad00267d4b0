//! Public keys of either kind, with the options that they verify under.

use hashgrove::{Engine, Error, ErrorKind, Message, PublicKey, StatefulVerifyRequest, VerifyRequest};
use hashgrove_io::{invalid_error, signature_format};

use crate::commands::signing::{Mode, in_mode};

pub struct Verifier<'a> {
    pub engine: &'a Engine,
    /// At least one. A signature under any of them is valid.
    pub keys: Vec<PublicKey>,
    pub mode: Mode,
}

/// Who made a valid signature.
#[derive(Clone, Copy)]
pub struct Signer {
    /// Which of the [`Verifier::keys`].
    pub key: usize,
    /// The index that a stateful key signed under.
    pub index: Option<u64>,
}

impl Verifier<'_> {
    /// The most bytes that a valid signature has.
    pub fn longest_signature(&self) -> usize {
        self.keys.iter().map(PublicKey::longest_signature).fold(0, usize::max)
    }

    /// The signature in a file, of which `read` gives up to so many bytes.
    pub fn read_signature(
        &self,
        read: impl FnOnce(usize) -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        let longest = self.longest_signature();
        let contents = read(signature_format::max_file_bytes(longest))?;
        let length = contents.len();
        let fits = length == longest || self.keys.iter().any(|key| key.longest_signature() == length);
        signature_format::decode(contents, if fits { length } else { longest })
    }

    /// A verdict for each message and signature. With several keys, a message may be read once for each.
    pub fn verify(&self, signed: &[(Message, &[u8])]) -> Vec<Result<Signer, Error>> {
        let mut verdicts = self.verify_under(0, signed);
        let is_invalid = |verdict: &Result<_, Error>| {
            verdict.as_ref().is_err_and(|error| error.kind() == ErrorKind::Invalid)
        };
        let by_none = invalid_error(format!(
            "it is not a signature of this message under any of the {} keys",
            self.keys.len()
        ));
        for key in 1..self.keys.len() {
            let open = Vec::from_iter((0..signed.len()).filter(|&at| is_invalid(&verdicts[at])));
            let again = self.verify_under(key, &Vec::from_iter(open.iter().map(|&at| signed[at])));
            for (at, verdict) in open.into_iter().zip(again) {
                verdicts[at] = if is_invalid(&verdict) { Err(by_none.clone()) } else { verdict };
            }
        }
        verdicts
    }

    fn verify_under(&self, key: usize, signed: &[(Message, &[u8])]) -> Vec<Result<Signer, Error>> {
        match &self.keys[key] {
            PublicKey::Stateless(public) => {
                let request = |&(message, signature)| {
                    in_mode!(VerifyRequest::new(public, message, signature), self.mode)
                };
                let verdicts = self.engine.verify(&Vec::from_iter(signed.iter().map(request)));
                verdicts.into_iter().map(|verdict| verdict.map(|()| Signer { key, index: None })).collect()
            }
            PublicKey::Stateful(public) => {
                let request = |&(message, signature)| StatefulVerifyRequest::new(public, message, signature);
                let verdicts = self.engine.verify_stateful(&Vec::from_iter(signed.iter().map(request)));
                let signer = |signature| Signer { key, index: public.index_of(signature) };
                verdicts
                    .into_iter()
                    .zip(signed)
                    .map(|(verdict, own)| verdict.map(|()| signer(own.1)))
                    .collect()
            }
            _ => unreachable!("the library of this release has no other kind of key"),
        }
    }
}
