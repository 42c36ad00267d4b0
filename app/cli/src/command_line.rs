//! The commands, and the help that introduces them.

use clap::{Parser, Subcommand};

use crate::args::Global;
use crate::commands::{
    batch, bench, ggm, gui, key_indices, key_info, keygen, list, profiles, sign, tree, tune, verify, worker,
};

/// Post-quantum signatures, Merkle trees and GGM trees in batches, on a GPU where there is one.
#[derive(Parser)]
#[command(name = "hashgrove", version, max_term_width = 100)]
#[command(after_help = "\
Examples:
  hashgrove                    # the dashboard
  hashgrove keygen slh-dsa-sha2-128f --out release.key
  hashgrove sign --key release.key dist/
  hashgrove verify --key release.key.pub dist/
  hashgrove tree root bitcoin txids.txt

Exit status, the highest that applies:
  0  done, and everything checked was valid
  1  a signature or proof is invalid
  2  the command, a key or an input is wrong, a file cannot be read or written, or a key is exhausted
  3  a device or a server is missing or failed

HASHGROVE_HOME replaces the platform's folders for profiles, compiled kernels and the ledger of
stateful keys.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open the dashboard, as no command at all does
    Gui(gui::Options),
    /// Make a key pair
    Keygen(keygen::Options),
    /// Sign files and folders
    Sign(sign::Options),
    /// Verify the signatures of files and folders
    Verify(verify::Options),
    /// Look at a key file, or split or skip a stateful key's indices
    #[command(subcommand)]
    Key(KeyCommand),
    /// Build a Merkle tree, prove its leaves, or verify proofs
    #[command(subcommand)]
    Tree(tree::Command),
    /// Expand a seed down a GGM tree, or puncture it
    #[command(subcommand)]
    Ggm(ggm::Command),
    /// Run a file of jobs, a JSON object a line
    Batch(batch::Options),
    /// Run jobs from a NATS queue, for `batch --nats` on any machine
    Worker(worker::Options),
    /// Measure speed, beside the most that the device could do
    Bench(bench::Options),
    /// Find the fastest kernel settings for a GPU, and save them
    Tune(tune::Options),
    /// List or delete the settings that tuning has saved
    #[command(subcommand)]
    Profiles(profiles::Command),
    /// List the schemes, with their operations and sizes
    List(list::Options),
    /// List the devices: usable, or why not and how to fix it
    #[command(
        after_help = "Examples:\n  hashgrove doctor\n  hashgrove doctor --backend cuda    # exits 3 unless CUDA is usable"
    )]
    Doctor,
    /// Print a script that completes these commands in your shell
    #[command(
        after_help = "Examples:\n  source <(hashgrove completions bash)\n  hashgrove completions fish | source"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Subcommand)]
pub enum KeyCommand {
    /// Show a key's scheme, fingerprint and signatures left
    Info(key_info::Options),
    /// Print the public key of a private key or a certificate
    Public(key_info::Public),
    /// Move some of a stateful key's indices to a new key file, for a backup or a second machine
    Split(key_indices::Split),
    /// Give up a stateful key's next indices
    Skip(key_indices::Skip),
}
