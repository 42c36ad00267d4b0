//! Which of hashgrove's trees a prover's hash and compression are.

use hashgrove::{CommitRequest, Digest, Matrix, TreeScheme};
use p3_field::PrimeField64;
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};

use crate::engines;

const TREES: [&str; 5] = [
    "poseidon2-babybear",
    "poseidon2-babybear-w24",
    "poseidon2-koalabear",
    "poseidon2-koalabear-w24",
    "poseidon2-plonky3",
];

/// Rows shorter than any rate, as long as each, and of several blocks with a partial one last.
const PROBE_WIDTHS: [usize; 6] = [1, 4, 8, 16, 32, 51];

/// A hash or a compression that hashgrove does not have, such as a permutation with random constants.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "hashgrove has no tree with this hash and compression. It has PaddingFreeSponge and TruncatedPermutation over \
     default_babybear_poseidon2_16 or _24, default_koalabear_poseidon2_16 or _24, and default_goldilocks_poseidon2_8, \
     with two children to a node"
)]
#[non_exhaustive]
pub struct UnsupportedHash;

/// A tree, and how elements are handed to it.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub scheme: TreeScheme,
    /// Whether `to_unique_u64` gives an element's Montgomery form, which saves converting it.
    pub is_montgomery: bool,
}

impl Instance {
    /// The tree that gives the same roots as `hash` and `compress`. Their constants are private, so they are tried.
    pub fn of<F: PrimeField64, const N: usize, const DIGEST: usize>(
        hash: &impl CryptographicHasher<F, [F; DIGEST]>,
        compress: &impl PseudoCompressionFunction<[F; DIGEST], N>,
    ) -> Result<Self, UnsupportedHash> {
        let schemes =
            TREES.into_iter().map(|name| name.parse::<TreeScheme>().expect("it is in the catalogue"));
        let is_alike = |scheme: &TreeScheme| {
            N == 2
                && scheme.modulus() == Some(F::ORDER_U64)
                && scheme.element_len() == Some(size_of::<F>())
                && scheme.digest_len() == DIGEST * size_of::<F>()
        };
        let is_montgomery = F::ONE.to_unique_u64() != 1;
        let mut candidates = schemes.filter(is_alike).map(|scheme| Self { scheme, is_montgomery });
        candidates
            .find(|own| PROBE_WIDTHS.iter().all(|&width| own.agrees(hash, compress, width)))
            .ok_or(UnsupportedHash)
    }

    /// Whether it has the same root over two rows of this `width`.
    fn agrees<F: PrimeField64, const N: usize, const DIGEST: usize>(
        self,
        hash: &impl CryptographicHasher<F, [F; DIGEST]>,
        compress: &impl PseudoCompressionFunction<[F; DIGEST], N>,
        width: usize,
    ) -> bool {
        let row =
            |index: usize| F::GENERATOR.exp_u64(0x9e37_79b9 + index as u64).powers().skip(1).take(width);
        let theirs = compress.compress(std::array::from_fn(|index| hash.hash_iter(row(index))));
        let matrix = [self.matrix(2, width, |index, room| write_row(row(index), room))];
        elements_of::<F, DIGEST>(&engines::on_cpu(CommitRequest::new(self.scheme, &matrix)).root()) == theirs
    }

    /// The matrix whose rows `write` writes with [`write_row`].
    pub fn matrix<'a>(
        self,
        height: usize,
        width: usize,
        write: impl Fn(usize, &mut [u8]) + Send + Sync + 'a,
    ) -> Matrix<'a> {
        let matrix = Matrix::from_rows(height, width, write);
        if self.is_montgomery { matrix.montgomery() } else { matrix }
    }
}

/// Fills `room` with the elements of `row`.
#[inline]
pub fn write_row<F: PrimeField64>(row: impl IntoIterator<Item = F>, room: &mut [u8]) {
    for (slot, element) in room.chunks_exact_mut(size_of::<F>()).zip(row) {
        slot.copy_from_slice(&element.to_unique_u64().to_le_bytes()[..size_of::<F>()]);
    }
}

/// The elements of `digest`.
pub fn elements_of<F: PrimeField64, const DIGEST: usize>(digest: &Digest) -> [F; DIGEST] {
    std::array::from_fn(|at| {
        let mut bytes = [0; 8];
        bytes[..size_of::<F>()].copy_from_slice(&digest.as_ref()[at * size_of::<F>()..][..size_of::<F>()]);
        F::from_u64(u64::from_le_bytes(bytes))
    })
}
