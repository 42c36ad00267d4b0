//! Proves one statement with `p3-uni-stark` and FRI twice, with either `Mmcs`, and prints both times.
//!
//! The statement is that each column of a trace was cubed from one row to the next.

use std::time::{Duration, Instant};

use clap::Parser;
use hashgrove_plonky3::GpuMmcs;
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_challenger::DuplexChallenger;
use p3_commit::{ExtensionMmcs, Mmcs};
use p3_dft::Radix2DitParallel;
use p3_field::extension::BinomialExtensionField;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_koala_bear::{KoalaBear, Poseidon2KoalaBear, default_koalabear_poseidon2_16};
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::{MerkleCap, MerkleTreeMmcs};
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::{StarkConfig, prove, verify};

type Val = KoalaBear;
type Packed = <Val as Field>::Packing;
type Challenge = BinomialExtensionField<Val, 4>;
type Permutation = Poseidon2KoalaBear<16>;
type Hash = PaddingFreeSponge<Permutation, 16, 8, 8>;
type Compress = TruncatedPermutation<Permutation, 2, 8, 16>;
type Challenger = DuplexChallenger<Val, Permutation, 16, 8>;
type Pcs<M> = TwoAdicFriPcs<Val, Radix2DitParallel<Val>, M, ExtensionMmcs<Val, Challenge, M>>;
type Config<M> = StarkConfig<Pcs<M>, Challenge, Challenger>;

// All that differs between the two provers.
type Stock = MerkleTreeMmcs<Packed, Packed, Hash, Compress, 2, 8>;
type OnGpu = GpuMmcs<Packed, Packed, Hash, Compress, 2, 8>;

const CAP_HEIGHT: usize = 3;

#[derive(Parser)]
struct Options {
    /// The trace has 2^N rows
    #[arg(long, value_name = "N", default_value_t = 18, value_parser = clap::value_parser!(u8).range(1..=22))]
    log_rows: u8,
    /// The trace's columns
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..))]
    columns: u16,
}

struct Cubes {
    columns: usize,
}

impl<F> BaseAir<F> for Cubes {
    fn width(&self) -> usize {
        self.columns
    }
}

impl<AB: AirBuilder> Air<AB> for Cubes {
    fn eval(&self, builder: &mut AB) {
        let main = builder.main();
        for (&own, &next) in main.current_slice().iter().zip(main.next_slice()) {
            builder.when_transition().assert_eq(own.into().cube(), next);
        }
    }
}

impl Cubes {
    fn trace(&self, rows: usize) -> RowMajorMatrix<Val> {
        let mut values = Vec::from_iter((0..self.columns).map(|column| Val::from_usize(column + 2)));
        for above in 0..(rows - 1) * self.columns {
            values.push(values[above].cube());
        }
        RowMajorMatrix::new(values, self.columns)
    }
}

fn config<M: Mmcs<Val>>(new: fn(Hash, Compress, usize) -> M) -> Config<M> {
    let permutation = default_koalabear_poseidon2_16();
    let mmcs = new(Hash::new(permutation.clone()), Compress::new(permutation.clone()), CAP_HEIGHT);
    let fri = FriParameters {
        log_blowup: 1,
        log_final_poly_len: 0,
        max_log_arity: 3,
        num_queries: 100,
        // Threads race to grind, so with any proof of work no two proofs would be the same bytes.
        batch_proof_of_work_bits: 0,
        commit_proof_of_work_bits: 0,
        query_proof_of_work_bits: 0,
        mmcs: ExtensionMmcs::new(mmcs.clone()),
    };
    StarkConfig::new(Pcs::new(Radix2DitParallel::default(), mmcs, fri), Challenger::new(permutation))
}

/// The bytes of a proof, and the time that it took.
fn timed_proof<M>(config: &Config<M>, air: &Cubes, rows: usize) -> (Vec<u8>, Duration)
where
    M: Mmcs<Val, Commitment = MerkleCap<Val, [Val; 8]>, MultiProof: Sync, Error: Sync>,
{
    let (trace, began) = (air.trace(rows), Instant::now());
    let proof = prove(config, air, trace, &[]).expect("the trace meets the constraints");
    let time = began.elapsed();
    (postcard::to_allocvec(&proof).expect("a proof can be written"), time)
}

/// The times of the stock prover and of ours. It panics unless their proofs are the same, and the stock verifier accepts ours.
fn compare(air: &Cubes, rows: usize) -> [Duration; 2] {
    let (stock, on_gpu) = (config(Stock::new), config(OnGpu::new));
    let (theirs, ours) = (timed_proof(&stock, air, rows), timed_proof(&on_gpu, air, rows));
    assert!(ours.0 == theirs.0, "the proofs differ");
    verify(&stock, air, &postcard::from_bytes(&ours.0).expect("it is a stock proof"), &[])
        .expect("it is valid");
    [theirs.1, ours.1]
}

fn main() {
    let Options { log_rows, columns } = Options::parse();
    println!("2^{log_rows} rows of {columns} columns, over KoalaBear");
    // The GPU starts once the commitments so far would have paid for that, and the very first run compiles its kernels.
    for round in ["first", "second", "third"] {
        let [stock, ours] =
            compare(&Cubes { columns: columns.into() }, 1 << log_rows).map(|time| time.as_secs_f64());
        println!(
            "{round:6} proof: MerkleTreeMmcs {stock:.3} s, GpuMmcs {ours:.3} s, a speed-up of {:.2}",
            stock / ours
        );
    }
    println!("the proofs are the same bytes, and the stock verifier accepts them");
}

#[test]
fn the_proof_is_the_stock_provers() {
    compare(&Cubes { columns: 11 }, 512);
}
