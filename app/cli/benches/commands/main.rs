//! Commands as a user types them, timed as whole processes, with their peak memory.
//!
//!     cargo bench --package hashgrove-cli --no-default-features --bench commands -- --folder /dev/shm

mod inputs;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, io};

use clap::Parser;
use sha2::{Digest, Sha256};
use wait4::Wait4;

#[derive(Parser)]
struct Options {
    /// Time only the groups with these names: binary, hex, csv, airdrop, ggm, files, batch, lms
    groups: Vec<String>,
    /// Where to make the inputs, of up to 7 GiB [default: the system's temporary folder]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Multiply the size of every input by this
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Time each command with these backends too, and compare what they print
    #[arg(long, value_delimiter = ',')]
    also: Vec<String>,
    /// The program to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_hashgrove"))]
    binary: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// One run of a command.
struct Run {
    seconds: f64,
    peak_bytes: u64,
    /// A hash of its standard output.
    printed: [u8; 32],
}

type Group = fn(&Options) -> io::Result<()>;

const WARM_RUNS: usize = 3;
const GROUPS: [(&str, Group); 8] = [
    ("binary", binary),
    ("hex", hex),
    ("csv", csv),
    ("airdrop", airdrop),
    ("ggm", ggm),
    ("files", files),
    ("batch", batch),
    ("lms", lms),
];

fn main() -> io::Result<()> {
    let mut options = Options::parse();
    options.binary = fs::canonicalize(&options.binary)?;
    let top = fs::canonicalize(options.folder.clone().unwrap_or_else(env::temp_dir))?;
    println!(
        "| Command | Cold | Warm | Peak memory |{}",
        options.also.iter().map(|name| format!(" `{name}` |")).collect::<String>()
    );
    for (_, group) in GROUPS
        .iter()
        .filter(|(name, _)| options.groups.is_empty() || options.groups.iter().any(|own| own == name))
    {
        let folder = tempfile::tempdir_in(&top)?;
        env::set_current_dir(&folder)?;
        group(&options)?;
        env::set_current_dir(&top)?;
    }
    Ok(())
}

impl Options {
    fn scaled(&self, count: usize) -> usize {
        (count as f64 * self.scale) as usize
    }

    fn run(&self, command: &str) -> io::Result<Run> {
        let (mut process, began) = (Command::new(&self.binary), Instant::now());
        process.args(command.split(' ')).env("HASHGROVE_HOME", "home").stdin(Stdio::null());
        let ended = process
            .stdout(fs::File::create("stdout")?)
            .stderr(fs::File::create("stderr")?)
            .spawn()?
            .wait4()?;
        let seconds = began.elapsed().as_secs_f64();
        if !ended.status.success() {
            return Err(io::Error::other(format!("{command}: {}", fs::read_to_string("stderr")?)));
        }
        Ok(Run {
            seconds,
            peak_bytes: ended.rusage.maxrss,
            printed: Sha256::digest(fs::read("stdout")?).into(),
        })
    }

    /// Prints a row for `command`: with an empty kernel cache, and then the median with a full one.
    fn time(&self, name: &str, command: &str) -> io::Result<()> {
        _ = fs::remove_dir_all("home/kernels");
        let run = |command: &str| {
            if command.starts_with("sign") {
                _ = fs::remove_dir_all("sigs");
            }
            self.run(command)
        };
        let cold = run(command)?;
        let mut warm = (0..WARM_RUNS).map(|_| run(command)).collect::<io::Result<Vec<_>>>()?;
        warm.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let others = self
            .also
            .iter()
            .map(|name| run(&format!("{command} --backend {name}")))
            .collect::<io::Result<Vec<_>>>()?;
        if warm.iter().chain(&others).any(|run| run.printed != cold.printed) {
            return Err(io::Error::other(format!("{command}: the runs printed different things")));
        }
        let megabytes = warm.iter().map(|run| run.peak_bytes).max().unwrap_or(0) / 1_000_000;
        let others: String = others.iter().map(|run| format!(" {:.2} s |", run.seconds)).collect();
        println!(
            "| {name} | {:.2} s | {:.2} s | {megabytes} MB |{others}",
            cold.seconds,
            warm[WARM_RUNS / 2].seconds
        );
        Ok(())
    }

