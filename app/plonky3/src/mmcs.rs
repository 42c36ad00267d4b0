//! The commitment scheme.

use std::cmp::Reverse;
use std::sync::Arc;

use hashgrove::{CommitRequest, Engine};
use p3_commit::{BatchOpening, BatchOpeningRef, Mmcs};
use p3_field::{PackedValue, PrimeField64};
use p3_matrix::{Dimensions, Matrix};
use p3_merkle_tree::{MerkleCap, MerkleTreeError, MerkleTreeMmcs, PrunedMerklePaths};
use p3_symmetric::{CryptographicHasher, PseudoCompressionFunction};
use serde::{Deserialize, Serialize};

use crate::engines::Engines;
use crate::instance::{Instance, UnsupportedHash, elements_of, write_row};
use crate::prover_data::{ProverData, levels_above};

/// `MerkleTreeMmcs`, with its commitments made on a GPU. Verifying is left to the stock type.
///
/// Small matrices are hashed on the CPU, as all are where there is no GPU or it has failed. A failure prints one warning.
#[derive(Clone, Debug)]
pub struct GpuMmcs<P, PW, H, C, const N: usize, const DIGEST_ELEMS: usize> {
    stock: MerkleTreeMmcs<P, PW, H, C, N, DIGEST_ELEMS>,
    instance: Instance,
    engines: Arc<Engines>,
}

impl<P, PW, H, C, const N: usize, const DIGEST_ELEMS: usize> GpuMmcs<P, PW, H, C, N, DIGEST_ELEMS>
where
    P: PackedValue<Value: PrimeField64>,
    H: CryptographicHasher<P::Value, [P::Value; DIGEST_ELEMS]>,
    C: PseudoCompressionFunction<[P::Value; DIGEST_ELEMS], N>,
{
    /// As `MerkleTreeMmcs::new`.
    ///
    /// # Panics
    ///
    /// Where [`try_new`](Self::try_new) fails.
    pub fn new(hash: H, compress: C, cap_height: usize) -> Self {
        Self::try_new(hash, compress, cap_height).unwrap_or_else(|error| panic!("{error}"))
    }

    /// As [`new`](Self::new). It fails unless `hash` and `compress` are those of one of hashgrove's trees, constants included.
    pub fn try_new(hash: H, compress: C, cap_height: usize) -> Result<Self, UnsupportedHash> {
        let instance = Instance::of(&hash, &compress)?;
        Ok(Self { stock: MerkleTreeMmcs::new(hash, compress, cap_height), instance, engines: Arc::default() })
    }

    /// Commits with `engine`, which chooses the backend, the devices and the checks. By default all share one
    /// [`Engine::new`].
    pub fn with_engine(self, engine: Arc<Engine>) -> Self {
        Self { engines: Arc::new(Engines { given: Some(engine), ..Engines::default() }), ..self }
    }

    /// The height of its caps, where a tree is that tall.
    pub fn cap_height(&self) -> usize {
        self.stock.cap_height()
    }
}

impl<F, P, PW, H, C, const N: usize, const DIGEST_ELEMS: usize> Mmcs<F>
    for GpuMmcs<P, PW, H, C, N, DIGEST_ELEMS>
where
    F: PrimeField64,
    P: PackedValue<Value = F>,
    PW: PackedValue<Value = F>,
    H: CryptographicHasher<F, [F; DIGEST_ELEMS]> + CryptographicHasher<P, [PW; DIGEST_ELEMS]> + Sync,
    C: PseudoCompressionFunction<[F; DIGEST_ELEMS], N>
        + PseudoCompressionFunction<[PW; DIGEST_ELEMS], N>
        + Sync,
    [F; DIGEST_ELEMS]: Serialize + for<'de> Deserialize<'de>,
{
    type ProverData<M> = ProverData<M>;
    type Commitment = MerkleCap<F, [F; DIGEST_ELEMS]>;
    type Proof = Vec<[F; DIGEST_ELEMS]>;
    type MultiProof = PrunedMerklePaths<F, DIGEST_ELEMS>;
    type Error = MerkleTreeError;

    fn commit<M: Matrix<F>>(&self, inputs: Vec<M>) -> (Self::Commitment, ProverData<M>) {
        let dimensions = Vec::from_iter(inputs.iter().map(Matrix::dimensions));
        let path_length =
            self.stock.proof_arity_schedule(&dimensions).unwrap_or_else(|error| panic!("{error}")).len();
        let mut tallest_first = Vec::from_iter(&inputs);
        tallest_first.sort_by_key(|matrix| Reverse(matrix.height()));
        let cap_height = levels_above(tallest_first[0].height()) - path_length as u32;
        // Plonky3 lets a matrix enter above the cap, where it changes neither that nor any path.
        tallest_first.retain(|matrix| levels_above(matrix.height()) >= cap_height);

        let of_one_height = tallest_first.chunk_by(|a, b| a.height() == b.height());
        let matrices = Vec::from_iter(of_one_height.map(|matrices| side_by_side(self.instance, matrices)));
        let commitment = self
            .engines
            .commit(|| CommitRequest::new(self.instance.scheme, &matrices).cap_height(cap_height));
        drop(matrices);
        let cap = MerkleCap::new(commitment.cap().iter().map(elements_of).collect());
        (cap, ProverData { matrices: inputs, commitment: commitment.into() })
    }

    fn open_batch<M: Matrix<F>>(&self, index: usize, data: &ProverData<M>) -> BatchOpening<F, Self> {
        BatchOpening::new(data.rows(index), data.path(index))
    }

    fn open_multi_batch<M: Matrix<F>>(
        &self,
        indices: &[usize],
        data: &ProverData<M>,
    ) -> (Vec<Vec<Vec<F>>>, Self::MultiProof) {
        (indices.iter().map(|&index| data.rows(index)).collect(), data.pruned_paths(indices))
    }

    fn get_matrices<'a, M: Matrix<F>>(&self, data: &'a ProverData<M>) -> Vec<&'a M> {
        data.matrices.iter().collect()
    }

    fn verify_batch(
        &self,
        commit: &Self::Commitment,
        dimensions: &[Dimensions],
        index: usize,
        opening: BatchOpeningRef<'_, F, Self>,
    ) -> Result<(), MerkleTreeError> {
        self.stock.verify_batch(
            commit,
            dimensions,
            index,
            BatchOpeningRef::new(opening.opened_values, opening.opening_proof),
        )
    }

    fn verify_multi_batch<R: AsRef<[F]> + PartialEq>(
        &self,
        commit: &Self::Commitment,
        dimensions: &[Dimensions],
        indices: &[usize],
        opened_values: &[Vec<R>],
        proof: &Self::MultiProof,
    ) -> Result<(), MerkleTreeError> {
        self.stock.verify_multi_batch(commit, dimensions, indices, opened_values, proof)
    }
}

/// Some `matrices` of one height as one, which hashes alike and takes a GPU fewer launches.
fn side_by_side<'a, F: PrimeField64>(
    instance: Instance,
    matrices: &'a [&impl Matrix<F>],
) -> hashgrove::Matrix<'a> {
    let width = matrices.iter().map(|matrix| matrix.width()).sum();
    instance.matrix(matrices[0].height(), width, move |index, mut room| {
        for matrix in matrices {
            let own = room.split_off_mut(..matrix.width() * size_of::<F>()).expect("there is room for each");
            write_row(matrix.row(index).expect("they are of one height"), own);
        }
    })
}
