//! The commands, and the options that all of them take.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use hashgrove::unstable::{self, Entry, Operation, SchemeName};
use hashgrove::{Backend, Check, Devices, Engine, EngineBuilder, Error, GgmScheme, TreeScheme};
use hashgrove_io::input_error;

use crate::commands::{
    batch, bench, ggm, gui, key_indices, key_info, keygen, list, profiles, sign, tree, tune, verify, worker,
};
use crate::console::Console;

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
  2  the command, a key or an input is wrong, a file cannot be read or written, or a key is spent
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
    /// Find the fastest kernel settings for a GPU, and keep them
    Tune(tune::Options),
    /// List or delete the settings that tuning has kept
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
    /// Move some of a stateful key's indices to a new key file, for a backup or a second machine
    Split(key_indices::Split),
    /// Give up a stateful key's next indices
    Skip(key_indices::Skip),
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Global {
    /// Where to run; auto takes a GPU when the job repays starting it
    #[arg(long, global = true, default_value = "auto", ignore_case = true)]
    #[arg(value_parser = Named(|| ["auto", "cuda", "wgpu", "cpu"].map(String::from).into(), str::parse::<Backend>))]
    pub backend: Backend,
    /// The GPUs to use, such as cuda:0,wgpu:1, or all
    #[arg(long, global = true, value_name = "LIST", value_hint = ValueHint::Other)]
    pub device: Option<Devices>,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_hint = ValueHint::Other)]
    threads: Option<NonZeroUsize>,
    /// How far results are checked
    #[arg(long, global = true, default_value = "auto")]
    check: CheckName,
    /// Set a kernel knob; `list --knobs` shows them. Knobs change speed, never results
    #[arg(
        long = "knob",
        global = true,
        value_name = "NAME=VALUE",
        value_delimiter = ',',
        hide_short_help = true
    )]
    settings: Vec<String>,
    /// Print results as JSON, an object a line
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum CheckName {
    /// A GPU computes twice wherever nothing else proves the result
    Auto,
    /// Only the CPU's sample, one result in 1,024: a GPU's fault can leak a key or give a wrong root
    Sample,
    /// Everything is computed twice, on the CPU too
    Twice,
}

impl Global {
    pub fn engine(&self, console: &Console) -> Result<Engine, Error> {
        self.builder()?.on_event(console.listener()).build()
    }

    pub fn builder(&self) -> Result<EngineBuilder, Error> {
        let check = match self.check {
            CheckName::Auto => Check::Auto,
            CheckName::Sample => Check::Sample,
            CheckName::Twice => Check::Twice,
        };
        let builder =
            unstable::with_knobs(Engine::builder().backend(self.backend).check(check), &self.settings)?;
        let builder = self.threads.into_iter().fold(builder, EngineBuilder::threads);
        Ok(self.device.clone().into_iter().fold(builder, EngineBuilder::devices))
    }
}

/// Parses a name by the library's own rules, and gives shells the list to complete from.
#[derive(Clone)]
pub struct Named<T>(pub fn() -> Vec<String>, pub fn(&str) -> Result<T, Error>);

pub const SCHEME: Named<SchemeName> =
    Named(|| SchemeName::all().map(|s| s.to_string()).collect(), str::parse);

pub const TREE: Named<TreeScheme> = Named(|| TreeScheme::all().map(|s| s.to_string()).collect(), str::parse);

pub const GGM: Named<GgmScheme> = Named(|| GgmScheme::all().map(|s| s.to_string()).collect(), str::parse);

pub const ANY_SCHEME: Named<Entry> = Named(|| Entry::all().map(Entry::name).collect(), unstable::find);

pub const OPERATION: Named<Operation> = Named(operation_names, |name| {
    let known = Operation::ALL.iter().copied().find(|operation| operation.name() == name);
    known.ok_or_else(|| input_error(format!("the operations are {}", operation_names().join(", "))))
});

fn operation_names() -> Vec<String> {
    Operation::ALL.iter().map(|operation| operation.name().into()).collect()
}

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Named<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<T, clap::Error> {
        self.1.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0().into_iter().map(PossibleValue::new)))
    }
}
