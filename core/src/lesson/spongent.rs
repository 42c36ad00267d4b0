//! Spongent as its designers describe it, a bit at a time, and what bit-slicing makes of that.

pub use crate::primitive::spongent::{ROUNDS, STATE_BITS};

/// What each nibble is replaced by.
pub const S_BOX: [u8; 16] = [14, 13, 11, 0, 2, 1, 4, 15, 7, 10, 8, 5, 9, 12, 3, 6];
/// The states that one 32-bit register has room for.
pub const MAX_STATES: usize = 32;
/// The gates of all of a round's S-boxes.
pub const GATES_IN_A_ROUND: usize = STATE_BITS / 4 * GATES;
/// The gates of one S-box.
pub const GATES: usize = 7;

/// The bits of one state, the lowest first.
pub type State = [bool; STATE_BITS];

/// One round's input, and what its two layers make of it.
pub struct Round {
    /// The state with the round's counter added.
    pub input: State,
    /// That after the S-boxes.
    pub substituted: State,
    /// That after the bit permutation.
    pub moved: State,
}

/// Where the bit permutation takes `bit`.
pub fn destination(bit: usize) -> usize {
    if bit == STATE_BITS - 1 { bit } else { bit * STATE_BITS / 4 % (STATE_BITS - 1) }
}

/// The register that holds `bit` after so many `rounds`, if no value ever leaves its register.
pub fn register_of(bit: usize, rounds: usize) -> usize {
    let source = |to| (0..STATE_BITS).find(|&from| destination(from) == to).expect("it is a permutation");
    (0..rounds).fold(bit, |bit, _| source(bit))
}

/// The state of a hash that has taken in one `byte`.
pub fn absorbed(byte: u8) -> State {
    std::array::from_fn(|bit| bit < 8 && byte >> bit & 1 == 1)
}

/// The value of the four bits from `4 * index` on.
pub fn nibble(state: &State, index: usize) -> u8 {
    (0..4).map(|bit| u8::from(state[4 * index + bit]) << bit).sum()
}

/// Every round of one permutation.
pub fn rounds(mut state: State) -> Vec<Round> {
    let (mut counter, mut rounds) = (0x7a_u8, Vec::new());
    for _ in 0..ROUNDS {
        for bit in (0..7).filter(|bit| counter >> bit & 1 == 1) {
            state[bit] ^= true;
            state[STATE_BITS - 1 - bit] ^= true;
        }
        counter = counter << 1 | (counter >> 6 ^ counter >> 5) & 1;
        let input = state;
        let substituted: State =
            std::array::from_fn(|bit| S_BOX[usize::from(nibble(&input, bit / 4))] >> (bit % 4) & 1 == 1);
        for (bit, value) in substituted.into_iter().enumerate() {
            state[destination(bit)] = value;
        }
        rounds.push(Round { input, substituted, moved: state });
    }
    rounds
}

/// One gate of the S-box.
pub struct Gate {
    /// The name of its result. The S-box's outputs are y0 to y3.
    pub name: &'static str,
    /// How that follows from at most three other values.
    pub formula: &'static str,
    /// The result.
    pub value: bool,
}

/// The circuit that the CUDA kernel has for the S-box, on the bits x0 to x3 of `nibble`.
pub fn gates(nibble: u8) -> [Gate; GATES] {
    let [x0, x1, x2, x3] = [0, 1, 2, 3].map(|bit| nibble >> bit & 1 == 1);
    let (a, b) = ((x1 | x2) ^ x0, x1 ^ x2);
    let (y0, y1, y2) = (a ^ x2 ^ x3, (x3 | !a) ^ b, if x3 { !a } else { !b });
    let c = y0 & y1 | y0 & y2 | y1 & y2;
    let gate = |name, formula, value| Gate { name, formula, value };
    [
        gate("a", "(x1 or x2) xor x0", a),
        gate("b", "x1 xor x2", b),
        gate("y0", "a xor x2 xor x3", y0),
        gate("y1", "(x3 or not a) xor b", y1),
        gate("y2", "not (a if x3, else b)", y2),
        gate("c", "the majority of y0, y1, y2", c),
        gate("y3", "x3 xor c", x3 ^ c),
    ]
}
