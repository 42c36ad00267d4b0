//! `hashgrove tree`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueHint};
use hashgrove::{Engine, Error, ErrorKind, Leaves, Tree, TreeRequest, TreeScheme, TreeSpec};
use hashgrove_batch::proofs::{ProofFile, Trusted, Verdict};
use hashgrove_batch::{leaf_format, whole_number};
use hashgrove_core::catalogue::LEAF_FORMATS;
use hashgrove_io::files::Output;
use hashgrove_io::{decode_hex, input_error};
use serde_json::json;

use crate::args::{Global, TREE};
use crate::console::{Console, Printer, Stop, counted};
use crate::inputs::{file_set, is_dash, unless_dash, unless_stdout};

#[derive(Subcommand)]
pub enum Command {
    /// Print a tree's root
    #[command(after_help = "\
Examples:
  hashgrove tree root bitcoin txids.txt
  hashgrove tree root rfc6962 entries.log --format lines
  hashgrove tree root ssz chunks.bin --format binary --leaf-bytes 32 --height 32 --mix-length 1000")]
    Root(Build),
    /// Print proofs that some leaves are in a tree, each a whole verify_proof job
    #[command(
        after_help = "Examples:\n  hashgrove tree prove poseidon2-miden rows.csv --at 0,7 > proofs.jsonl"
    )]
    Prove {
        #[command(flatten)]
        build: Build,
        /// The leaves, counted from 0
        #[arg(long, required = true, value_name = "I,J,...", value_delimiter = ',', value_hint = ValueHint::Other)]
        at: Vec<u64>,
        /// Write the proofs here, and print the root [default: standard output]
        #[arg(long, short, value_name = "PROOFS")]
        out: Option<PathBuf>,
    },
    /// Verify proofs against a root that you trust
    #[command(after_help = "\
Examples:
  hashgrove tree verify bitcoin proofs.jsonl --root 4a5e1e...a33b --size 1
  hashgrove tree verify poseidon2-miden proofs.jsonl --root c51bb2...46d5 --size 4 --leaf-elements 8

Only index, leaf and path are taken from a proof. One that disagrees with the command line is invalid.")]
    Verify(Verify),
}

#[derive(Args)]
struct Spec {
    /// The kind of tree; `list` shows them
    #[arg(value_parser = TREE, hide_possible_values = true)]
    scheme: TreeScheme,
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

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    spec: Spec,
    /// The leaves, or - for standard input
    file: PathBuf,
    /// What a leaf is in the file [default: elements for a field tree, otherwise hex]
    #[arg(long, value_parser = LEAF_FORMATS)]
    format: Option<String>,
    /// The length of a leaf in the binary format
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    leaf_bytes: Option<usize>,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    spec: Spec,
    /// The proofs, as JSON objects or an array of them, or - for standard input
    proofs: PathBuf,
    /// The root
    #[arg(long, value_name = "HEX", value_hint = ValueHint::Other)]
    root: String,
    /// The number of leaves
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    size: u64,
    /// The elements in each leaf of a field tree
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    leaf_elements: Option<usize>,
}

impl Spec {
    fn get(&self) -> TreeSpec {
        let spec = if self.hashed { TreeSpec::new(self.scheme).hashed() } else { TreeSpec::new(self.scheme) };
        self.mix_length
            .into_iter()
            .fold(self.height.into_iter().fold(spec, TreeSpec::height), TreeSpec::mix_length)
    }
}

pub fn run(command: &Command, global: &Global, console: &mut Console) -> Result<(), Stop> {
    match command {
        Command::Root(build) => {
            let (leaves, engine) = build.start(global, console)?;
            let tree = engine.build_tree(TreeRequest::new(build.spec.get(), leaves))?;
            warn_if_mutated(&tree, console);
            build.print_root(&tree, None, console)
        }
        Command::Prove { build, at, out } => {
            build.prove(at, out.as_deref().and_then(unless_stdout), global, console)
        }
        Command::Verify(verify) => verify.run(global, console),
    }
}

