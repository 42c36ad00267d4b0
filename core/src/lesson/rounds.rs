//! Three hashes, with their state after every round.

use crate::primitive::goldilocks::{P, power};
use crate::primitive::{keccak, poseidon2, sha256};

/// The bytes that each field element takes of a message. Eight could exceed the modulus.
const ELEMENT_BYTES: usize = 7;
/// The longest message, which fills the four elements that Poseidon2 absorbs at once.
pub const MAX_BYTES: usize = 4 * ELEMENT_BYTES;

/// A hash whose rounds can be watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hash {
    /// SHA-256.
    Sha256,
    /// SHA3-256.
    Keccak,
    /// Poseidon2 of width 8 over Goldilocks, as Plonky3 hashes a row of four elements.
    Poseidon2,
}

/// One call of a hash.
pub struct Trace {
    /// The words of the state: before the first round, and after each.
    pub states: Vec<Vec<u64>>,
    /// What the hash gives.
    pub digest: Vec<u8>,
}

impl Hash {
    /// The bits in a word of its state.
    pub fn word_bits(self) -> u32 {
        if self == Self::Sha256 { 32 } else { 64 }
    }

    /// Hashes a `message` of at most [`MAX_BYTES`].
    pub fn trace(self, message: &[u8]) -> Trace {
        assert!(message.len() <= MAX_BYTES);
        match self {
            Self::Sha256 => trace_sha256(message),
            Self::Keccak => trace_keccak(message),
            Self::Poseidon2 => trace_poseidon2(message),
        }
    }

    /// The products in one call: of two field elements, or of two bits, which is an AND.
    pub fn multiplications(self) -> usize {
        // Seven sums in a round, three for each word of the schedule, and one for each word of the result.
        const SHA256_ADDITIONS: usize = 7 * 64 + 3 * 48 + 8;
        match self {
            // Ch and Maj take one AND a bit, and a sum one for each carry.
            Self::Sha256 => 64 * 2 * 32 + SHA256_ADDITIONS * 31,
            Self::Keccak => keccak::ROUND_CONSTANTS.len() * 1600,
            Self::Poseidon2 => poseidon2::PERMUTATION_8.calls,
        }
    }

    /// For each state, the share of its bits in which two traces differ.
    pub fn spread(self, one: &Trace, other: &Trace) -> Vec<f64> {
        let share = |(one, other): (&Vec<u64>, &Vec<u64>)| {
            let differing: u32 = one.iter().zip(other).map(|(a, b)| (a ^ b).count_ones()).sum();
            f64::from(differing) / (one.len() as f64 * f64::from(self.word_bits()))
        };
        one.states.iter().zip(&other.states).map(share).collect()
    }
}

/// FIPS 180-4 section 6.2.2.
fn trace_sha256(message: &[u8]) -> Trace {
    let mut block = [0; 64];
    block[..message.len()].copy_from_slice(message);
    block[message.len()] = 0x80;
    block[56..].copy_from_slice(&(8 * message.len() as u64).to_be_bytes());
    let sum = |words: &[u32]| words.iter().fold(0u32, |sum, word| sum.wrapping_add(*word));
    let sigma = |x: u32, [a, b, c]: [u32; 3]| x.rotate_right(a) ^ x.rotate_right(b) ^ x >> c;
    let big_sigma = |x: u32, [a, b, c]: [u32; 3]| x.rotate_right(a) ^ x.rotate_right(b) ^ x.rotate_right(c);

    let mut w = Vec::from_iter(block.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)));
    for t in 16..64 {
        w.push(sum(&[sigma(w[t - 2], [17, 19, 10]), w[t - 7], sigma(w[t - 15], [7, 18, 3]), w[t - 16]]));
    }
    let mut states = vec![sha256::INITIAL_STATE];
    for (t, constant) in sha256::ROUND_CONSTANTS.into_iter().enumerate() {
        let [a, b, c, d, e, f, g, h] = states[t];
        let t1 = sum(&[h, big_sigma(e, [6, 11, 25]), (e & f) ^ (!e & g), constant, w[t]]);
        let t2 = sum(&[big_sigma(a, [2, 13, 22]), (a & b) ^ (a & c) ^ (b & c)]);
        states.push([sum(&[t1, t2]), a, b, c, sum(&[d, t1]), e, f, g]);
    }
    Trace {
        digest: (0..8).flat_map(|word| sum(&[states[0][word], states[64][word]]).to_be_bytes()).collect(),
        states: states.iter().map(|state| state.map(u64::from).into()).collect(),
    }
}

