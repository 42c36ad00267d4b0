//! The reference beside an independent implementation, the `fips205` crate, on seeded random inputs.

use fips205::traits::{KeyGen, SerDes, Signer, Verifier};
use hashgrove::{Backend, Engine, SignRequest, VerifyRequest};
use hashgrove_tests::{random_bytes, seeded};
use sha2::{Digest, Sha512};

/// Either side of where H_msg's and PRF_msg's padding spills into another block, for every hash.
const MESSAGE_LENGTHS: [usize; 12] = [0, 1, 5, 6, 21, 22, 37, 38, 63, 64, 135, 1000];

macro_rules! agree {
    ($($set:ident: $cases:expr;)*) => {$(
        #[test]
        fn $set() {
            use fips205::$set::{KG, N};
            let engine = Engine::builder().backend(Backend::Cpu).build().unwrap();
            let rng = &mut seeded(N as u64);
            for (case, &length) in MESSAGE_LENGTHS.iter().enumerate().rev().take($cases) {
                let (seed, message) = (random_bytes(rng, 3 * N), random_bytes(rng, length));
                let context = &random_bytes(rng, [0, 0, 1, 255][case % 4]);
                let [sk_seed, sk_prf, pk_seed] = [0, 1, 2].map(|part| &seed.as_chunks().0[part]);
                let (their_public, their_private) = KG::keygen_from_seed::<N>(sk_seed, sk_prf, pk_seed);
                let ours = &engine.keys_from_seeds(stringify!($set).parse().unwrap(), &[&seed]).unwrap()[0];
                assert_eq!(ours.to_bytes()[..], their_private.clone().into_bytes());

                let theirs = their_private.try_sign(&message, context, false).unwrap();
                let request = SignRequest::new(ours, &message).context(context);
                let requests = [request.deterministic(), request.prehash("SHA2-512".parse().unwrap())];
                let [same, hedged] = &engine.sign(&requests).into_iter().flatten().collect::<Vec<_>>()[..] else {
                    panic!("signing failed");
                };
                assert!(same.as_ref() == theirs, "signatures on {length} bytes differ");
                let (digest, hedged) = (Sha512::digest(&message), hedged.as_ref().try_into().unwrap());
                assert!(their_public.hash_verify(&digest, hedged, context, &fips205::pre_hash::SHA2_512));
                assert!(engine.verify(&[VerifyRequest::new(&ours.verifying_key(), &message, &theirs).context(context)])[0].is_ok());
            }
        }
    )*};
}

// The small sets take seconds each, and the public vectors have them all.
agree! {
    slh_dsa_sha2_128f: 12; slh_dsa_sha2_192f: 12; slh_dsa_sha2_256f: 2; slh_dsa_sha2_128s: 1;
    slh_dsa_shake_128f: 6; slh_dsa_shake_192f: 2; slh_dsa_shake_256f: 1;
}
