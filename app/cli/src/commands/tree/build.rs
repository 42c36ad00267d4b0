//! The commands that build a tree from a file of leaves.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};
use hashgrove::{CommitRequest, Digest, Engine, Error, Leaves, Prover, Tree, TreeRequest};
use hashgrove_batch::digest_text;
use hashgrove_batch::leaf_file::{Contents, Description, Format};
use hashgrove_batch::proofs::{At, ProofFile, consistency_job};
use hashgrove_batch::table::write_dump;
use hashgrove_core::catalogue::LEAF_FORMATS;
use hashgrove_core::merkle;
use hashgrove_core::merkle::mixed::Shape;
use hashgrove_io::files::Output;
use hashgrove_io::input_error;
use serde_json::{Value, json};

use super::Spec;
use crate::args::Global;
use crate::console::{Console, Stop};
use crate::inputs::{file_set, unless_dash, unless_stdout};

#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    spec: Spec,
    /// The leaves, or - for standard input
    file: PathBuf,
    /// What a leaf is in the file [default: npy for a .npy file, elements for a field tree, otherwise hex]
    #[arg(long, value_parser = LEAF_FORMATS)]
    format: Option<String>,
    /// The length of a leaf in the binary format
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    leaf_bytes: Option<usize>,
    /// How to print the root
    #[arg(long, default_value = "hex", value_name = "NOTATION")]
    root_format: Notation,
    /// The Solidity types of the columns, such as address,uint256. The file is CSV, or with --format json an array of rows
    #[arg(long, help_heading = TABLES, value_hint = ValueHint::Other)]
    types: Option<String>,
    /// Whether the first row is a header [default: it is, if it has nothing like a value]
    #[arg(long, help_heading = TABLES, requires = "types", value_name = "BOOL")]
    header: Option<bool>,
    /// Take amounts that look as if a spreadsheet had rounded them to 15 digits
    #[arg(long, help_heading = TABLES, requires = "types")]
    exact_amounts: bool,
    /// Also write the whole tree here, as the JSON that StandardMerkleTree.load reads
    #[arg(long, help_heading = TABLES, requires = "types", value_name = "FILE")]
    dump: Option<PathBuf>,
}

const TABLES: &str = "Tables, for openzeppelin";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Notation {
    Hex,
    Base64,
    Elements,
}

/// What every command here has before it reads a leaf.
struct Ready {
    spec: merkle::Spec,
    engine: Engine,
    format: Format,
    out: Option<Output>,
    dump: Option<Output>,
}

impl Build {
    pub fn root(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let has_leaves = self.format.is_some() || self.leaf_bytes.is_some() || self.types.is_some();
        if self.spec.is_plain_blake3() && !has_leaves && self.root_format != Notation::Elements {
            return self.blake3(global, console);
        }
        let ready = self.start(None, global, console)?;
        let request = TreeRequest::new(ready.spec, self.leaves(&ready));
        let request = if ready.dump.is_some() { request.prove_all().hold_leaves() } else { request };
        let prover = ready.engine.build_provers([request]).swap_remove(0)?;
        ready.after_building(&prover, console)?;
        self.print_root(ready.spec, prover.tree(), None, console)
    }

    fn blake3(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let engine = global.engine(console)?;
        console.start_progress("hashing KiB", None);
        let digest = match unless_dash(&self.file) {
            Some(path) => engine.blake3_file(path),
            None => engine.blake3_reader(io::stdin().lock()),
        }?;
        let mut text = hex::encode(digest);
        let mut json = json!({"root": text, "ok": true});
        if self.root_format == Notation::Base64 {
            text = digest_text::in_base64(&digest);
            json["base64"] = text.clone().into();
        }
        console.print(|printer| printer.result(text, json))
    }

    /// Prints the root of its file and some `more` as matrices, or else their cap.
    pub fn commit(
        &self,
        more: &[PathBuf],
        cap_height: Option<u32>,
        global: &Global,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let spec = self.spec.get()?;
        let scheme = spec.kind.into();
        spec.check().and_then(|()| Shape::check_count(spec.kind, 1 + more.len())).map_err(input_error)?;
        let (engine, mut matrices) = (self.start(None, global, console)?.engine, Vec::new());
        for file in std::iter::once(&self.file).chain(more) {
            let (format, contents) =
                (self.format_of(file)?, unless_dash(file).map_or(Contents::Stdin, Contents::File));
            matrices.push(engine.read_matrix(scheme, format.leaves(spec, contents, &engine))?);
        }
        let request = CommitRequest::new(scheme, &matrices).cap_height(cap_height.unwrap_or(0));
        let commitment = engine.commit(request.without_openings())?;
        let json = hashgrove_batch::describe_commitment(&commitment, cap_height.is_some());
        let text =
            Vec::from_iter(commitment.cap().iter().map(|node| self.in_notation(spec, node))).join("\n");
        console.print(|printer| printer.result(text, self.with_notations(spec, json, &commitment.root())))
    }

