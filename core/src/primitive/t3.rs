//! The width-3 Poseidon and Rescue of the paper that `docs/trees.md` names, repaired. They are not secure.

use std::sync::LazyLock;

use shake::{ExtendableOutput, Shake256, Update, XofReader};

use super::field::whole_state;
use super::goldilocks::simd::{Limbs, box_each, permute_in_lanes};
use super::goldilocks::{
    FIELD, MULTIPLICATION, P, ROOT7_MULTIPLICATIONS, add, inverse, multiply, power7, root7,
};
use super::{Columns, Permutation, Table};
use crate::simd::Simd;

/// The constants of one of the two teaching permutations.
pub struct T3 {
    /// The constant that each round adds to element 0.
    pub constants: [u64; 64],
    /// Whether even rounds take the seventh root.
    is_rescue: bool,
}

/// Every round raises to the seventh power.
pub static POSEIDON: LazyLock<T3> = LazyLock::new(|| T3::new("poseidon-t3", false));
/// Every other round undoes that.
pub static RESCUE: LazyLock<T3> = LazyLock::new(|| T3::new("rescue-t3", true));

/// The matrix has 1 / (i + j + 3) in row i and column j, which is entry i + j of these.
pub static MATRIX_ENTRIES: LazyLock<[u64; 5]> = LazyLock::new(|| [3, 4, 5, 6, 7].map(inverse));

/// The descriptor of [`POSEIDON`].
pub static POSEIDON_PERMUTATION: Permutation = Permutation {
    field: &FIELD,
    width: 3,
    primitive: &MULTIPLICATION,
    calls: 64 * (3 * 4 + 9),
    takes_roots: false,
    permute: |state| POSEIDON.permute(whole_state(state)),
    permute_each: |simd, columns| POSEIDON.permute_each(simd, columns),
    file: "primitive/t3",
    constants: &[("RESCUE", 0)],
    tables,
};

/// The descriptor of [`RESCUE`].
pub static RESCUE_PERMUTATION: Permutation = Permutation {
    field: &FIELD,
    width: 3,
    primitive: &MULTIPLICATION,
    calls: 32 * 3 * (4 + ROOT7_MULTIPLICATIONS) + 64 * 9,
    takes_roots: true,
    permute: |state| RESCUE.permute(whole_state(state)),
    permute_each: |simd, columns| RESCUE.permute_each(simd, columns),
    file: "primitive/t3",
    constants: &[("RESCUE", 1)],
    tables,
};

fn tables() -> Vec<Table> {
    vec![
        Table::new("T3_ROUND_CONSTANTS", [POSEIDON.constants, RESCUE.constants].concat()),
        Table::new("T3_MATRIX_ENTRIES", *MATRIX_ENTRIES),
    ]
}

impl T3 {
    fn new(name: &str, is_rescue: bool) -> Self {
        let mut stream = Shake256::default().chain("hashgrove/").chain(name).finalize_xof();
        let words = std::iter::repeat_with(|| {
            let mut bytes = [0; 8];
            stream.read(&mut bytes);
            u64::from_le_bytes(bytes)
        });
        let mut drawn = words.filter(|&word| word < P);
        Self { constants: std::array::from_fn(|_| drawn.next().expect("it never ends")), is_rescue }
    }

    /// The permutation.
    pub fn permute(&self, state: &mut [u64; 3]) {
        let matrix = &*MATRIX_ENTRIES;
        for (round, &constant) in self.constants.iter().enumerate() {
            state[0] = add(state[0], constant);
            let boxed = if self.is_rescue && round % 2 == 0 { root7(*state) } else { state.map(power7) };
            *state = [0, 1, 2].map(|i| (0..3).map(|j| multiply(matrix[i + j], boxed[j])).fold(0, add));
        }
    }

    fn permute_each(&self, simd: Simd, columns: &mut Columns) {
        permute_in_lanes!(simd, columns, state => self.permute_lanes(state));
    }

    #[inline(always)]
    fn permute_lanes<S: fearless_simd::Simd>(&self, mut state: [Limbs<S>; 3]) -> [Limbs<S>; 3] {
        let matrix = &*MATRIX_ENTRIES;
        for (round, &constant) in self.constants.iter().enumerate() {
            box_each::<S, 3>(&mut state, &[constant, 0, 0], self.is_rescue && round % 2 == 0);
            let [a, b, c] = [state[0].plus(0), state[1].plus(0), state[2].plus(0)];
            for (i, x) in state.iter_mut().enumerate() {
                *x = a.times_to_limbs(a.all_like(matrix[i]))
                    + b.times_to_limbs(b.all_like(matrix[i + 1]))
                    + c.times_to_limbs(c.all_like(matrix[i + 2]));
            }
        }
        state
    }
}
