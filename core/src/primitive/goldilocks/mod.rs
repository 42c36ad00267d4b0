//! The Goldilocks field, of 2^64 − 2^32 + 1 elements.

mod scalar;
pub(super) mod simd;

pub use self::scalar::*;
use super::descriptor::repeat;
use super::{Field, Primitive, WgslVariant};
use crate::simd::{Simd, with_vectors};

/// The field's descriptor.
pub static FIELD: Field = Field {
    modulus: P,
    modulus_text: "2^64 - 2^32 + 1",
    element_bytes: 8,
    edge_cases: &[0, 1, (1 << 32) - 1, 1 << 32, 1 << 48, 1 << 63, P - 2, P - 1],
    has_montgomery_form: false,
};

/// A multiplication of two elements.
pub static MULTIPLICATION: Primitive = Primitive {
    name: "goldilocks-multiply",
    cpu_seconds: 3e-9,
    gpu_work: 1.0 / 64.0,
    rate_kernel: "rates/goldilocks_rate",
    constants: &[],
    wgsl_variant: Some(WgslVariant::Int64),
    tables: Vec::new,
    repeat_on_cpu: || match Simd::best().wide_vectors() {
        Some(vectors) => with_vectors!(vectors, token => simd::repeat_squaring(token)),
        None => 8 * repeat([2, 3, 5, 7, 11, 13, 17, 19], |state| *state = state.map(|x| multiply(x, x))),
    },
};
