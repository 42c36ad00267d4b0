//! `GpuMmcs` beside `p3-merkle-tree`, on seeded random shapes, caps and openings.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hashgrove::{CommitRequest, Engine};
use hashgrove_plonky3::GpuMmcs;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::seeded;
use hashgrove_tests::trial::Missing;
use p3_baby_bear::{BabyBear, default_babybear_poseidon2_16, default_babybear_poseidon2_24};
use p3_commit::{BatchOpeningRef, ExtensionMmcs, Mmcs};
use p3_field::extension::BinomialExtensionField;
use p3_field::{BasedVectorSpace, PrimeField64};
use p3_goldilocks::{Goldilocks, default_goldilocks_poseidon2_8};
use p3_koala_bear::{
    KoalaBear, Poseidon2KoalaBear, default_koalabear_poseidon2_16, default_koalabear_poseidon2_24,
};
use p3_matrix::Matrix;
use p3_matrix::bitrev::BitReversibleMatrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::horizontally_truncated::HorizontallyTruncated;
use p3_merkle_tree::{MerkleCap, MerkleTreeMmcs, PrunedMerklePaths};
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, tests_of};

/// Makes the stock scheme and ours over field `$F`, from an engine and a cap's height.
macro_rules! pair {
    ($F:ty, $digest:literal, $rows:ident: $rows_width:literal, $nodes:ident) => {
        |engine: &Arc<Engine>, cap_height: usize| {
            let hash = PaddingFreeSponge::<_, $rows_width, { $rows_width - $digest }, $digest>::new($rows());
            let compress = TruncatedPermutation::<_, 2, $digest, { 2 * $digest }>::new($nodes());
            let stock =
                MerkleTreeMmcs::<$F, $F, _, _, 2, $digest>::new(hash.clone(), compress.clone(), cap_height);
            (
                stock,
                GpuMmcs::<$F, $F, _, _, 2, $digest>::new(hash, compress, cap_height)
                    .with_engine(engine.clone()),
            )
        }
    };
}

macro_rules! koalabear {
    () => {
        pair!(KoalaBear, 8, default_koalabear_poseidon2_16: 16, default_koalabear_poseidon2_16)
    };
}

pub fn tests(backend: Backend) -> Vec<Test> {
    macro_rules! shapes {
        ($name:literal, $pair:expr) => {
            Test::new(concat!("shapes::", $name), move || random_shapes(backend, $pair))
        };
    }
    let of_koalabear = shapes!("poseidon2-koalabear", koalabear!());
    if backend == Backend::WgpuLowLimits {
        return vec![of_koalabear];
    }
    let others = [
        shapes!(
            "poseidon2-babybear",
            pair!(BabyBear, 8, default_babybear_poseidon2_16: 16, default_babybear_poseidon2_16)
        ),
        shapes!(
            "poseidon2-babybear-w24",
            pair!(BabyBear, 8, default_babybear_poseidon2_24: 24, default_babybear_poseidon2_16)
        ),
        shapes!(
            "poseidon2-koalabear-w24",
            pair!(KoalaBear, 8, default_koalabear_poseidon2_24: 24, default_koalabear_poseidon2_16)
        ),
        shapes!(
            "poseidon2-plonky3",
            pair!(Goldilocks, 4, default_goldilocks_poseidon2_8: 8, default_goldilocks_poseidon2_8)
        ),
    ];
    let mut tests = tests_of![backend: views_and_extension_fields_are_taken];
    tests.extend(match backend {
        Backend::Cpu => tests_of![backend: it_panics_where_plonky3_does, other_constants_are_refused],
        _ => tests_of![backend: a_failed_gpu_means_the_cpu],
    });
    tests.push(of_koalabear);
    tests.extend(backend.sample(others, 2));
    tests
}

fn random_matrix<F: PrimeField64>(rng: &mut ChaCha8Rng, height: usize, width: usize) -> RowMajorMatrix<F> {
    let element = |_| if rng.random_ratio(1, 8) { F::NEG_ONE } else { F::from_u64(rng.random()) };
    RowMajorMatrix::new((0..height * width).map(element).collect(), width)
}

