//! The batch calls.

mod builder;

use std::fmt;

use hashgrove_core::catalogue::Scheme;
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, ToSign, ToVerify, Verify};
use zeroize::Zeroizing;

pub use self::builder::EngineBuilder;
use crate::dispatch::Dispatcher;
use crate::{Error, Message, SignRequest, Signature, SignatureScheme, SigningKey, VerifyRequest};

/// How many small values are worth waking a thread for.
const COPYING_GRAIN: usize = 2048;
/// The most keys that one call makes, which take about 10 GB.
const MAX_KEYS: usize = 1 << 25;

/// Runs batches: of keys, signatures, trees and proofs.
///
/// Make one and keep it: it holds the threads, the GPU and the compiled kernels. It can be shared between
/// threads. A GPU that has failed is not used again: its work goes to the others, or fails if there are none.
/// A new engine tries it afresh.
pub struct Engine {
    pub(crate) dispatcher: Dispatcher,
}

impl Engine {
    /// An engine with every default: [`Backend::Auto`](crate::Backend::Auto), all cores, sampled checks.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// An engine with other options.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// A new key, from the operating system's randomness.
    pub fn generate_key(&self, scheme: SignatureScheme) -> Result<SigningKey, Error> {
        Ok(self.generate_keys(scheme, 1)?.swap_remove(0))
    }

    /// `count` new keys, at most 2<sup>25</sup>.
    pub fn generate_keys(&self, scheme: SignatureScheme, count: usize) -> Result<Vec<SigningKey>, Error> {
        if count > MAX_KEYS {
            return Err(Error::input(format!(
                "{count} keys are too many for one call: the most is {MAX_KEYS}"
            )));
        }
        let mut seeds = Zeroizing::new(vec![0; count * scheme.seed_len()]);
        crate::keys::fill_randomly(&mut seeds)?;
        self.keys_from_seeds(scheme, &seeds.chunks(scheme.seed_len()).collect::<Vec<_>>())
    }

    /// The key of each seed, which is SK.seed, SK.prf and PK.seed. A seed is as secret as its key.
    ///
    /// ```
    /// let seed: Vec<u8> = (0..48).collect();
    /// let keys = hashgrove::Engine::new()?.keys_from_seeds("slh-dsa-sha2-128f".parse()?, &[seed])?;
    /// assert_eq!(keys[0].verifying_key().to_bytes()[16..20], [0x3b, 0x56, 0xe8, 0x16]);
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn keys_from_seeds(
        &self,
        scheme: SignatureScheme,
        seeds: &[impl AsRef<[u8]> + Sync],
    ) -> Result<Vec<SigningKey>, Error> {
        seeds.iter().try_for_each(|seed| scheme.check_length("seed", seed.as_ref(), scheme.seed_len()))?;
        let workers = &self.dispatcher.workers;
        let mut keys = workers.map_short(seeds.len(), COPYING_GRAIN, |i| {
            SigningKey::from_parts(scheme, seeds[i].as_ref(), &[])
        });
        let rootless = workers.map_short(keys.len(), COPYING_GRAIN, |i| &keys[i].key);
        let roots = self.dispatcher.run(&Keygen(scheme.0), &rootless)?;
        workers.for_each_row(&mut keys, 1, COPYING_GRAIN, |i, key| key[0].key.public.root = roots[i]);
        Ok(keys)
    }

    /// A signature for each request, in order. Requests may differ in every way, and one that fails does not
    /// stop the others.
    pub fn sign(&self, requests: &[SignRequest]) -> Vec<Result<Signature, Error>> {
        self.run_by_scheme(
            Sign,
            &self.read_to_sign(requests),
            |i| requests[i].key.scheme(),
            |item, signed| {
                if signed.root == item.key.public.root {
                    Ok(Signature(signed.signature))
                } else {
                    Err(SigningKey::damaged())
                }
            },
        )
    }

    /// For each request, in order, `Ok` if its signature is valid. If it is not, the error's kind is
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid); any other kind means that it could not be checked.
    #[must_use = "an invalid signature is reported only in the results"]
    pub fn verify(&self, requests: &[VerifyRequest]) -> Vec<Result<(), Error>> {
        let mismatch = Error::invalid("the signature does not match the message, key and options");
        self.run_by_scheme(
            Verify,
            &self.read_to_verify(requests),
            |i| requests[i].key.scheme(),
            |item, root| {
                if root == item.key.root { Ok(()) } else { Err(mismatch.clone()) }
            },
        )
    }

    pub(crate) fn read_to_sign<'a>(&self, requests: &[SignRequest<'a>]) -> Vec<Result<ToSign<'a>, Error>> {
        let grain = Message::grain(requests.iter().map(|request| &request.message));
        self.dispatcher.workers.map_short(requests.len(), grain, |i| requests[i].read_message())
    }

    pub(crate) fn read_to_verify<'a>(
        &self,
        requests: &[VerifyRequest<'a>],
    ) -> Vec<Result<ToVerify<'a>, Error>> {
        let grain = Message::grain(requests.iter().map(|request| &request.message));
        self.dispatcher.workers.map_short(requests.len(), grain, |i| requests[i].read_message())
    }

    /// Runs the good `items` as one batch for each scheme, and puts each one's conclusion in its place.
    pub(crate) fn run_by_scheme<'a, J: Job, T>(
        &self,
        job: fn(&'static Scheme) -> J,
        items: &[Result<J::Item<'a>, Error>],
        scheme_of: impl Fn(usize) -> SignatureScheme,
        conclude: impl Fn(&J::Item<'a>, J::Output) -> Result<T, Error>,
    ) -> Vec<Result<T, Error>> {
        let mut groups: Vec<(SignatureScheme, Vec<&J::Item<'a>>)> = Vec::new();
        let mut place = |index, item| {
            let scheme = scheme_of(index);
            let group =
                groups.iter().position(|group| std::ptr::eq(group.0.0, scheme.0)).unwrap_or_else(|| {
                    groups.push((scheme, Vec::new()));
                    groups.len() - 1
                });
            groups[group].1.push(item);
            (group, item)
        };
        let placed: Vec<_> =
            items.iter().enumerate().map(|(i, item)| item.as_ref().map(|item| place(i, item))).collect();

        let run_group = |(scheme, items): (SignatureScheme, Vec<&J::Item<'a>>)| {
            self.dispatcher.run(&job(scheme.0), &items).map(Vec::into_iter)
        };
        let mut outputs: Vec<_> = groups.into_iter().map(run_group).collect();

        let result = |placed: Result<(usize, _), &Error>| {
            let (group, item) = placed.map_err(Error::clone)?;
            let outputs = outputs[group].as_mut().map_err(|error| error.clone())?;
            conclude(item, outputs.next().expect("a batch gives a result for each item"))
        };
        placed.into_iter().map(result).collect()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Dispatcher { place, check, .. } = &self.dispatcher;
        f.debug_struct("Engine").field("place", place).field("check", check).finish_non_exhaustive()
    }
}
