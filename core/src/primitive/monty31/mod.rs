//! BabyBear and KoalaBear, two fields of 31 bits, and Plonky3's Poseidon2 over each.
//!
//! The reference works on canonical elements. The SIMD and the kernels keep them in Montgomery form.

mod poseidon2;
mod simd;

use std::hint::black_box;
use std::sync::LazyLock;

use self::poseidon2::{Constants, Poseidon2};
use super::field::whole_state;
use super::{Field, PERMUTED_AT_ONCE, Permutation, Primitive, Table, WgslVariant};
use crate::simd::{Simd, with_vectors};

const BABYBEAR_P: u32 = 0x7800_0001;
const KOALABEAR_P: u32 = 0x7f00_0001;

/// The descriptor of BabyBear.
pub static BABYBEAR: Field = field(BABYBEAR_P, "2^31 - 2^27 + 1", &edge_cases(BABYBEAR_P));
/// The descriptor of KoalaBear.
pub static KOALABEAR: Field = field(KOALABEAR_P, "2^31 - 2^24 + 1", &edge_cases(KOALABEAR_P));

const fn field(modulus: u32, modulus_text: &'static str, edge_cases: &'static [u64]) -> Field {
    Field { modulus: modulus as u64, modulus_text, element_bytes: 4, edge_cases, has_montgomery_form: true }
}

const fn edge_cases(modulus: u32) -> [u64; 8] {
    let p = modulus as u64;
    [0, 1, (1 << 16) - 1, (1 << 24) - 1, 1 << 30, p / 2, p - 2, p - 1]
}

/// Defines an instance's descriptor. Its SIMD form gets the instance as a constant, so that no multiplication by the
/// diagonal is left.
macro_rules! permutation {
    ($(#[$doc:meta])* $descriptor:ident: $name:literal, $field:ident, $instance:ident, $gpu_work:literal) => {
        $(#[$doc])*
        pub static $descriptor: Permutation = {
            const INSTANCE: Poseidon2<{ poseidon2::$instance.diagonal.len() }> = poseidon2::$instance;
            const FOR_KERNELS: &[(&str, u32)] = &INSTANCE.kernel_constants();
            static CONSTANTS: LazyLock<Constants> = LazyLock::new(|| INSTANCE.constants());
            static PRIMITIVE: Primitive = Primitive {
                name: $name,
                cpu_seconds: 200e-9 / 4.0 * $gpu_work,
                gpu_work: $gpu_work,
                rate_kernel: "rates/poseidon2_31_rate",
                constants: FOR_KERNELS,
                wgsl_variant: Some(WgslVariant::Int64),
                tables,
                repeat_on_cpu: || repeat(&$descriptor),
            };
            Permutation {
                field: &$field,
                width: INSTANCE.diagonal.len(),
                primitive: &PRIMITIVE,
                calls: 1,
                takes_roots: false,
                permute: |state| INSTANCE.permute(&CONSTANTS, whole_state(state)),
                permute_each: |simd, columns| {
                    let (vectors, constants) = (simd.vectors.expect("the caller has checked for lanes"), &*CONSTANTS);
                    with_vectors!(vectors, token => simd::permute_each(token, &INSTANCE, constants, columns))
                },
                file: "primitive/poseidon2_31",
                constants: FOR_KERNELS.split_at(1).1,
                tables,
            }
        };
    };
}

permutation! {
    /// Plonky3's `default_babybear_poseidon2_16`.
    BABYBEAR_16: "poseidon2-babybear-16", BABYBEAR, BABYBEAR_16, 5.0
}
permutation! {
    /// Plonky3's `default_babybear_poseidon2_24`.
    BABYBEAR_24: "poseidon2-babybear-24", BABYBEAR, BABYBEAR_24, 8.0
}
permutation! {
    /// Plonky3's `default_koalabear_poseidon2_16`.
    KOALABEAR_16: "poseidon2-koalabear-16", KOALABEAR, KOALABEAR_16, 4.0
}
permutation! {
    /// Plonky3's `default_koalabear_poseidon2_24`.
    KOALABEAR_24: "poseidon2-koalabear-24", KOALABEAR, KOALABEAR_24, 6.5
}

/// Each table has the entries of every instance, which knows where its own start.
fn tables() -> Vec<Table> {
    use poseidon2::{BABYBEAR_16 as A, BABYBEAR_24 as B, KOALABEAR_16 as C, KOALABEAR_24 as D};
    let constants =
        [A.constants(), B.constants(), C.constants(), D.constants()].map(|own| own.folded).concat();
    let diagonals = [&A.diagonal[..], &B.diagonal, &C.diagonal, &D.diagonal].concat();
    vec![
        Table { is_uniform: true, ..Table::new("POSEIDON2_31_CONSTANTS", constants) },
        Table::new("POSEIDON2_31_NUMERATORS", diagonals.iter().map(|entry| entry.0.cast_unsigned())),
        Table::new("POSEIDON2_31_HALVINGS", diagonals.iter().map(|entry| entry.1)),
    ]
}

/// Applies `permutation` many times on this core, and returns how often.
fn repeat(permutation: &Permutation) -> usize {
    const ROUNDS: usize = 64;
    let (simd, columns) = (Simd::best(), &mut vec![[1; PERMUTED_AT_ONCE]; permutation.width]);
    if !permutation.has_lanes_in(simd) {
        let state = &mut vec![1; permutation.width];
        (0..ROUNDS).for_each(|_| (permutation.permute)(black_box(state)));
        return ROUNDS;
    }
    (0..ROUNDS).for_each(|_| (permutation.permute_each)(simd, black_box(columns)));
    ROUNDS * PERMUTED_AT_ONCE
}