/// A scheme with the stock one's types, whose digests are `DIGEST` elements of `F`.
trait Alike<T: Send + Sync + Clone, F, const DIGEST: usize>:
    Mmcs<
        T,
        Commitment = MerkleCap<F, [F; DIGEST]>,
        Proof = Vec<[F; DIGEST]>,
        MultiProof = PrunedMerklePaths<F, DIGEST>,
    >
{
}

impl<T: Send + Sync + Clone, F, const DIGEST: usize, M> Alike<T, F, DIGEST> for M where
    M: Mmcs<
            T,
            Commitment = MerkleCap<F, [F; DIGEST]>,
            Proof = Vec<[F; DIGEST]>,
            MultiProof = PrunedMerklePaths<F, DIGEST>,
        >
{
}

/// Both give the same cap and the same openings of the `matrices`, and accept ours.
fn assert_alike<T, F: PrimeField64, M: Matrix<T>, const DIGEST: usize>(
    (stock, ours): (impl Alike<T, F, DIGEST>, impl Alike<T, F, DIGEST>),
    matrices: impl Fn() -> Vec<M>,
    rng: &mut ChaCha8Rng,
) where
    T: Send + Sync + Clone + PartialEq,
{
    let dimensions = Vec::from_iter(matrices().iter().map(Matrix::dimensions));
    let ((expected, their_data), (cap, data)) = (stock.commit(matrices()), ours.commit(matrices()));
    assert!(cap == expected, "{dimensions:?}");
    let size = ours.get_max_height(&data);
    let mut indices = Vec::from_iter((0..6).map(|_| rng.random_range(0..size)));
    indices.extend([size - 1, 0, indices[0], indices[1] / 2 * 2]);
    for &index in &indices[4..8] {
        let (rows, path) = ours.open_batch(index, &data).unpack();
        assert!(
            (rows.clone(), path.clone()) == stock.open_batch(index, &their_data).unpack(),
            "{index} of {dimensions:?}"
        );
        ours.verify_batch(&cap, &dimensions, index, BatchOpeningRef::new(&rows, &path)).unwrap();
    }
    let ((rows, proof), theirs) =
        (ours.open_multi_batch(&indices, &data), stock.open_multi_batch(&indices, &their_data));
    assert!(
        rows == theirs.0 && proof.sibling_hashes == theirs.1.sibling_hashes,
        "{indices:?} of {dimensions:?}"
    );
    ours.verify_multi_batch(&cap, &dimensions, &indices, &rows, &proof).unwrap();
}

/// Heights lie either side of a subtree's, and some matrices are shorter than the cap.
fn random_shapes<
    F: PrimeField64,
    const DIGEST: usize,
    Stock: Alike<F, F, DIGEST>,
    Ours: Alike<F, F, DIGEST>,
>(
    backend: Backend,
    pair: impl Fn(&Arc<Engine>, usize) -> (Stock, Ours),
) -> Result<(), Missing> {
    let (engine, rng) = (Arc::new(backend.engine(NO_KNOBS)?), &mut seeded(24));
    let mut sizes = vec![1usize, 2, 3, 5, 64, 255, 257, 512, 773];
    if !backend.is_emulated() && backend != Backend::Cpu {
        sizes.extend([4096, 65_535, 65_536 + 257]);
    }
    for size in sizes {
        let height = size.next_power_of_two().ilog2();
        let mut levels =
            Vec::from_iter((0..rng.random_range(0..5)).map(|_| rng.random_range(0..=height)).chain([0]));
        levels.shuffle(rng);
        let mut matrices = Vec::new();
        for level in levels {
            let width = rng.random_range(1..20);
            matrices.push(random_matrix::<F>(rng, ((size - 1) >> level) + 1, width));
        }
        // Plonky3 takes a cap that is too tall as the tallest, and refuses some of a ragged tree.
        let cap_height = rng.random_range(0..=if size.is_power_of_two() { height + 1 } else { 2 });
        assert_alike(pair(&engine, cap_height as usize), || matrices.clone(), rng);
    }
    assert_has_not_failed(&engine);
    Ok(())
}