impl Build {
    fn start(&self, global: &Global, console: &Console) -> Result<(Leaves<'_>, Engine), Error> {
        let format = leaf_format(self.spec.scheme, self.format.as_deref(), self.leaf_bytes)?;
        let leaves = if is_dash(&self.file) {
            Leaves::reader(io::stdin(), format)
        } else {
            Leaves::file(&self.file, format)
        };
        let engine = global.engine(console)?;
        console.start_progress("hashing leaves", None);
        Ok((leaves, engine))
    }

    fn prove(
        &self,
        at: &[u64],
        out: Option<&Path>,
        global: &Global,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let output = out.map(|out| Output::named(out, &file_set([&self.file]))).transpose()?;
        let (leaves, engine) = self.start(global, console)?;
        let proofs = ProofFile::build(&engine, self.spec.get(), leaves, at)?;
        warn_if_mutated(proofs.tree(), console);
        let Some(output) = output else { return console.write_with(|out| proofs.write(out)) };
        let mut file = output.open()?;
        proofs.write(&mut file).map_err(|cause| output.failed(cause))?;
        file.finish()?;
        self.print_root(proofs.tree(), out, console)
    }

    fn print_root(&self, tree: &Tree, proofs: Option<&Path>, console: &mut Console) -> Result<(), Stop> {
        let mut json = hashgrove_batch::describe_tree(self.spec.get(), tree);
        json["ok"] = true.into();
        proofs.iter().for_each(|path| json["proofs_file"] = path.to_string_lossy().into());
        console.print(|printer| printer.result(tree.root, json))
    }
}

fn warn_if_mutated(tree: &Tree, console: &Console) {
    if tree.mutated {
        console.say("the list is mutated: two siblings are equal, so a shorter list may have this root (CVE-2012-2459)");
    }
}

impl Verify {
    fn run(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let root = decode_hex(&self.root).map_err(|error| input_error(format!("--root is {error}")))?;
        let trusted = Trusted::new(self.spec.get(), root.to_vec(), self.size, self.leaf_elements)?;
        let file = unless_dash(&self.proofs);
        let engine = global.engine(console)?;

        console.start_progress("verifying", None);
        let (mut all, mut invalid, mut unchecked, mut printed) = (0, 0, 0, Ok(()));
        let read = trusted.verify(&engine, file, &mut |verdicts| {
            all += verdicts.len();
            for error in verdicts.iter().filter_map(|verdict| verdict.outcome.as_ref().err()) {
                *(if error.kind() == ErrorKind::Invalid { &mut invalid } else { &mut unchecked }) += 1;
            }
            printed =
                console.print(|printer| verdicts.into_iter().try_for_each(|verdict| print(verdict, printer)));
            printed.is_ok()
        });
        printed?;
        read?;
        let proofs = counted(all, "proof");
        match (all, invalid, unchecked) {
            (0, ..) => {
                return Err(input_error(format!("there is no proof in {}", self.proofs.display())).into());
            }
            (1, 0, _) => {}
            (_, 0, 0) => console.say(format_args!("all {proofs} are valid")),
            (_, _, 0) => console.say(format_args!("of {proofs}, {invalid} INVALID")),
            _ => console.say(format_args!("of {proofs}, {invalid} INVALID, {unchecked} not understood")),
        }
        Ok(())
    }
}

fn print(
    Verdict { line, index, is_of_empty_place, outcome }: Verdict,
    printer: &mut Printer,
) -> Result<(), Stop> {
    let mut json = json!({"line": line, "index": index.map(whole_number)});
    let place = match index {
        Some(index) if is_of_empty_place => {
            json["empty"] = true.into();
            format!("line {line}, no leaf at {index}")
        }
        Some(index) => format!("line {line}, leaf {index}"),
        None => format!("line {line}"),
    };
    match outcome {
        Ok(()) => {
            (json["ok"], json["valid"]) = (true.into(), true.into());
            printer.result(format_args!("{place}: valid"), json)
        }
        Err(error) => match error.kind() {
            ErrorKind::Invalid => printer.invalid(&place, &error, json),
            ErrorKind::Input => printer.error(Some(&place), &error, json),
            _ => Err(error.into()),
        },
    }
}