    /// Signs and verifies a folder under a new key of this `scheme`.
    fn time_folder(&self, scheme: &str) -> io::Result<()> {
        let count = self.scaled(100_000);
        inputs::folder("files", count)?;
        self.run(&format!("keygen {scheme} --out key"))?;
        self.time(&format!("`sign`, {count} files, `{scheme}`"), "sign --key key files --out-dir sigs")?;
        self.time(
            "`verify` of those",
            &format!("verify --key key.pub --scheme {scheme} files --sig-dir sigs"),
        )
    }
}

fn binary(options: &Options) -> io::Result<()> {
    let mebibytes = options.scaled(4096);
    inputs::binary("leaves", mebibytes)?;
    [("ssz", 32), ("poseidon2-plonky3", 2048), ("rfc6962", 1024)].into_iter().try_for_each(|(tree, bytes)| {
        let command = format!("tree root {tree} leaves --format binary --leaf-bytes {bytes}");
        options.time(&format!("`tree root {tree}`, {mebibytes} MiB in leaves of {bytes} bytes"), &command)
    })
}

fn hex(options: &Options) -> io::Result<()> {
    let lines = options.scaled(1 << 24).next_multiple_of(4096);
    inputs::txids("txids", lines)?;
    options.time(&format!("`tree root bitcoin`, {lines} lines of hex"), "tree root bitcoin txids")
}

fn csv(options: &Options) -> io::Result<()> {
    let lines = options.scaled(1 << 22).next_multiple_of(4096);
    inputs::csv("rows.csv", lines)?;
    options.time(
        &format!("`tree root poseidon-plonky2`, {lines} rows of CSV"),
        "tree root poseidon-plonky2 rows.csv",
    )
}

fn airdrop(options: &Options) -> io::Result<()> {
    let rows = options.scaled(1_000_000);
    inputs::airdrop("airdrop.csv", rows)?;
    let table = "openzeppelin airdrop.csv --types address,uint256";
    options.time(&format!("`tree root openzeppelin`, {rows} rows of CSV"), &format!("tree root {table}"))?;
    options.time("the same, with `--dump`", &format!("tree root {table} --dump /dev/null"))?;
    options.time("`tree prove` of them all", &format!("tree prove {table} --at all --out /dev/null"))
}

fn ggm(options: &Options) -> io::Result<()> {
    let (count, seed) = (options.scaled(1 << 28), "07".repeat(32));
    let (depth, null) = (count.next_power_of_two().ilog2(), if cfg!(windows) { "NUL" } else { "/dev/null" });
    let command =
        format!("ggm expand ggm-chacha20 --seed {seed} --depth {depth} --count {count} --out {null}");
    options.time(&format!("`ggm expand ggm-chacha20`, {count} leaves, to `{null}`"), &command)
}

fn files(options: &Options) -> io::Result<()> {
    options.time_folder("slh-dsa-sha2-128f")
}

fn lms(options: &Options) -> io::Result<()> {
    options.time_folder("lms-sha256-m32-h20-w8")
}

/// Signing is slow without a GPU, so a few signatures are verified many times.
fn batch(options: &Options) -> io::Result<()> {
    let jobs = options.scaled(200_000);
    options.run("keygen slh-dsa-sha2-128f --out key")?;
    inputs::sign_jobs("sign.jsonl", "key", 500)?;
    options.run("batch sign.jsonl --out signed.jsonl")?;
    inputs::verify_jobs("verify.jsonl", "key.pub", "signed.jsonl", jobs)?;
    options.time(&format!("`batch` of {jobs} `verify` jobs"), "batch verify.jsonl")
}
