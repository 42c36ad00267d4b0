//! The commands that check proofs.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use hashgrove::{Error, ErrorKind, TreeScheme};
use hashgrove_batch::leaf_file::Description;
use hashgrove_batch::proofs::{Trusted, Verdict, parse_leaf, verify_consistency};
use hashgrove_batch::{digest_text, whole_number};
use hashgrove_core::merkle;
use hashgrove_io::{About, input_error, shown};
use serde_json::json;

use super::Spec;
use crate::args::{Global, TREE};
use crate::console::{Console, Printer, Stop, counted, one_line};
use crate::inputs::unless_dash;

#[derive(Args)]
pub struct Verify {
    #[command(flatten)]
    spec: Spec,
    /// The proofs, as JSON objects or an array of them, or - for standard input
    proofs: PathBuf,
    /// The root: in hex, in Base64 or, for a field tree, as its elements
    #[arg(long, allow_hyphen_values = true, value_hint = ValueHint::Other)]
    root: String,
    /// The number of leaves. Only openzeppelin does without it
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    size: Option<u64>,
    /// The elements in each leaf of a field tree
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    leaf_elements: Option<usize>,
    /// Your leaf, as a line of a file of leaves has it. A proof of any other is invalid
    #[arg(long, allow_hyphen_values = true, value_hint = ValueHint::Other)]
    leaf: Option<String>,
    /// How that leaf is written [default: elements for a field tree, otherwise hex]
    #[arg(long, requires = "leaf", value_parser = ["hex", "elements", "lines", "base64"])]
    format: Option<String>,
    /// For openzeppelin, the Solidity types of a row, such as address,uint256
    #[arg(long, value_hint = ValueHint::Other)]
    types: Option<String>,
}

#[derive(Args)]
pub struct VerifyConsistency {
    /// The kind of tree: rfc6962
    #[arg(value_parser = TREE, hide_possible_values = true)]
    scheme: TreeScheme,
    /// The proof: hashgrove's, a certificate log's or Rekor's, or - for standard input
    proof: PathBuf,
    /// The older tree's root, in hex or Base64
    #[arg(long, value_name = "ROOT", allow_hyphen_values = true, value_hint = ValueHint::Other)]
    old_root: String,
    /// The number of its leaves
    #[arg(long, value_name = "M", value_hint = ValueHint::Other)]
    old_size: u64,
    /// The newer tree's root
    #[arg(long, allow_hyphen_values = true, value_hint = ValueHint::Other)]
    root: String,
    /// The number of its leaves
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    size: u64,
}

/// The root in the `text` of that `flag`.
fn root_in(scheme: TreeScheme, flag: &str, text: &str) -> Result<Vec<u8>, Error> {
    let root = digest_text::parse(scheme.into(), text).map_err(|error| error.about(flag))?;
    merkle::Spec::new(scheme.into()).digest(&root).map_err(|cause| input_error(cause).about(flag))?;
    Ok(root)
}

impl VerifyConsistency {
    pub fn run(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let (old_root, root) = (
            root_in(self.scheme, "--old-root", &self.old_root)?,
            root_in(self.scheme, "--root", &self.root)?,
        );
        let (old, new) = ((self.old_size, &old_root[..]), (self.size, &root[..]));
        let verdict =
            verify_consistency(&global.engine(console)?, self.scheme, old, new, unless_dash(&self.proof));
        let file = shown(&self.proof);
        console.print(|printer| match verdict {
            Ok(()) => printer.result(
                one_line(format_args!("{file}: valid")),
                json!({"file": file, "ok": true, "valid": true}),
            ),
            Err(error) => printer.failure(Some(&self.proof), &error),
        })
    }
}

impl Verify {
    pub fn run(&self, global: &Global, console: &mut Console) -> Result<(), Stop> {
        let spec = self.spec.get()?;
        let root = root_in(spec.kind.into(), "--root", &self.root)?;
        let (file, engine) = (unless_dash(&self.proofs), global.engine(console)?);
        let description =
            Description { format: self.format.clone(), types: self.types.clone(), ..Description::default() };
        let types = self.types.is_some().then(|| description.format(spec, None)).transpose()?;
        let leaf = self.leaf.as_ref().map(|text| parse_leaf(&engine, spec, description, text)).transpose();
        let (leaf, types) =
            (leaf.map_err(|error| error.about("--leaf"))?, types.and_then(|format| format.types().cloned()));
        let trusted = Trusted::new(spec, root, self.size, self.leaf_elements, leaf, types)?;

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
            (_, 0, 0) => console.note(format_args!("all {proofs} are valid")),
            (_, _, 0) => console.note(format_args!("of {proofs}, {invalid} INVALID")),
            _ => console.note(format_args!("of {proofs}, {invalid} INVALID, {unchecked} not understood")),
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