/// FIPS 202 section 3.2, on one block of SHA3-256.
fn trace_keccak(message: &[u8]) -> Trace {
    let mut block = [[0; 8]; 25];
    let bytes = block.as_flattened_mut();
    bytes[..message.len()].copy_from_slice(message);
    (bytes[message.len()], bytes[keccak::Sponge::SHA3_256.rate - 1]) = (0x06, 0x80);

    let mut states = vec![Vec::from(block.map(u64::from_le_bytes))];
    for (round, constant) in keccak::ROUND_CONSTANTS.into_iter().enumerate() {
        let before = &states[round];
        let parity = |x: usize| (0..5).fold(0, |sum, y| sum ^ before[x % 5 + 5 * y]);
        let after_theta = |lane: usize| before[lane] ^ parity(lane + 4) ^ parity(lane + 1).rotate_left(1);
        let after_pi = |x: usize, y: usize| {
            let lane = (x + 3 * y) % 5 + 5 * (x % 5);
            after_theta(lane).rotate_left(keccak::ROTATIONS[lane])
        };
        let chi = |x, y| after_pi(x, y) ^ (!after_pi(x + 1, y) & after_pi(x + 2, y));
        let mut after = Vec::from_iter((0..25).map(|lane| chi(lane % 5, lane / 5)));
        after[0] ^= constant;
        states.push(after);
    }
    squeezed(states)
}

/// The row of field elements that stands for `message`.
pub fn elements(message: &[u8]) -> [u64; 4] {
    let mut row = [0; 4];
    for (element, bytes) in row.iter_mut().zip(message.chunks(ELEMENT_BYTES)) {
        *element = bytes.iter().rfold(0, |higher, &byte| higher << 8 | u64::from(byte));
    }
    row
}

fn trace_poseidon2(message: &[u8]) -> Trace {
    let mut state = [0; 8];
    state[..4].copy_from_slice(&elements(message));
    let mut states = vec![state.to_vec()];
    poseidon2::WIDTH_8.permute_watched(&mut state, |after_round| states.push(after_round.to_vec()));
    squeezed(states)
}

/// The digest of a sponge is its first four words.
fn squeezed(states: Vec<Vec<u64>>) -> Trace {
    let digest = states[states.len() - 1][..4].iter().flat_map(|word| word.to_le_bytes()).collect();
    Trace { states, digest }
}

/// A prime small enough to draw. Like Goldilocks, it is one more than a multiple of 2, 3 and 5, and not of 7.
pub const TOY_MODULUS: u64 = 31;

/// The `exponent`-th power of each number below [`TOY_MODULUS`].
pub fn toy_powers(exponent: u32) -> Vec<u64> {
    (0..TOY_MODULUS).map(|x| x.pow(exponent) % TOY_MODULUS).collect()
}

/// The primes that divide the count of Goldilocks' elements other than 0, and how often each does.
pub const GOLDILOCKS_FACTORS: [(u64, u32); 6] = [(2, 32), (3, 1), (5, 1), (17, 1), (257, 1), (65_537, 1)];

/// An element of Goldilocks, other than 1, whose `exponent`-th power is 1. Only a permutation has none.
pub fn collision_with_one(exponent: u32) -> Option<u64> {
    const GENERATOR: u64 = 7;
    let (prime, _) =
        GOLDILOCKS_FACTORS.into_iter().find(|&(prime, _)| u64::from(exponent).is_multiple_of(prime))?;
    Some(power(GENERATOR, (P - 1) / prime))
}
