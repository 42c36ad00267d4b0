//! What the Run screen asks about a Merkle tree.

use std::path::Path;

use egui::Ui;
use hashgrove_core::catalogue::{Entry, LEAF_FORMATS};
use serde_json::Value;

use super::action::Action;
use crate::catalogue::Subject;
use crate::command::CommandLine;
use crate::host::Wanted;
use crate::paths::PathField;
use crate::widgets;

pub struct TreeForm {
    subject: Subject,
    /// Empty for the scheme's usual one.
    format: &'static str,
    is_hashed: bool,
    leaves: PathField,
    proofs: PathField,
    typed: Typed,
}

#[derive(Default)]
struct Typed {
    types: String,
    leaf_bytes: String,
    height: String,
    mix_length: String,
    at: String,
    root: String,
    size: String,
    leaf_elements: String,
}

impl Default for TreeForm {
    fn default() -> Self {
        let (leaves, proofs, typed) = Default::default();
        Self { subject: Subject::named("bitcoin"), format: "", is_hashed: false, leaves, proofs, typed }
    }
}

impl TreeForm {
    pub fn show(&mut self, ui: &mut Ui, action: Action) {
        let typed = &mut self.typed;
        ui.columns_const(|[scheme, height, length]| {
            self.subject.choose_scheme(scheme, |scheme| scheme.family().is_merkle_tree);
            widgets::text_field(height, "Height", &mut typed.height, "the least that fits");
            widgets::text_field(length, "Length to mix in", &mut typed.mix_length, "none; only for ssz");
        });
        ui.checkbox(&mut self.is_hashed, "The leaves are leaf digests already");
        if takes_types(&self.subject, self.is_hashed) {
            widgets::text_field(ui, "Types of the columns", &mut typed.types, "address,uint256");
        }
        let hint = "type its path, or drop it on the window";
        if action == Action::VerifyProofs {
            self.proofs.show(ui, "File of proofs", hint, Wanted::File);
            widgets::text_field(ui, "Root", &mut typed.root, "hex, Base64 or elements");
            return ui.columns_const(|[size, elements]| {
                widgets::text_field(size, "Number of leaves", &mut typed.size, "");
                widgets::text_field(
                    elements,
                    "Elements in a leaf",
                    &mut typed.leaf_elements,
                    "only for a field tree",
                );
            });
        }
        self.leaves.show(ui, "File of leaves", hint, Wanted::File);
        ui.columns_const(|[format, bytes, at]| {
            let named = LEAF_FORMATS.map(|name| (name, name.to_owned()));
            widgets::choice(
                format,
                "Format",
                &mut self.format,
                &[&[("", "the scheme's usual".into())], &named[..]].concat(),
            );
            if self.format == "binary" {
                widgets::text_field(bytes, "Bytes in a leaf", &mut typed.leaf_bytes, "32");
            }
            if action == Action::Prove {
                widgets::text_field(
                    if self.format == "binary" { at } else { bytes },
                    "Leaves to prove",
                    &mut typed.at,
                    "0, 5-9, or all",
                );
            }
        });
        if action == Action::Prove {
            self.proofs.show(ui, "File of proofs", "proofs.jsonl", Wanted::NewFile);
        }
    }

    pub fn take_file(&mut self, path: &Path, action: Action) {
        if action == Action::VerifyProofs { &mut self.proofs } else { &mut self.leaves }.set(path);
    }

    /// A tree that was built here is one that its user can trust.
    pub fn take_root(&mut self, built: &Value) {
        if let Some(root) = built["root"].as_str() {
            (self.typed.root, self.typed.size) = (root.into(), built["size"].to_string());
        }
    }

    /// The command, or what it still needs.
    pub fn command(&self, action: Action) -> Result<CommandLine, &'static str> {
        let (typed, scheme) = (&self.typed, &self.subject.scheme.name());
        let required =
            |text: &str, lack| Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or(lack);
        let proofs = self.proofs.path().ok_or("a file of proofs");
        let building = |command| {
            let line = CommandLine::new(["tree", command, scheme])
                .with_path(&self.leaves.path().ok_or("a file of leaves")?);
            let leaf_bytes = if self.format == "binary" {
                required(&typed.leaf_bytes, "the bytes in a leaf")?
            } else {
                String::new()
            };
            Ok::<_, &str>(line.with_text("--format", self.format).with_text("--leaf-bytes", &leaf_bytes))
        };
        let line = match action {
            Action::Root => building("root")?,
            Action::Prove => {
                let at: Vec<_> = typed.at.split([',', ' ']).filter(|index| !index.is_empty()).collect();
                let line =
                    building("prove")?.with_text("--at", &required(&at.join(","), "the leaves to prove")?);
                line.with_path_option("--out", Some(proofs?))
            }
            _ => CommandLine::new(["tree", "verify", scheme])
                .with_path(&proofs?)
                .with_text("--root", &required(&typed.root, "a root")?)
                .with_text("--size", &required(&typed.size, "the number of leaves")?)
                .with_text("--leaf-elements", typed.leaf_elements.trim()),
        };
        let line = line
            .with_text(
                "--types",
                if takes_types(&self.subject, self.is_hashed) { typed.types.trim() } else { "" },
            )
            .with_text("--height", typed.height.trim())
            .with_text("--mix-length", typed.mix_length.trim());
        Ok(line.with(self.is_hashed.then_some("--hashed")))
    }
}

/// Whether the leaves are the rows of a table.
fn takes_types(subject: &Subject, is_hashed: bool) -> bool {
    !is_hashed && matches!(subject.scheme, Entry::Tree(kind) if kind.suite.has_abi_leaves())
}
