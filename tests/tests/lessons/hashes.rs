//! `inside-a-hash` and `bit-slicing`.

use hashgrove::{Leaves, TreeRequest, TreeScheme};
use hashgrove_core::lesson::rounds::{
    GOLDILOCKS_FACTORS, Hash, MAX_BYTES, TOY_MODULUS, collision_with_one, elements, toy_powers,
};
use hashgrove_core::lesson::spongent::{self, ROUNDS, S_BOX, STATE_BITS, State};
use hashgrove_core::primitive::spongent::hash_each;
use hashgrove_core::simd::Simd;
use hashgrove_tests::engines::cpu;
use hashgrove_tests::{random_bytes, seeded};
use p3_field::{PrimeCharacteristicRing, PrimeField64};
use p3_goldilocks::Goldilocks;
use sha2::{Digest, Sha256};
use tiny_keccak::{Hasher, Sha3};

#[test]
fn the_watched_rounds_end_in_the_real_hashes() {
    let (engine, scheme): (_, TreeScheme) = (cpu(), "poseidon2-plonky3".parse().unwrap());
    for length in 0..=MAX_BYTES {
        let message = random_bytes(&mut seeded(length as u64), length);
        let traces = [Hash::Sha256, Hash::Keccak, Hash::Poseidon2].map(|hash| hash.trace(&message));
        assert_eq!(traces.each_ref().map(|trace| trace.states.len() - 1), [64, 24, 30]);

        let (mut sha3, mut keccak) = (Sha3::v256(), [0; 32]);
        sha3.update(&message);
        sha3.finalize(&mut keccak);
        let row = [elements(&message).map(u64::to_le_bytes).concat()];
        let root = engine.build_tree(TreeRequest::new(scheme, Leaves::list(&row))).unwrap().root;
        assert_eq!(traces.map(|trace| trace.digest), [&Sha256::digest(&message)[..], &keccak, root.as_ref()]);
    }
}

#[test]
fn a_power_is_a_permutation_unless_it_shares_a_factor() {
    let product: u64 = GOLDILOCKS_FACTORS.iter().map(|&(prime, times)| prime.pow(times)).product();
    assert_eq!(product, Goldilocks::ORDER_U64 - 1);
    for exponent in 2..=9 {
        let mut powers = toy_powers(exponent);
        powers.sort();
        let is_permutation = powers.into_iter().eq(0..TOY_MODULUS);
        assert_eq!([is_permutation, collision_with_one(exponent).is_none()], [exponent == 7; 2]);
        for other in collision_with_one(exponent).into_iter().map(Goldilocks::from_u64) {
            assert!(other != Goldilocks::ONE && other.exp_u64(exponent.into()) == Goldilocks::ONE);
        }
    }
}

#[test]
fn spongent_a_bit_at_a_time_is_the_sliced_reference() {
    let permuted = |state: State| spongent::rounds(state).remove(ROUNDS - 1).moved;
    for byte in [0, b'a', 255] {
        let mut state = permuted(spongent::absorbed(byte));
        // The padding.
        state[7] ^= true;
        let squeezed = [(); 16].map(|()| {
            state = permuted(state);
            spongent::nibble(&state, 0) | spongent::nibble(&state, 1) << 4
        });
        let mut digest = [[0; 16]];
        hash_each(Simd::NONE, &mut digest, 1, |_, _| byte);
        assert_eq!([squeezed], digest);
    }
}

#[test]
fn the_gates_are_the_table_and_renaming_is_moving() {
    for (input, output) in (0..).zip(S_BOX) {
        let gates = spongent::gates(input);
        let bit = |place: u8| gates.iter().find(|gate| gate.name == format!("y{place}")).unwrap().value;
        assert_eq!((0..4).map(|place| u8::from(bit(place)) << place).sum::<u8>(), output);
    }
    for register in 0..STATE_BITS {
        let bit = (0..3).fold(register, |bit, _| spongent::destination(bit));
        assert_eq!(spongent::register_of(bit, 3), register);
    }
}