fn views_and_extension_fields_are_taken(backend: Backend) -> Result<(), Missing> {
    type Quartic = BinomialExtensionField<KoalaBear, 4>;
    let (engine, rng) = (Arc::new(backend.engine(NO_KNOBS)?), &mut seeded(4));
    let (wide, short) = (random_matrix::<KoalaBear>(rng, 256, 12), random_matrix(rng, 64, 4));
    assert_alike(koalabear!()(&engine, 1), || vec![wide.as_view().bit_reverse_rows()], rng);
    for widths in [[5, 0], [0, 3]] {
        let cut = |(matrix, width)| HorizontallyTruncated::new(matrix, width).unwrap();
        assert_alike(
            koalabear!()(&engine, 0),
            || [wide.as_view(), short.as_view()].into_iter().zip(widths).map(cut).collect(),
            rng,
        );
    }
    let (stock, ours) = koalabear!()(&engine, 2);
    let extended = RowMajorMatrix::new(Quartic::reconstitute_from_base(wide.values.clone()), 3);
    assert_alike::<Quartic, _, _, 8>(
        (ExtensionMmcs::new(stock), ExtensionMmcs::new(ours)),
        || vec![extended.clone()],
        rng,
    );
    assert_has_not_failed(&engine);
    Ok(())
}

/// `GpuMmcs` hides a GPU's failure, after which the engine itself refuses all work.
fn assert_has_not_failed(engine: &Engine) {
    let matrix = [hashgrove::Matrix::new(&[0; 1024], 1)];
    engine.commit(CommitRequest::new("poseidon2-koalabear".parse().unwrap(), &matrix)).unwrap();
}

fn a_failed_gpu_means_the_cpu(backend: Backend) -> Result<(), Missing> {
    let (device, rng) = (Arc::new(Faulty::new(backend.device()?, Fault::Fail, 1..9)), &mut seeded(5));
    let engine = Arc::new(engine_on(vec![device.clone()], NO_KNOBS));
    let matrix = random_matrix::<KoalaBear>(rng, 256, 3);
    (0..2).for_each(|_| assert_alike(koalabear!()(&engine, 0), || vec![matrix.clone()], rng));
    assert_eq!(device.chunks(), 2, "it passed its test, failed, and was not used again");
    Ok(())
}

fn it_panics_where_plonky3_does(backend: Backend) -> Result<(), Missing> {
    let (engine, rng) = (Arc::new(backend.engine(NO_KNOBS)?), &mut seeded(6));
    for (heights, cap_height) in
        [(&[][..], 0), (&[0], 0), (&[8, 0], 0), (&[8, 3], 0), (&[7, 8], 0), (&[9], 3)]
    {
        let matrices =
            Vec::from_iter(heights.iter().map(|&height| random_matrix::<KoalaBear>(rng, height, 2)));
        let (stock, ours) = koalabear!()(&engine, cap_height);
        assert!(catch_unwind(AssertUnwindSafe(|| stock.commit(matrices.clone()))).is_err(), "{heights:?}");
        assert!(catch_unwind(AssertUnwindSafe(|| ours.commit(matrices.clone()))).is_err(), "{heights:?}");
    }
    Ok(())
}

fn other_constants_are_refused(_: Backend) -> Result<(), Missing> {
    let (usual, random) =
        (default_koalabear_poseidon2_16(), Poseidon2KoalaBear::<16>::new_from_rng_128(&mut seeded(7)));
    let with = |rows: &Poseidon2KoalaBear<16>, nodes: &Poseidon2KoalaBear<16>| {
        let (hash, compress) = (
            PaddingFreeSponge::<_, 16, 8, 8>::new(rows.clone()),
            TruncatedPermutation::<_, 2, 8, 16>::new(nodes.clone()),
        );
        GpuMmcs::<KoalaBear, KoalaBear, _, _, 2, 8>::try_new(hash, compress, 0).is_ok()
    };
    assert_eq!([with(&usual, &usual), with(&random, &usual), with(&usual, &random)], [true, false, false]);
    let (hash, compress) = (
        PaddingFreeSponge::<_, 16, 12, 8>::new(usual.clone()),
        TruncatedPermutation::<_, 2, 8, 16>::new(usual),
    );
    assert!(GpuMmcs::<KoalaBear, KoalaBear, _, _, 2, 8>::try_new(hash, compress, 0).is_err(), "another rate");
    Ok(())
}
