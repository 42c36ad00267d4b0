//! What a prover keeps of a commitment.

use std::sync::Arc;

use hashgrove::Commitment;
use p3_field::PrimeField64;
use p3_matrix::Matrix;
use p3_merkle_tree::PrunedMerklePaths;

use crate::instance::elements_of;

/// The matrices that a [`GpuMmcs`](crate::GpuMmcs) has committed to, and the nodes that open them.
#[derive(Clone, Debug)]
pub struct ProverData<M> {
    pub(crate) matrices: Vec<M>,
    pub(crate) commitment: Arc<Commitment>,
}

/// The levels above a matrix of this `height`.
pub fn levels_above(height: usize) -> u32 {
    height.next_power_of_two().ilog2()
}

impl<M> ProverData<M> {
    /// Each matrix's row at `index` of the tallest.
    pub(crate) fn rows<F: PrimeField64>(&self, index: usize) -> Vec<Vec<F>>
    where
        M: Matrix<F>,
    {
        let size = self.commitment.size() as usize;
        assert!(index < size, "index {index} out of bounds for height {size}");
        let row_of = |matrix: &M| {
            let own = index >> (levels_above(size) - levels_above(matrix.height()));
            matrix.row(own).expect("the heights were checked").into_iter().collect()
        };
        self.matrices.iter().map(row_of).collect()
    }

    pub(crate) fn path<F: PrimeField64, const DIGEST: usize>(&self, index: usize) -> Vec<[F; DIGEST]> {
        self.commitment
            .path(index as u64)
            .unwrap_or_else(|error| panic!("{error}"))
            .iter()
            .map(elements_of)
            .collect()
    }

    /// The siblings that a verifier cannot compute from the rows at `indices`: level by level, from the left.
    pub(crate) fn pruned_paths<F: PrimeField64, const DIGEST: usize>(
        &self,
        indices: &[usize],
    ) -> PrunedMerklePaths<F, DIGEST> {
        let mut paths = Vec::from_iter(indices.iter().map(|&index| (index, self.path(index))));
        paths.sort_by_key(|&(index, _)| index);
        let mut sibling_hashes = Vec::new();
        for level in 0..paths.first().map_or(0, |(_, path)| path.len()) {
            paths.dedup_by_key(|(index, _)| *index >> level);
            for family in paths.chunk_by(|(a, _), (b, _)| a >> level >> 1 == b >> level >> 1) {
                if let [(_, path)] = family {
                    sibling_hashes.push(path[level]);
                }
            }
        }
        PrunedMerklePaths { sibling_hashes }
    }
}
