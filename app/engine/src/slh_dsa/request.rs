//! One signature to make or to check, and the half of that work which reads the message.

use std::io;

use hashgrove_core::slh_dsa::message::{HMsg, PrfMsg};
use hashgrove_core::slh_dsa::prehash::write_prefix;
use hashgrove_core::slh_dsa::{ToSign, ToVerify, Value};
use hashgrove_io::{fill_randomly, input_error, invalid_error};

use crate::{Error, Message, Prehash, SignatureScheme, SigningKey, VerifyingKey};

/// A message to sign. Unless told otherwise: pure mode, an empty context, and fresh randomness.
///
/// ```
/// use hashgrove::{Engine, SignRequest};
///
/// let engine = Engine::new()?;
/// let key = engine.generate_key("slh-dsa-sha2-128f".parse()?)?;
/// let request = SignRequest::new(&key, "firmware").context(b"releases").prehash("SHA2-256".parse()?).deterministic();
/// let signatures = engine.sign(&[request, request]);
/// assert_eq!(signatures[0].clone()?, signatures[1].clone()?);
/// # Ok::<(), hashgrove::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SignRequest<'a> {
    pub(crate) key: &'a SigningKey,
    pub(crate) message: Message<'a>,
    mode: Mode<'a>,
    randomness: Randomness<'a>,
}

/// A signature to check. Its context and pre-hash function must be the signer's.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct VerifyRequest<'a> {
    pub(crate) key: &'a VerifyingKey,
    pub(crate) message: Message<'a>,
    mode: Mode<'a>,
    signature: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
enum Randomness<'a> {
    Fresh,
    None,
    Given(&'a [u8]),
}

/// The options that signer and verifier must agree on.
macro_rules! mode_options {
    () => {
        /// Binds the signature to a context string of at most 255 bytes.
        pub fn context(mut self, context: &'a [u8]) -> Self {
            self.mode.context = Some(context);
            self
        }

        /// Uses HashSLH-DSA with this function. The message is still the whole message.
        pub fn prehash(mut self, prehash: Prehash) -> Self {
            self.mode.prehash = Some(prehash);
            self
        }

        /// Takes the message as the digest that the [`prehash`](Self::prehash) function has made of the real one. The
        /// signature is the same as that of the real one.
        pub fn already_hashed(mut self) -> Self {
            self.mode.is_digest = true;
            self
        }

        /// Uses the standard's internal interface, which puts nothing before the message. It is for test vectors,
        /// and for callers that build M' themselves.
        pub fn internal(mut self) -> Self {
            self.mode.internal = true;
            self
        }
    };
}

impl<'a> SignRequest<'a> {
    /// Signs `message` with `key`.
    pub fn new(key: &'a SigningKey, message: impl Into<Message<'a>>) -> Self {
        Self { key, message: message.into(), mode: Mode::default(), randomness: Randomness::Fresh }
    }

    mode_options!();

    /// Uses no randomness, so that the same request always gives the same signature.
    pub fn deterministic(self) -> Self {
        Self { randomness: Randomness::None, ..self }
    }

    /// Uses these `n` bytes as the standard's `opt_rand`.
    pub fn randomness(self, opt_rand: &'a [u8]) -> Self {
        Self { randomness: Randomness::Given(opt_rand), ..self }
    }

    /// FIPS 205 algorithms 22 and 23, and algorithm 19 as far as the digest.
    pub(crate) fn read_message(&self) -> Result<ToSign<'a>, Error> {
        let (scheme, key) = (self.key.scheme(), &self.key.key);
        let params = &scheme.0.params;
        let mode = self.mode.under(scheme, self.key.prehash())?;
        let opt_rand = self.opt_rand()?;
        let prehashed = mode.prehash_of(&self.message)?;
        let mut message = prehashed.as_ref().map_or(self.message, Message::from).open_to_reread()?;
        let may_change = message.may_change();
        let mut pass = |sink: &mut dyn FnMut(&[u8])| {
            mode.write_prefix(scheme, &mut *sink);
            message.read(sink)
        };

        let mut prf_msg = PrfMsg::new(params, &key.prf, &opt_rand);
        pass(&mut |piece| prf_msg.update(piece))?;
        let randomizer = prf_msg.finish();

