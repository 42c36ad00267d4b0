//! The batch calls of the stateless schemes.

use hashgrove_core::job::{Executor, Job, Operation};
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, Verify};
use hashgrove_core::slh_dsa::{ToSign, ToVerify, TopLayerCache};
use hashgrove_core::workers::SMALL_VALUES_GRAIN;
use hashgrove_io::{About, fill_randomly, input_error, invalid_error};
use hashgrove_runtime::groups::{in_groups, run_in_groups};
use hashgrove_runtime::overlap::{signatures_in_a_piece, stream};
use zeroize::Zeroizing;

use super::frequent_keys::frequent_keys;
use crate::{Engine, Error, Message, SignRequest, Signature, SignatureScheme, SigningKey, VerifyRequest};

/// The most keys that one call makes, which take about 10 GB.
const MAX_KEYS: usize = 1 << 25;

impl Engine {
    /// A new key, from the operating system's randomness.
    pub fn generate_key(&self, scheme: SignatureScheme) -> Result<SigningKey, Error> {
        Ok(self.generate_keys(scheme, 1)?.swap_remove(0))
    }

    /// `count` new keys, at most 2<sup>25</sup>.
    pub fn generate_keys(&self, scheme: SignatureScheme, count: usize) -> Result<Vec<SigningKey>, Error> {
        if count > MAX_KEYS {
            return Err(input_error(format!(
                "{count} keys are too many for one call: the most is {MAX_KEYS}"
            )));
        }
        let mut seeds = Zeroizing::new(vec![0; count * scheme.seed_len()]);
        fill_randomly(&mut seeds)?;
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
        let workers = self.runtime.workers();
        let length = scheme.seed_len();
        let misfits = workers.indices_where(seeds.len(), |i| seeds[i].as_ref().len() != length);
        misfits.into_iter().try_for_each(|i| scheme.check_length("seed", seeds[i].as_ref(), length))?;
        let mut keys = workers.map_short(seeds.len(), SMALL_VALUES_GRAIN, |i| {
            SigningKey::from_parts(scheme, seeds[i].as_ref(), &[])
        });
        if scheme.0.params.is_tall() {
            return keys.iter_mut().try_for_each(|key| self.finish_tall_key(key)).map(|()| keys);
        }
        let rootless = workers.map_short(keys.len(), SMALL_VALUES_GRAIN, |i| &*keys[i].key);
        let roots = self.runtime.run(&Keygen(scheme.0), &rootless)?;
        workers.for_each_row(&mut keys, 1, SMALL_VALUES_GRAIN, |i, key| key[0].key.public.root = roots[i]);
        Ok(keys)
    }

    /// Fails if `key` is corrupt: its seeds must give its public key. Signing finds that out too.
    pub fn check_key(&self, key: &SigningKey) -> Result<(), Error> {
        if key.scheme().0.params.is_tall() {
            return self.check_tall_key(key);
        }
        let remade = self.keys_from_seeds(key.scheme(), &[&key.to_bytes()[..key.scheme().seed_len()]])?;
        if remade[0].key.public == key.key.public { Ok(()) } else { Err(SigningKey::corrupt()) }
    }

    /// A signature for each request, in order. Requests may differ in every way, and one that fails does not
    /// stop the others.
    ///
    /// Once a key has signed enough to amortise them, the engine caches its hypertree's top layers, which saves up to
    /// three tenths of its hashing. They are public values, and take at most 256 MiB for all keys together.
    ///
    /// The signatures of a scheme with a [capacity](SignatureScheme::capacity) are counted in the ledger first. One too many
    /// is an error of the kind [`KeySpent`](crate::ErrorKind::KeySpent).
    pub fn sign(&self, requests: &[SignRequest]) -> Vec<Result<Signature, Error>> {
        let tall_key = |request: &SignRequest| {
            request.key.scheme().0.params.is_tall().then(|| request.key.verifying_key())
        };
        if requests.iter().all(|request| tall_key(request).is_none()) {
            return self.sign_side_by_side(requests);
        }
        in_groups(requests.iter().map(|request| (tall_key(request), *request)), |tall_key, group| {
            match tall_key {
                Some(_) => self.sign_one_by_one(&group),
                None => self.sign_side_by_side(&group),
            }
        })
    }

    /// For `requests` under one tall key.
    fn sign_one_by_one(&self, requests: &[SignRequest]) -> Vec<Result<Signature, Error>> {
        let sign = |(), items: &[&ToSign]| self.sign_tall(requests[0].key, items);
        run_in_groups(self.runtime.workers(), &self.read_to_sign(requests), |_| (), sign, |_, signed| signed)
    }