    pub fn prove(
        &self,
        at: &At,
        out: Option<&Path>,
        global: &Global,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let ready = self.start(out, global, console)?;
        let proofs =
            ProofFile::build(&ready.engine, ready.spec, self.leaves(&ready), at, ready.dump.is_some())?;
        ready.after_building(proofs.prover(), console)?;
        self.write_proofs(&ready, proofs.prover().tree(), console, |sink| {
            proofs.write(&ready.engine, ready.format.types(), sink)
        })
    }

    pub fn prove_consistency(
        &self,
        old_size: u64,
        out: Option<&Path>,
        global: &Global,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let ready = self.start(out, global, console)?;
        let tree = ready
            .engine
            .build_tree(TreeRequest::new(ready.spec, self.leaves(&ready)).prove_consistency(old_size))?;
        let job = consistency_job(ready.spec.kind.into(), &tree, old_size);
        self.write_proofs(&ready, &tree, console, |sink| writeln!(sink, "{job}"))
    }

    fn start(&self, out: Option<&Path>, global: &Global, console: &Console) -> Result<Ready, Error> {
        let spec = self.spec.get()?;
        if self.root_format == Notation::Elements && spec.kind.suite.field().is_none() {
            return Err(input_error(format!("a root of {} is bytes, not elements", spec.kind.name)));
        } else if self.dump.as_deref().is_some_and(|path| unless_stdout(path).is_none()) {
            return Err(input_error("standard output gets the root or the proofs, so --dump needs a file"));
        }
        let format = self.format_of(&self.file)?;
        let output =
            |path: Option<&Path>| path.map(|path| Output::named(path, &file_set([&self.file]))).transpose();
        let (out, dump) = (output(out)?, output(self.dump.as_deref())?);
        if out.as_ref().zip(dump.as_ref()).is_some_and(|(out, dump)| out.collides_with(dump)) {
            return Err(input_error("--out and --dump name the same file"));
        }
        let engine = global.engine(console)?;
        console.start_progress("hashing leaves", None);
        Ok(Ready { spec, engine, format, out, dump })
    }

    fn format_of(&self, file: &Path) -> Result<Format, Error> {
        let description = Description {
            format: self.format.clone(),
            leaf_bytes: self.leaf_bytes,
            types: self.types.clone(),
            header: self.header,
            exact_amounts: self.exact_amounts,
        };
        description.format(self.spec.get()?, Some(file))
    }

    fn leaves<'a>(&'a self, ready: &'a Ready) -> Leaves<'a> {
        let contents = unless_dash(&self.file).map_or(Contents::Stdin, Contents::File);
        ready.format.leaves(ready.spec, contents, &ready.engine)
    }

    /// Has `write` write to standard output, or else to a file, and then prints the root.
    fn write_proofs(
        &self,
        ready: &Ready,
        tree: &Tree,
        console: &mut Console,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Stop> {
        let Some(output) = &ready.out else { return console.write_with(write) };
        write_file(output, write)?;
        self.print_root(ready.spec, tree, Some(output.path()), console)
    }

    fn print_root(
        &self,
        spec: merkle::Spec,
        tree: &Tree,
        proofs: Option<&Path>,
        console: &mut Console,
    ) -> Result<(), Stop> {
        let mut json =
            self.with_notations(spec, hashgrove_batch::describe_tree(spec.into(), tree), &tree.root);
        proofs.iter().for_each(|path| json["proofs_file"] = path.to_string_lossy().into());
        console.print(|printer| printer.result(self.in_notation(spec, &tree.root), json))
    }

    fn in_notation(&self, spec: merkle::Spec, digest: &Digest) -> String {
        match self.root_format {
            Notation::Hex => digest.to_string(),
            Notation::Base64 => digest_text::in_base64(digest.as_ref()),
            Notation::Elements => {
                digest_text::elements(spec.kind, digest.as_ref()).unwrap_or_default().join(",")
            }
        }
    }

    /// A job's `result` as a command prints it, with the other notations of its `root`.
    fn with_notations(&self, spec: merkle::Spec, mut result: Value, root: &Digest) -> Value {
        result["ok"] = true.into();
        if let Some(elements) = digest_text::elements(spec.kind, root.as_ref()) {
            result["elements"] = elements.into();
        }
        if self.root_format == Notation::Base64 {
            result["base64"] = self.in_notation(spec, root).into();
        }
        result
    }
}

impl Ready {
    /// Warns of a mutated list, and writes any dump.
    fn after_building(&self, prover: &Prover, console: &Console) -> Result<(), Error> {
        if prover.tree().mutated {
            console.say("the list is mutated: two siblings are equal, so a shorter list may have this root (CVE-2012-2459)");
        }
        let Some((output, types)) = self.dump.as_ref().zip(self.format.types()) else { return Ok(()) };
        write_file(output, |sink| write_dump(&self.engine, prover, types, sink))
    }
}

fn write_file(output: &Output, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut file = output.open()?;
    write(&mut file).map_err(|cause| output.failed(cause))?;
    file.finish().map(drop)
}