        // An R that belongs to other bytes would let whoever changed them choose which FORS secrets are revealed.
        let mut prf_again = may_change.then(|| PrfMsg::new(params, &key.prf, &opt_rand));
        let mut h_msg = HMsg::new(params, &randomizer, &key.public);
        pass(&mut |piece| {
            h_msg.update(piece);
            prf_again.iter_mut().for_each(|prf| prf.update(piece));
        })?;
        if prf_again.is_some_and(|prf| prf.finish() != randomizer) {
            return Err(self.message.failed(io::Error::other("it changed while it was being signed")));
        }
        let digest = h_msg.finish();
        Ok(ToSign { key, randomizer, digest })
    }

    fn opt_rand(&self) -> Result<Value, Error> {
        let scheme = self.key.scheme();
        let params = &scheme.0.params;
        match self.randomness {
            Randomness::Fresh => {
                let bytes = &mut [0; 32][..params.n];
                fill_randomly(bytes).map(|()| Value::new(bytes))
            }
            Randomness::None => Ok(self.key.key.deterministic_randomness(params)),
            Randomness::Given(bytes) => {
                scheme.check_length("randomness", bytes, params.n).map(|()| Value::new(bytes))
            }
        }
    }
}

impl<'a> VerifyRequest<'a> {
    /// Checks that `signature` is `key`'s on `message`.
    pub fn new(
        key: &'a VerifyingKey,
        message: impl Into<Message<'a>>,
        signature: &'a (impl AsRef<[u8]> + ?Sized),
    ) -> Self {
        Self { key, message: message.into(), mode: Mode::default(), signature: signature.as_ref() }
    }

    mode_options!();

    /// FIPS 205 algorithms 24 and 25, and algorithm 20 as far as the digest.
    pub(crate) fn read_message(&self) -> Result<ToVerify<'a>, Error> {
        let Self { message, mode, signature, .. } = *self;
        let (scheme, key) = (self.key.scheme(), &self.key.key);
        let params = &scheme.0.params;
        let mode = mode.under(scheme, self.key.prehash())?;
        let prehashed = mode.prehash_of(&message)?;

        // Read even beside a malformed signature: a message that cannot be read is the graver error.
        let mut h_msg = HMsg::new(params, &signature[..params.n.min(signature.len())], key);
        mode.write_prefix(scheme, |piece| h_msg.update(piece));
        prehashed.as_ref().map_or(message, Message::from).read_once(|piece| h_msg.update(piece))?;

        let expected = scheme.signature_len();
        let reason = match signature.len() {
            length if length == expected => return Ok(ToVerify { key, digest: h_msg.finish(), signature }),
            length if length < expected => {
                format!("the signature is {length} bytes, short of the {expected} of {scheme}")
            }
            _ => format!("the signature is longer than the {expected} bytes of {scheme}"),
        };
        Err(invalid_error(reason))
    }
}

/// How M' is made from the message.
#[derive(Clone, Copy, Debug, Default)]
struct Mode<'a> {
    context: Option<&'a [u8]>,
    prehash: Option<Prehash>,
    is_digest: bool,
    internal: bool,
}

impl Mode<'_> {
    /// The mode in effect under a key of `scheme` that may have `fixed` its pre-hash function.
    fn under(self, scheme: SignatureScheme, fixed: Option<Prehash>) -> Result<Self, Error> {
        if let Some(fixed) =
            fixed.filter(|&fixed| self.internal || self.prehash.is_some_and(|own| own != fixed))
        {
            return Err(input_error(format!("the key is only for HashSLH-DSA with {fixed}")));
        }
        let prehash = self.prehash.or(fixed);
        scheme
            .0
            .check_options(self.context, prehash.is_some() || self.is_digest, self.internal)
            .map_err(input_error)?;
        if self.is_digest && prehash.is_none() {
            return Err(input_error("a digest needs the name of the pre-hash function that made it"));
        }
        Ok(Self { prehash, ..self })
    }

    fn prehash_of(&self, message: &Message) -> Result<Option<Vec<u8>>, Error> {
        let Some(prehash) = self.prehash else { return Ok(None) };
        if self.is_digest {
            return read_digest(message, prehash).map(Some);
        }
        let mut hasher = prehash.0.start();
        message.read_once(|piece| hasher.update(piece))?;
        Ok(Some(hasher.finish()))
    }

    fn write_prefix(&self, scheme: SignatureScheme, sink: impl FnMut(&[u8])) {
        if scheme.0.params.has_contexts() && !self.internal {
            write_prefix(self.context.unwrap_or_default(), self.prehash.map(|prehash| prehash.0), sink);
        }
    }
}

fn read_digest(message: &Message, prehash: Prehash) -> Result<Vec<u8>, Error> {
    let (expected, mut length, mut digest) = (prehash.0.digest_bytes(), 0, Vec::new());
    message.read_once(|piece| {
        length += piece.len();
        digest.extend(piece.iter().take(expected - digest.len()));
    })?;
    if length != expected {
        return Err(input_error(format!("the digest is {length} bytes, and one of {prehash} is {expected}")));
    }
    Ok(digest)
}
