//! `hashgrove tree`.

mod build;
mod verify;

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use hashgrove::{Error, TreeScheme};
use hashgrove_batch::proofs::At;
use hashgrove_core::blake3::{Blake3, NO_LEAVES};
use hashgrove_core::merkle;
use hashgrove_io::{About, input_error};

use self::build::Build;
use self::verify::{Verify, VerifyConsistency};
use crate::args::{Global, TREE_OR_BLAKE3};
use crate::console::{Console, Stop};
use crate::inputs::unless_stdout;

#[derive(Subcommand)]
pub enum Command {
    /// Print a tree's root
    #[command(after_help = "\
Examples:
  hashgrove tree root bitcoin txids.txt
  hashgrove tree root blake3 model.safetensors
  hashgrove tree root rfc6962 entries.log --format lines
  hashgrove tree root openzeppelin airdrop.csv --types address,uint256 --dump tree.json
  hashgrove tree root ssz chunks.bin --format binary --leaf-bytes 32 --height 32 --mix-length 1000
  hashgrove tree root poseidon2-koalabear trace.npy table.npy --cap-height 4")]
    Root {
        #[command(flatten)]
        build: Build,
        /// For Plonky3's trees, more matrices to commit to with the first
        #[arg(value_name = "MATRIX", conflicts_with_all = ["hashed", "height"])]
        more: Vec<PathBuf>,
        /// For a tree of rows, print the 2^H digests of its cap in place of the root
        #[arg(long, value_name = "H", conflicts_with_all = ["hashed", "height"], value_hint = ValueHint::Other)]
        cap_height: Option<u32>,
    },
    /// Print proofs that some leaves are in a tree, each a whole verify_proof job
    #[command(after_help = "\
Examples:
  hashgrove tree prove poseidon2-miden rows.csv --at 0,5-9 > proofs.jsonl
  hashgrove tree prove openzeppelin airdrop.csv --types address,uint256 --at all --out proofs.jsonl")]
    Prove {
        #[command(flatten)]
        build: Build,
        /// The leaves, counted from 0: indices and ranges such as 0,5-9, or all
        #[arg(long, required = true, value_name = "I,J-K,...", value_hint = ValueHint::Other)]
        at: Vec<String>,
        /// Write the proofs here, and print the root [default: standard output]
        #[arg(long, short, value_name = "PROOFS")]
        out: Option<PathBuf>,
    },
    /// Verify proofs against a root that you trust
    #[command(after_help = "\
Examples:
  hashgrove tree verify bitcoin proofs.jsonl --root 4a5e1e...a33b --size 1
  hashgrove tree verify rfc6962 audit.json --root mMl/C6...tYc= --size 7 --format lines --leaf 'entry 3'
  hashgrove tree verify poseidon2-miden proofs.jsonl --root c51bb2...46d5 --size 4 --leaf-elements 8

The proofs may be hashgrove's, Electrum's, a certificate log's or a Sigstore bundle's. Only index, leaf
and path are taken from one. One that disagrees with the command line is invalid.")]
    Verify(Verify),
    /// Print a proof that a log's first entries are the start of the whole log
    #[command(
        after_help = "Examples:\n  hashgrove tree prove-consistency rfc6962 entries.log --format lines --old-size 100"
    )]
    ProveConsistency {
        #[command(flatten)]
        build: Build,
        /// The number of leaves in the older tree
        #[arg(long, value_name = "M", value_hint = ValueHint::Other)]
        old_size: u64,
        /// Write the proof here, and print the root [default: standard output]
        #[arg(long, short, value_name = "PROOF")]
        out: Option<PathBuf>,
    },
    /// Verify that a log has only grown between two roots that you trust
    #[command(after_help = "\
Examples:
  hashgrove tree verify-consistency rfc6962 proof.json --old-root 9799f3...3b2e --old-size 4 --root 98c97f...b587 --size 7")]
    VerifyConsistency(VerifyConsistency),
}

#[derive(Args)]
struct Spec {
    /// The kind of tree; `list` shows them
    #[arg(value_parser = TREE_OR_BLAKE3, hide_possible_values = true)]
    scheme: Result<TreeScheme, Blake3>,
    /// The leaves are leaf digests already
    #[arg(long)]
    hashed: bool,
    /// Pad the tree with empty subtrees up to this height, at most 64
    #[arg(long, value_name = "H", value_hint = ValueHint::Other)]
    height: Option<u32>,
    /// Mix this length into the root, as an SSZ list does
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    mix_length: Option<u64>,
}

impl Spec {
    fn get(&self) -> Result<merkle::Spec, Error> {
        let kind = self.scheme.map_err(|Blake3| input_error(NO_LEAVES))?.into();
        Ok(merkle::Spec { kind, hashed: self.hashed, height: self.height, mix_length: self.mix_length })
    }

    fn is_plain_blake3(&self) -> bool {
        self.scheme.is_err() && !self.hashed && self.height.is_none() && self.mix_length.is_none()
    }
}

pub fn run(command: &Command, global: &Global, console: &mut Console) -> Result<(), Stop> {
    match command {
        Command::Root { build, more, cap_height: None } if more.is_empty() => build.root(global, console),
        Command::Root { build, more, cap_height } => build.commit(more, *cap_height, global, console),
        Command::Prove { build, at, out } => {
            let at: At = at.join(",").parse().map_err(|error: Error| error.about("--at"))?;
            build.prove(&at, out.as_deref().and_then(unless_stdout), global, console)
        }
        Command::Verify(verify) => verify.run(global, console),
        Command::ProveConsistency { build, old_size, out } => {
            build.prove_consistency(*old_size, out.as_deref().and_then(unless_stdout), global, console)
        }
        Command::VerifyConsistency(verify) => verify.run(global, console),
    }
}