    fn sign_side_by_side(&self, requests: &[SignRequest]) -> Vec<Result<Signature, Error>> {
        let frequent = frequent_keys(requests, &self.runtime);
        let group_of = |i: usize| {
            let key = requests[i].key;
            (key.scheme(), frequent.iter().position(|own| own.is_same(key)))
        };
        let sign = |(scheme, place): (SignatureScheme, Option<usize>), items: &[&ToSign]| match place {
            Some(place) => self.runtime.state::<TopLayerCache>().sign(
                scheme.0,
                &frequent[place].key,
                items,
                &*self.runtime,
            ),
            None => self.runtime.run(&Sign(scheme.0), items),
        };
        run_in_groups(self.runtime.workers(), &self.read_to_sign(requests), group_of, sign, |item, signed| {
            if signed.root == item.key.public.root {
                Ok(Signature(signed.signature))
            } else {
                Err(SigningKey::corrupt())
            }
        })
    }

    /// As [`sign`](Self::sign), into the caller's own buffer: the signatures of `requests` side by side, which must fill
    /// it exactly. Memory stays the same for any number. It ends at the first request that fails, which the error names.
    ///
    /// ```
    /// use hashgrove::{Engine, SignRequest, VerifyRequest};
    ///
    /// let engine = Engine::new()?;
    /// let key = engine.generate_key("slh-dsa-sha2-128f".parse()?)?;
    /// let mut signatures = vec![0; 2 * key.scheme().signature_len()];
    /// engine.sign_into(&["first", "second"].map(|text| SignRequest::new(&key, text)), &mut signatures)?;
    ///
    /// let second = &signatures[key.scheme().signature_len()..];
    /// engine.verify(&[VerifyRequest::new(&key.verifying_key(), "second", second)]).remove(0)?;
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn sign_into(&self, requests: &[SignRequest], mut signatures: &mut [u8]) -> Result<(), Error> {
        let bytes_of = |requests: &[SignRequest]| {
            requests.iter().map(|own| own.key.scheme().signature_len()).sum::<usize>()
        };
        let (needed, given) = (bytes_of(requests), signatures.len());
        if needed != given {
            return Err(input_error(format!("the signatures are {needed} bytes, and the buffer {given}")));
        }
        let Some(first) = requests.first() else { return Ok(()) };
        self.runtime.expect_work(&Sign(first.key.scheme().0).hash_calls(), requests.len());
        let each = signatures_in_a_piece(Operation::Sign, requests.len(), needed / requests.len());
        let pieces = requests.chunks(each).zip((0..).step_by(each)).map(|(requests, first)| {
            (requests, first, signatures.split_off_mut(..bytes_of(requests)).expect("they fill it"))
        });
        let sign = |(requests, first, mut room): (&[SignRequest], usize, &mut [u8])| {
            let mut copies = Vec::with_capacity(requests.len());
            for (signature, number) in self.sign(requests).into_iter().zip(first..) {
                let Signature(bytes) =
                    signature.map_err(|error| error.about(format_args!("request {number}")))?;
                copies.push((room.split_off_mut(..bytes.len()).expect("they fill it"), bytes));
            }
            self.runtime.workers().map_owned(copies, 16, |_, (place, bytes)| place.copy_from_slice(&bytes));
            Ok(())
        };
        stream(pieces, sign, |signed| signed)
    }

    /// For each request, in order, `Ok` if its signature is valid. If it is not, the error's kind is
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid); any other kind means that it could not be checked.
    #[must_use = "an invalid signature is reported only in the results"]
    pub fn verify(&self, requests: &[VerifyRequest]) -> Vec<Result<(), Error>> {
        let mismatch = invalid_error("the signature does not match the message, key and options");
        run_in_groups(
            self.runtime.workers(),
            &self.read_to_verify(requests),
            |i| requests[i].key.scheme(),
            |scheme, items| self.runtime.run(&Verify(scheme.0), items),
            |item, root| if root == item.key.root { Ok(()) } else { Err(mismatch.clone()) },
        )
    }

    fn read_to_sign<'a>(&self, requests: &[SignRequest<'a>]) -> Vec<Result<ToSign<'a>, Error>> {
        let grain = Message::grain(requests.iter().map(|request| &request.message));
        self.runtime.workers().map_short(requests.len(), grain, |i| requests[i].read_message())
    }

    fn read_to_verify<'a>(&self, requests: &[VerifyRequest<'a>]) -> Vec<Result<ToVerify<'a>, Error>> {
        let grain = Message::grain(requests.iter().map(|request| &request.message));
        self.runtime.workers().map_short(requests.len(), grain, |i| requests[i].read_message())
    }
}
