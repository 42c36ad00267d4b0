//! `hashgrove tree`.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueHint};
use hashgrove::unstable::jobs::proofs::{self, Trusted, Verdict};
use hashgrove::unstable::{self, files, input_error, jobs, whole_number};
use hashgrove::{Error, ErrorKind, Leaves, Tree, TreeRequest, TreeScheme, TreeSpec};
use serde_json::json;

use crate::args::{Global, TREE};
use crate::console::{Console, Printer, Stop, counted, one_line};
use crate::inputs::{is_dash, is_same_file, unless_dash};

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
    #[arg(long, value_parser = unstable::LEAF_FORMATS)]
    format: Option<String>,
    /// The length of a leaf in the binary format
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    leaf_bytes: Option<usize>,
}

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    spec: Spec,
    /// The proofs, a line each, or - for standard input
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
        Command::Root(build) => build.print_root(&build.run(&[], global, console)?, None, console),
        Command::Prove { build, at, out } => {
            let out = out.as_deref().and_then(unless_dash);
            if out.is_some_and(|out| is_same_file(out, &build.file)) {
                return Err(
                    input_error("the proofs would replace the leaves; give --out another name").into()
                );
            }
            let tree = build.run(at, global, console)?;
            let line = |proof| format!("{}\n", proofs::as_job(build.spec.get(), &tree, proof));
            let lines: String = tree.proofs.iter().map(line).collect();
            let Some(out) = out else { return console.write_bytes(lines.as_bytes()) };
            files::write_whole(out, lines.as_bytes())?;
            build.print_root(&tree, Some(out), console)
        }
        Command::Verify(verify) => verify.run(global, console),
    }
}

impl Build {
    fn print_root(&self, tree: &Tree, proofs: Option<&Path>, console: &mut Console) -> Result<(), Stop> {
        let mut json = jobs::describe_tree(self.spec.scheme, tree, false);
        json["ok"] = true.into();
        proofs.iter().for_each(|path| json["proofs_file"] = path.to_string_lossy().into());
        console.print(|printer| printer.result(tree.root, json))
    }

    fn run(&self, at: &[u64], global: &Global, console: &Console) -> Result<Tree, Error> {
        let format = unstable::leaf_format(self.spec.scheme, self.format.as_deref(), self.leaf_bytes)?;
        let leaves = if is_dash(&self.file) {
            Leaves::reader(io::stdin(), format)
        } else {
            Leaves::file(&self.file, format)
        };
        let engine = global.engine(console)?;
        console.start_progress("hashing leaves", None);
        let tree = engine.build_tree(TreeRequest::new(self.spec.get(), leaves).prove(at))?;
        if tree.mutated {
            console.say("the list is mutated: two siblings are equal, so a shorter list may have this root (CVE-2012-2459)");
        }
        Ok(tree)
    }
}

impl Verify {
    fn run(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let root =
            unstable::decode_hex(&self.root).map_err(|error| input_error(format!("--root is {error}")))?;
        let trusted = Trusted::new(self.spec.get(), root.to_vec(), self.size, self.leaf_elements)?;
        let file = unless_dash(&self.proofs);
        let engine = global.engine(console)?;

        console.start_progress("verifying", None);
        let (mut all, mut invalid, mut printed) = (0, 0, Ok(()));
        let read = trusted.verify(&engine, file, &mut |verdicts| {
            all += verdicts.len();
            invalid += verdicts.iter().filter(|verdict| verdict.outcome.is_err()).count();
            printed =
                console.print(|printer| verdicts.into_iter().try_for_each(|verdict| print(verdict, printer)));
            printed.is_ok()
        });
        printed?;
        read?;
        match (all, invalid) {
            (0, _) => {
                return Err(input_error(format!("there is no proof in {}", self.proofs.display())).into());
            }
            (1, 0) => {}
            (_, 0) => console.say(format_args!("all {} are valid", counted(all, "proof"))),
            _ => {
                console.count_failure(ErrorKind::Invalid);
                console.say(format_args!("of {}, {invalid} INVALID", counted(all, "proof")));
            }
        }
        Ok(())
    }
}

fn print(Verdict { line, index, outcome }: Verdict, printer: &mut Printer) -> Result<(), Stop> {
    let place = index.map_or(format!("line {line}"), |index| format!("line {line}, leaf {index}"));
    let mut json =
        json!({"line": line, "index": index.map(whole_number), "ok": true, "valid": outcome.is_ok()});
    match outcome {
        Ok(()) => printer.result(format_args!("{place}: valid"), json),
        Err(error) if error.kind() == ErrorKind::Invalid => {
            json["reason"] = error.to_string().into();
            printer.result(one_line(format_args!("{place}: INVALID: {error}")), json)
        }
        Err(error) => Err(error.into()),
    }
}
