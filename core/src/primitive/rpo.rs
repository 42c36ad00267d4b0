//! Rescue-Prime Optimized (eprint 2022/1577), of width 12.

use std::sync::LazyLock;

use shake::{ExtendableOutput, Shake256, Update, XofReader};

use super::field::whole_state;
use super::goldilocks::simd::{self, Limbs, permute_in_lanes};
use super::goldilocks::{
    FIELD, MULTIPLICATION, P, ROOT7_MULTIPLICATIONS, add, circulant, power7, reduce, root7,
};
use super::{Permutation, Table};

/// The first row of the circulant matrix.
pub const MATRIX_ROW: [u32; 12] = [7, 23, 8, 26, 13, 10, 9, 7, 6, 22, 21, 8];

/// The constants of each half of the 7 rounds, by the paper's section 2.2: nine bytes of SHAKE256 each.
pub static ROUND_CONSTANTS: LazyLock<[[u64; 12]; 14]> = LazyLock::new(|| {
    let mut stream = Shake256::default().chain(format!("RPO({P},12,4,128)")).finalize_xof();
    let mut draw = |_| {
        let mut bytes = [0; 16];
        stream.read(&mut bytes[..9]);
        reduce(u128::from_le_bytes(bytes))
    };
    std::array::from_fn(|_| std::array::from_fn(&mut draw))
});

/// The descriptor of Rescue-Prime Optimized.
pub static PERMUTATION: Permutation = Permutation {
    field: &FIELD,
    width: 12,
    primitive: &MULTIPLICATION,
    calls: 7 * 12 * (4 + ROOT7_MULTIPLICATIONS),
    takes_roots: true,
    permute: |state| permute(whole_state(state)),
    permute_each: |simd, columns| permute_in_lanes!(simd, columns, state => permute_lanes(state)),
    file: "primitive/rpo",
    constants: &[],
    tables: || {
        vec![
            Table::new("RPO_ROUND_CONSTANTS", ROUND_CONSTANTS.into_iter().flatten()),
            Table::new("RPO_MATRIX_ROW", MATRIX_ROW),
        ]
    },
};

/// The permutation.
pub fn permute(state: &mut [u64; 12]) {
    for (half, constants) in ROUND_CONSTANTS.iter().enumerate() {
        let mixed = circulant(&MATRIX_ROW, state);
        let sum = std::array::from_fn(|i| add(mixed[i], constants[i]));
        *state = if half % 2 == 0 { sum.map(power7) } else { root7(sum) };
    }
}

#[inline(always)]
fn permute_lanes<S: fearless_simd::Simd>(mut state: [Limbs<S>; 12]) -> [Limbs<S>; 12] {
    /// As many roots as fit in registers together.
    const AT_ONCE: usize = 4;
    for (half, constants) in ROUND_CONSTANTS.iter().enumerate() {
        state = simd::circulant(&MATRIX_ROW, state);
        simd::box_each::<S, AT_ONCE>(&mut state, constants, half % 2 == 1);
    }
    state
}
