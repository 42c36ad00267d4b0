//! `hashgrove ggm`.

use std::io::ErrorKind::BrokenPipe;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, Subcommand, ValueHint};
use hashgrove::{Error, ExpandRequest, GgmScheme};
use hashgrove_batch::seeds;
use hashgrove_io::files::{self, Output, Unwritten};
use hashgrove_io::{input_error, secret_hex};
use indicatif::DecimalBytes;
use serde_json::json;
use zeroize::Zeroizing;

use crate::args::{GGM, Global};
use crate::console::{Console, Stop, counted, one_line};
use crate::inputs::{file_set, unless_stdout};
use crate::seeds::{read_copath, read_seed};

#[derive(Subcommand)]
pub enum Command {
    /// Write the leaves below a seed: raw, and in order
    #[command(after_help = "\
Examples:
  hashgrove ggm expand ggm-chacha20 --seed-file seed.hex --depth 24 --out leaves.bin
  hashgrove ggm expand ggm-sha3-256 --seed-file seed.hex --depth 64 --start 12345 --count 1 --out - | xxd
  hashgrove ggm expand ggm-chacha20 --copath-file copath.hex --punctured 7 --depth 24 --out others.bin")]
    Expand(Expand),
    /// Print the co-path of a leaf, a seed a line: it gives every leaf but that one
    #[command(
        after_help = "Examples:\n  hashgrove ggm puncture ggm-chacha20 --seed-file seed.hex --depth 24 --index 7 --out copath.hex"
    )]
    Puncture(Puncture),
}

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true)))]
struct Tree {
    /// The kind of tree; `list` shows them
    #[arg(value_parser = GGM, hide_possible_values = true)]
    scheme: GgmScheme,
    /// The root. Other users can see this in the process list
    #[arg(long, value_name = "HEX", value_hint = ValueHint::Other, group = "source")]
    seed: Option<String>,
    /// Read that hex from a file, or from - for standard input
    #[arg(long, value_name = "FILE", group = "source")]
    seed_file: Option<PathBuf>,
    /// The levels below the root, from 0 to 64
    #[arg(long, value_name = "D", value_hint = ValueHint::Other)]
    depth: u32,
}

#[derive(Args)]
pub struct Expand {
    #[command(flatten)]
    tree: Tree,
    /// Start from the co-path that `ggm puncture` wrote, not from the root
    #[arg(long, value_name = "FILE", group = "source", requires = "punctured")]
    copath_file: Option<PathBuf>,
    /// The leaf that the co-path lacks, which comes out as zeros
    #[arg(long, value_name = "I", value_hint = ValueHint::Other, conflicts_with_all = ["seed", "seed_file"])]
    punctured: Option<u64>,
    /// The first leaf [default: 0]
    #[arg(long, value_name = "I", value_hint = ValueHint::Other)]
    start: Option<u64>,
    /// How many leaves [default: all the rest]
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    count: Option<u64>,
    /// Write every level, root first
    #[arg(long, conflicts_with_all = ["start", "count"])]
    all_nodes: bool,
    /// Write them here, readable by you alone, or to - for standard output
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Args)]
pub struct Puncture {
    #[command(flatten)]
    tree: Tree,
    /// The leaf to leave out
    #[arg(long, value_name = "I", value_hint = ValueHint::Other)]
    index: u64,
    /// Write it here, readable by you alone [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(command: &Command, global: &Global, console: &mut Console) -> Result<(), Stop> {
    match command {
        Command::Expand(options) => options.run(global, console),
        Command::Puncture(options) => options.run(global, console),
    }
}

impl Tree {
    fn seed(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        Ok(read_seed(self.seed.as_deref(), self.seed_file.as_deref())?.unwrap_or_default())
    }
}

/// Where seeds that come from the file at `source` go, unless `out` is standard output.
fn output(out: &Path, source: Option<&PathBuf>) -> Result<Option<Output>, Error> {
    unless_stdout(out).map(|out| Output::named(out, &file_set(source)).map(Output::private)).transpose()
}

impl Expand {
    fn run(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let (&Tree { scheme, depth, .. }, out) = (&self.tree, &self.out);
        let seeds = match &self.copath_file {
            Some(file) => seeds::join_copath(scheme, &read_copath(file)?)?,
            None => self.tree.seed()?,
        };
        let request = match self.punctured {
            Some(index) => ExpandRequest::punctured(scheme, &seeds, depth, index),
            None => ExpandRequest::new(scheme, &seeds, depth),
        };
        let request = self.start.into_iter().fold(request, ExpandRequest::start);
        let request = self.count.into_iter().fold(request, ExpandRequest::count);
        let request = if self.all_nodes { request.all_nodes() } else { request };
        let bytes = request.result_bytes()?;
        let output = output(out, self.copath_file.as_ref().or(self.tree.seed_file.as_ref()))?;
        if output.is_none() && (console.json || io::stdout().is_terminal()) {
            return Err(input_error(
                "the leaves are raw bytes, not JSON or text; send them to a pipe or a file",
            )
            .into());
        }

        let (engine, count) = (global.engine(console)?, bytes / scheme.seed_len() as u128);
        console.start_progress("expanding", count.try_into().ok());
        let written = match &output {
            None => seeds::write(&engine, request, &mut files::stdout()?),
            Some(output) => seeds::write_file(&engine, request, output),
        };
        match written {
            // Closing the pipe is how a reader says that it has enough.
            Err(Unwritten::Writing(cause)) if cause.kind() == BrokenPipe => Ok(()),
            Err(Unwritten::Writing(cause)) => {
                Err(input_error(format!("cannot write {}: {cause}", out.display())).into())
            }
            Err(Unwritten::Failed(error)) => Err(error.into()),
            Ok(()) if output.as_ref().and_then(Output::target).is_none() => Ok(()),
            Ok(()) => {
                let noun = if self.all_nodes { "node" } else { "seed" };
                let text = format!(
                    "{}: {}, {}",
                    one_line(out.display()),
                    counted(count as usize, noun),
                    DecimalBytes(bytes as u64)
                );
                let json = json!({"ok": true, "file": out.to_string_lossy(), "count": count as u64, "bytes": bytes as u64});
                console.print(|printer| printer.result(text, json))
            }
        }
    }
}

impl Puncture {
    fn run(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let Tree { scheme, depth, .. } = self.tree;
        let output = output(self.out.as_deref().unwrap_or("-".as_ref()), self.tree.seed_file.as_ref())?;
        let copath = global.engine(console)?.puncture(scheme, &self.tree.seed()?, depth, self.index)?;
        let seeds = Vec::from_iter(copath.chunks(scheme.seed_len()).map(secret_hex));
        let each = Vec::from_iter(seeds.iter().map(|seed| seed.as_str()));
        let lines = Zeroizing::new(Vec::from_iter(each.iter().flat_map(|seed| [*seed, "\n"])).concat());
        match output {
            None if console.json => {
                let (list, quote) =
                    (Zeroizing::new(each.join(r#"",""#)), if each.is_empty() { "" } else { "\"" });
                console.write_secret(
                    &[r#"{"ok":true,"copath":["#, quote, &list, quote, "]}\n"].map(str::as_bytes),
                )
            }
            None => console.write_secret(&[lines.as_bytes()]),
            Some(output) => {
                output.write(lines.as_bytes())?;
                let out = output.path();
                let text = format!("{}: {}", one_line(out.display()), counted(each.len(), "seed"));
                console
                    .print(|printer| printer.result(text, json!({"ok": true, "file": out.to_string_lossy()})))
            }
        }
    }
}
