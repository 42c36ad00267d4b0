//! Times one commitment: by Plonky3, by `GpuMmcs`, and to a matrix that is already on a CUDA card.

use std::error::Error;
use std::time::Instant;

use clap::Parser;
use hashgrove::{Check, CommitRequest, Engine, Matrix, TreeScheme};
use hashgrove_plonky3::GpuMmcs;
use p3_baby_bear::{BabyBear, default_babybear_poseidon2_16};
use p3_commit::Mmcs;
use p3_field::PrimeField32;
use p3_koala_bear::{KoalaBear, default_koalabear_poseidon2_16};
use p3_matrix::dense::RowMajorMatrixView;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{CryptographicPermutation, PaddingFreeSponge, TruncatedPermutation};

#[derive(Parser)]
struct Options {
    /// The matrix has 2^N rows
    #[arg(long, value_name = "N", default_value_t = 18)]
    log_rows: u32,
    /// Its columns
    #[arg(long, default_value_t = 256)]
    columns: usize,
    /// What cargo passes to every benchmark
    #[arg(long, hide = true)]
    bench: bool,
}

/// Prints the median of five runs, after two that start the GPU and compile its kernels.
fn time<T>(what: &str, run: impl Fn() -> T) {
    let once = |_| {
        let began = Instant::now();
        let _result = run();
        began.elapsed()
    };
    let mut times = Vec::from_iter((0..7).map(once)).split_off(2);
    times.sort();
    println!("  {what:44}{:9.2} ms", 1000.0 * times[2].as_secs_f64());
}

fn measure<F, P>(scheme: TreeScheme, permutation: P, options: &Options) -> Result<(), Box<dyn Error>>
where
    F: PrimeField32,
    P: CryptographicPermutation<[F; 16]> + CryptographicPermutation<[F::Packing; 16]>,
{
    let columns = options.columns;
    println!("{scheme}, 2^{} rows of {columns}", options.log_rows);
    let values = F::GENERATOR.powers().collect_n(columns << options.log_rows);
    let hash = PaddingFreeSponge::<_, 16, 8, 8>::new(permutation.clone());
    let compress = TruncatedPermutation::<_, 2, 8, 16>::new(permutation);
    let stock = MerkleTreeMmcs::<F::Packing, F::Packing, _, _, 2, 8>::new(hash.clone(), compress.clone(), 0);
    let ours = GpuMmcs::<F::Packing, F::Packing, _, _, 2, 8>::new(hash, compress, 0);
    let matrix = RowMajorMatrixView::new(&values, columns);
    assert!(ours.commit_matrix(matrix).0 == stock.commit_matrix(matrix).0);
    time("MerkleTreeMmcs", || stock.commit_matrix(matrix));
    time("GpuMmcs, check: auto", || ours.commit_matrix(matrix));

    let words = Vec::from_iter(values.iter().map(|value| value.to_unique_u32().to_le_bytes()));
    for check in [Check::Sample, Check::Auto] {
        let engine = Engine::builder().check(check).build()?;
        let mut buffer = match engine.device_buffer(4 * values.len()) {
            Ok(buffer) => buffer,
            Err(error) => {
                println!("  not timed on a device: {error}");
                break;
            }
        };
        buffer.write(0, words.as_flattened())?;
        let on_device = || Matrix::on_device(&buffer, columns).montgomery();
        for (layout, matrix) in [("row-major", [on_device()]), ("column-major", [on_device().column_major()])]
        {
            let commit = || engine.commit(CommitRequest::new(scheme, &matrix).without_openings());
            commit()?;
            time(&format!("on the device, {layout}, check: {check}"), commit);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    measure::<KoalaBear, _>("poseidon2-koalabear".parse()?, default_koalabear_poseidon2_16(), &options)?;
    measure::<BabyBear, _>("poseidon2-babybear".parse()?, default_babybear_poseidon2_16(), &options)
}
