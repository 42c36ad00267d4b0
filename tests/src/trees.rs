//! Inputs for tests of Merkle trees.

use hashgrove::TreeScheme;
use hashgrove_core::merkle::TreeKind;
use hashgrove_core::primitive::goldilocks;

use crate::field::random_elements;
use crate::seeded;

/// Either side of a warp, a block, and the short and the tall subtree.
pub const BOUNDARY_SIZES: [usize; 23] = [
    1, 2, 3, 5, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 513, 4095, 4096, 4097, 4353, 8193,
];

/// `count` leaves side by side, and the length of each. A field tree's have the usual width, or so many `elements`.
pub fn random_leaves(scheme: TreeScheme, count: usize, elements: Option<usize>) -> (Vec<u8>, usize) {
    let usual = match (scheme.is_over_field(), scheme.is_insecure()) {
        (false, _) => 4,
        (true, false) => 8,
        (true, true) => 2,
    };
    let width = elements.unwrap_or(usual);
    // Other trees' leaves may be any bytes.
    let field = <&TreeKind>::from(scheme).suite.field().unwrap_or(&goldilocks::FIELD);
    (random_elements(field, &mut seeded(width as u64), count * width), field.element_bytes * width)
}

/// The first, the last, and a few between.
pub fn some_of(size: usize) -> Vec<u64> {
    [0, size / 3, size / 2, size * 15 / 16, size - 1].map(|index| index as u64).into()
}
