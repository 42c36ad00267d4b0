//! Key generation, signing, verification and FORS alone, as [`Job`]s.

use shake::{ExtendableOutput, Shake256, Update};

use super::gpu::{Work, layout};
use super::{Digest, Params, PrivateKey, PublicKey, Signed, ToSign, ToVerify, Value};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Tuning};
use crate::job::{Job, Operation};
use crate::simd::Simd;
use crate::slh_dsa::Scheme;

/// Gives PK.root for keys of which only the seeds are set.
pub struct Keygen(pub &'static Scheme);

/// Signs digests.
pub struct Sign(pub &'static Scheme);

/// Signs digests with FORS alone.
pub struct SignFors(pub &'static Scheme);

/// Gives the root that each signature leads to. A device is not told PK.root, so it cannot err towards "valid".
pub struct Verify(pub &'static Scheme);

/// The methods that follow from a job's scheme and [`Work`].
macro_rules! planned_as {
    ($operation:expr, |$job:ident| $scheme:expr, $work:expr) => {
        fn identity(&self) -> (&'static str, Operation) {
            let $job = self;
            ($scheme.name, $operation)
        }

        fn hash_calls(&self) -> HashCalls {
            let $job = self;
            $work.hash_calls(&$scheme.params)
        }

        fn default_settings(&self, count: usize, device: &DeviceInfo) -> Settings {
            let $job = self;
            $work.default_settings(&$scheme.params, count, device)
        }

        fn tuning(&self, defaults: &Settings, device: &DeviceInfo) -> Tuning {
            let $job = self;
            $work.tuning(&$scheme.params, defaults, device)
        }

        fn plan(&self, count: usize, settings: &Settings) -> Plan {
            let $job = self;
            $work.plan(&$scheme.params, count, settings)
        }
    };
}
pub(super) use planned_as;

impl Job for Keygen {
    type Item<'a> = PrivateKey;
    type Output = Value;
    planned_as!(Operation::Keygen, |job| job.0, Work::Keygen);

    fn on_cpu(&self, key: &PrivateKey, simd: Simd) -> Value {
        super::keygen(&self.0.params, simd, &key.seed, &key.public.seed)
    }

    fn is_refusal(&self, _: &PrivateKey, _: &Value) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&PrivateKey]) -> R) -> R {
        test(&Vec::from_iter(KnownInput::first(count, &self.0.params).iter().map(|input| &input.key)))
    }

    fn write_item(&self, key: &PrivateKey, row: &mut [u32]) {
        layout::write_keygen(&self.0.params, key, row);
    }

    fn read_results(&self, _: &[&PrivateKey], rows: &[u32]) -> Vec<Value> {
        layout::read_roots(&self.0.params, rows)
    }
}

impl Job for Sign {
    type Item<'a> = ToSign<'a>;
    type Output = Signed;
    planned_as!(Operation::Sign, |job| job.0, Work::Sign);

    fn on_cpu(&self, item: &ToSign, simd: Simd) -> Signed {
        super::sign(&self.0.params, simd, item.key, &item.randomizer, &item.digest)
    }

    fn is_refusal(&self, item: &ToSign, signed: &Signed) -> bool {
        signed.root != item.key.public.root
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&ToSign]) -> R) -> R {
        let inputs = KnownInput::first(count, &self.0.params);
        test(&Vec::from_iter(&Vec::from_iter(inputs.iter().map(KnownInput::to_sign))))
    }

    fn write_item(&self, item: &ToSign, row: &mut [u32]) {
        layout::write_sign(&self.0.params, item.key, &item.digest, row);
    }

    fn read_results(&self, items: &[&ToSign], rows: &[u32]) -> Vec<Signed> {
        layout::read_signed(&self.0.params, items, rows)
    }
}

impl Job for SignFors {
    type Item<'a> = ToSign<'a>;
    type Output = Signed;
    planned_as!(Operation::Fors, |job| job.0, Work::Fors);

    fn on_cpu(&self, item: &ToSign, simd: Simd) -> Signed {
        super::sign_fors(&self.0.params, simd, item.key, &item.randomizer, &item.digest)
    }

    fn is_refusal(&self, _: &ToSign, _: &Signed) -> bool {
        false
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&ToSign]) -> R) -> R {
        Sign(self.0).with_known_inputs(count, test)
    }

    fn write_item(&self, item: &ToSign, row: &mut [u32]) {
        Sign(self.0).write_item(item, row);
    }

    fn read_results(&self, items: &[&ToSign], rows: &[u32]) -> Vec<Signed> {
        Sign(self.0).read_results(items, rows)
    }
}

impl Job for Verify {
    type Item<'a> = ToVerify<'a>;
    type Output = Value;
    planned_as!(Operation::Verify, |job| job.0, Work::Verify);

    fn on_cpu(&self, item: &ToVerify, simd: Simd) -> Value {
        super::root_from_signature(&self.0.params, simd, &item.key.seed, &item.digest, item.signature)
    }

    fn is_verified_by_caller(&self) -> bool {
        true
    }

    fn is_refusal(&self, item: &ToVerify, root: &Value) -> bool {
        *root != item.key.root
    }

    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&ToVerify]) -> R) -> R {
        let inputs = KnownInput::first(count, &self.0.params);
        test(&Vec::from_iter(&Vec::from_iter(inputs.iter().map(KnownInput::to_verify))))
    }

    fn write_item(&self, item: &ToVerify, row: &mut [u32]) {
        layout::write_verify(&self.0.params, &item.key.seed, &item.digest, item.signature, row);
    }

    fn read_results(&self, _: &[&ToVerify], rows: &[u32]) -> Vec<Value> {
        layout::read_roots(&self.0.params, rows)
    }
}

/// Fixed, patternless inputs. The trees take any bytes, so neither key nor signature needs to be a real one.
pub(super) struct KnownInput {
    pub key: PrivateKey,
    pub digest: Digest,
    signature: Vec<u8>,
}

impl KnownInput {
    pub fn first(count: usize, params: &Params) -> Vec<Self> {
        let input = |number: usize| {
            let mut signature = vec![0; params.signature_bytes()];
            Shake256::default()
                .chain(format!("known-answer input {number}"))
                .finalize_xof_into(&mut signature);
            let [seed, prf, public_seed, root] =
                [1, 2, 3, 4].map(|at| Value::new(&signature[at..][..params.n]));
            let key = PrivateKey { seed, prf, public: PublicKey { seed: public_seed, root } };
            Self { key, digest: Digest::split(params, &signature[..params.m()]), signature }
        };
        (0..count).map(input).collect()
    }

    pub fn to_sign(&self) -> ToSign<'_> {
        ToSign { key: &self.key, randomizer: self.key.prf, digest: self.digest.clone() }
    }

    fn to_verify(&self) -> ToVerify<'_> {
        ToVerify { key: &self.key.public, digest: self.digest.clone(), signature: &self.signature }
    }
}
