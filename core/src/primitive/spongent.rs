//! SPONGENT-128/128/8 (Bogdanov and others, CHES 2011), bit-sliced: word i of the state holds bit i of many states.
//! So the S-box is a circuit, and no table is indexed by a secret.

use super::Primitive;
use super::descriptor::repeat;

/// The messages that are hashed side by side.
pub const LANES: usize = 64;
/// The bytes of a digest. Each of them, and each byte of a message, costs a permutation.
pub const DIGEST_BYTES: usize = 16;
const STATE_BITS: usize = 136;
const ROUNDS: usize = 70;

/// The states of all the lanes.
pub type State = [u64; STATE_BITS];

/// A Spongent permutation: one lane of a bit-sliced one.
pub static PERMUTATION: Primitive = Primitive {
    name: "spongent-136",
    cpu_seconds: 100e-9,
    gpu_work: 1.0,
    rate_kernel: "rates/spongent_rate",
    node_words: 0,
    wgsl_variant: None,
    tables: Vec::new,
    repeat_on_cpu: || LANES * repeat([1; _], permute),
};

/// Hashes a message of `length` bytes into each of at most [`LANES`] `digests`. `byte(lane, at)` gives the messages.
pub fn hash_each(digests: &mut [[u8; DIGEST_BYTES]], length: usize, byte: impl Fn(usize, usize) -> u8) {
    let mut state = [0; STATE_BITS];
    for at in 0..=length {
        for lane in 0..digests.len() {
            let byte = if at < length { byte(lane, at) } else { 0x80 };
            (0..8).for_each(|bit| state[bit] ^= u64::from(byte >> bit & 1) << lane);
        }
        permute(&mut state);
    }
    for at in 0..DIGEST_BYTES {
        if at > 0 {
            permute(&mut state);
        }
        for (lane, digest) in digests.iter_mut().enumerate() {
            digest[at] = (0..8).map(|bit| ((state[bit] >> lane & 1) as u8) << bit).sum();
        }
    }
}

/// The permutation.
pub fn permute(state: &mut State) {
    let mut counter = 0x7a_u64;
    for _ in 0..ROUNDS {
        for bit in 0..7 {
            let mask = (counter >> bit & 1).wrapping_neg();
            state[bit] ^= mask;
            state[STATE_BITS - 1 - bit] ^= mask;
        }
        counter = counter << 1 | (counter >> 6 ^ counter >> 5) & 1;
        // Bit i moves to 34i mod 135, which gathers the first bits of all nibbles, then the second bits, and so on.
        let before = *state;
        for (nibble, &bits) in before.as_chunks().0.iter().enumerate() {
            substitute(bits)
                .into_iter()
                .enumerate()
                .for_each(|(bit, value)| state[34 * bit + nibble] = value);
        }
    }
}

/// The S-box, in seven gates of at most three inputs.
#[inline(always)]
fn substitute([x0, x1, x2, x3]: [u64; 4]) -> [u64; 4] {
    let (outer, inner) = ((x1 | x2) ^ x0, x1 ^ x2);
    let (y0, y1, y2) = (outer ^ x2 ^ x3, (x3 | !outer) ^ inner, !(x3 & outer | !x3 & inner));
    [y0, y1, y2, x3 ^ (y0 & y1 | y2 & (y0 | y1))]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_circuit_is_the_s_box() {
        let outputs = super::substitute([0xaaaa, 0xcccc, 0xf0f0, 0xff00]);
        let table: [u64; 16] =
            std::array::from_fn(|x| (0..4).map(|bit| (outputs[bit] >> x & 1) << bit).sum());
        assert_eq!(table, [14, 13, 11, 0, 2, 1, 4, 15, 7, 10, 8, 5, 9, 12, 3, 6]);
    }
}
