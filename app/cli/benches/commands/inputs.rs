//! The files that the commands work on, made up on all threads. Few bytes are held at a time, since the system counts
//! this process's peak memory towards that of each one that it starts.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use hashgrove_tests::{random_bytes, seeded};
use rand::RngExt;
use rayon::prelude::*;

/// Writes so many `blocks` one after another. Each is the first, once `vary` has changed its start.
fn repeated(
    name: &str,
    mut block: Vec<u8>,
    blocks: usize,
    vary: impl Fn(usize, &mut [u8]),
) -> io::Result<()> {
    let mut file = File::create(name)?;
    (0..blocks).try_for_each(|number| {
        vary(number, &mut block);
        file.write_all(&block)
    })
}

/// So many mebibytes of Goldilocks elements.
pub fn binary(name: &str, mebibytes: usize) -> io::Result<()> {
    let mut block = random_bytes(&mut seeded(1), 1 << 20);
    block.iter_mut().skip(7).step_by(8).for_each(|high| *high &= 0x7f);
    repeated(name, block, mebibytes, |number, block| {
        block[..4].copy_from_slice(&(number as u32).to_le_bytes())
    })
}

/// So many lines, a multiple of 4,096, each of which `line` makes.
fn text(name: &str, lines: usize, line: impl FnMut(usize) -> String) -> io::Result<()> {
    let block = (0..4096).map(line).collect::<String>().into_bytes();
    repeated(name, block, lines / 4096, |number, block| {
        block[1..8].copy_from_slice(format!("{number:07}").as_bytes())
    })
}

pub fn txids(name: &str, lines: usize) -> io::Result<()> {
    let rng = &mut seeded(2);
    text(name, lines, |_| hex::encode(random_bytes(rng, 32)) + "\n")
}

/// Rows of eight elements.
pub fn csv(name: &str, lines: usize) -> io::Result<()> {
    let rng = &mut seeded(3);
    text(name, lines, |_| {
        [(); 8].map(|()| rng.random_range(1u64 << 50..1 << 63).to_string()).join(",") + "\n"
    })
}

/// A header, and rows of an address with its checksum and an amount in wei.
pub fn airdrop(name: &str, rows: usize) -> io::Result<()> {
    let (mut file, rng) = (BufWriter::new(File::create(name)?), &mut seeded(4));
    writeln!(file, "address,amount")?;
    for _ in 0..rows {
        let address = alloy_primitives::Address::from_slice(&random_bytes(rng, 20));
        writeln!(file, "{address},{}", rng.random_range(1..10u128.pow(22)))?;
    }
    file.flush()
}

/// Files of 100 bytes to 8 kB.
pub fn folder(name: &str, files: usize) -> io::Result<()> {
    fs::create_dir(name)?;
    (0..files).into_par_iter().try_for_each(|number| {
        fs::write(format!("{name}/{number}"), random_bytes(&mut seeded(number as u64), 100 + number % 8000))
    })
}

pub fn sign_jobs(name: &str, key: &str, jobs: usize) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(name)?);
    (0..jobs)
        .try_for_each(|number| writeln!(file, r#"{{"op":"sign","key":"{key}","message":"{number:08x}"}}"#))?;
    file.flush()
}

/// So many jobs that verify the `results` of [`sign_jobs`], over and over.
pub fn verify_jobs(name: &str, key: &str, results: &str, jobs: usize) -> io::Result<()> {
    let (mut file, mut written) = (BufWriter::with_capacity(1 << 20, File::create(name)?), 0);
    while written < jobs {
        for (number, result) in BufReader::new(File::open(results)?).lines().enumerate().take(jobs - written)
        {
            let result = result?;
            let signature = &result[result.find(r#""signature""#).expect("every job was signed")..];
            writeln!(file, r#"{{"op":"verify","key":"{key}","message":"{number:08x}",{signature}"#)?;
            written += 1;
        }
    }
    file.flush()
}
