//! Plonky3's Merkle commitments on any GPU.
//!
//! [`GpuMmcs`] takes the place of `MerkleTreeMmcs`, with the same parameters. Its commitments and proofs are of the same
//! types and the same bytes, so a stock verifier accepts them.
//!
//! ```
//! use hashgrove_plonky3::GpuMmcs;
//! use p3_commit::Mmcs;
//! use p3_field::{Field, PrimeCharacteristicRing};
//! use p3_koala_bear::{KoalaBear, Poseidon2KoalaBear, default_koalabear_poseidon2_16};
//! use p3_matrix::dense::RowMajorMatrix;
//! use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
//!
//! type Packed = <KoalaBear as Field>::Packing;
//! type Hash = PaddingFreeSponge<Poseidon2KoalaBear<16>, 16, 8, 8>;
//! type Compress = TruncatedPermutation<Poseidon2KoalaBear<16>, 2, 8, 16>;
//! type ValMmcs = GpuMmcs<Packed, Packed, Hash, Compress, 2, 8>;
//!
//! let permutation = default_koalabear_poseidon2_16();
//! let mmcs = ValMmcs::new(Hash::new(permutation.clone()), Compress::new(permutation), 0);
//! let (commitment, data) = mmcs.commit_matrix(RowMajorMatrix::new(vec![KoalaBear::ONE; 4096], 4));
//! let opening = mmcs.open_batch(7, &data);
//! # assert_eq!((commitment.num_roots(), opening.opening_proof.len()), (1, 10));
//! ```

mod engines;
mod instance;
mod mmcs;
mod prover_data;

pub use hashgrove;

pub use self::instance::UnsupportedHash;
pub use self::mmcs::GpuMmcs;
pub use self::prover_data::ProverData;
