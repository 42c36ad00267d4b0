//! What the Run screen asks for, and the command that this makes.

use std::path::PathBuf;

use egui::Ui;
use hashgrove_core::catalogue::Entry;
use serde_json::Value;

use super::action::Action;
use super::trees::TreeForm;
use crate::catalogue::Subject;
use crate::command::CommandLine;
use crate::host::Wanted;
use crate::paths::{Chooser, PathField};
use crate::widgets::{self, counted};

/// The actions share their fields, so that what was just signed is ready to be verified.
#[derive(Default)]
pub struct Form {
    pub action: Action,
    subject: Subject,
    /// The scheme of the key that was made last, if its file does not say.
    raw_scheme: String,
    new_key: PathField,
    private_key: PathField,
    public_key: PathField,
    context: String,
    signatures: PathField,
    signs_manifest_only: bool,
    replaces_foreign: bool,
    skips_manifest: bool,
    files: Vec<PathBuf>,
    next_file: PathField,
    folder_chooser: Chooser,
    tree: TreeForm,
    jobs: PathField,
    results: PathField,
    resumes: bool,
}

impl Form {
    pub fn show(&mut self, ui: &mut Ui) {
        match self.action {
            Action::Keygen => {
                self.subject.choose_scheme(ui, Entry::signs);
                if self.subject.scheme.family().is_stateful {
                    let warning = "This key counts its signatures in its file. Never copy it to another machine: `hashgrove key split` is for that.";
                    widgets::caption(ui, warning);
                }
                self.new_key.show(ui, "New key file", "my.key", Wanted::NewFile);
            }
            Action::Sign | Action::Verify => {
                if self.action == Action::Sign {
                    self.private_key.show(ui, "Private key", "my.key", Wanted::File);
                } else {
                    self.public_key.show(ui, "Public key", "my.key.pub", Wanted::File);
                }
                self.show_files(ui);
                self.signatures.show(
                    ui,
                    "Folder of signatures",
                    "none: each is beside its file",
                    Wanted::Folder,
                );
                ui.columns_const(|[left, right]| {
                    widgets::text_field(left, "Context", &mut self.context, "none");
                    widgets::text_field(
                        right,
                        "Scheme of a raw key",
                        &mut self.raw_scheme,
                        "as the key file says",
                    );
                });
                ui.horizontal_wrapped(|ui| {
                    if self.action == Action::Sign {
                        ui.checkbox(&mut self.signs_manifest_only, "Sign only the manifest");
                        ui.checkbox(&mut self.replaces_foreign, "Replace other tools' .sig files");
                    } else {
                        ui.checkbox(&mut self.skips_manifest, "Check each file alone, without a manifest");
                    }
                });
            }
            Action::Root | Action::Prove | Action::VerifyProofs => self.tree.show(ui, self.action),
            Action::Batch => {
                self.jobs.show(ui, "Job file", "type its path, or drop it on the window", Wanted::File);
                self.results.show(ui, "Results", "results.jsonl", Wanted::NewFile);
                ui.checkbox(&mut self.resumes, "Go on from the results that are there");
            }
        }
    }

    fn show_files(&mut self, ui: &mut Ui) {
        const NAMED: usize = 3;
        let hint = "type a path, or drop files and folders on the window";
        if self.next_file.show(ui, "File or folder", hint, Wanted::File) {
            self.add_files(Vec::from_iter(self.next_file.path()));
            self.next_file = PathField::default();
        }
        ui.horizontal(|ui| {
            let chosen = self.folder_chooser.button(ui, "Add a folder…", Wanted::Folder);
            self.add_files(chosen);
            if !self.files.is_empty() && ui.button("Clear").clicked() {
                self.files.clear();
            }
            let names: Vec<_> = self
                .files
                .iter()
                .take(NAMED)
                .map(|path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
                .collect();
            let more = if self.files.len() > NAMED { ", …" } else { "" };
            if !names.is_empty() {
                let text = format!("{} added: {}{more}", counted(self.files.len(), "path"), names.join(", "));
                ui.add(egui::Label::new(text).truncate());
            }
        });
    }

    fn add_files(&mut self, paths: Vec<PathBuf>) {
        if !paths.is_empty() {
            self.files.extend(paths);
            self.files.sort();
            self.files.dedup();
        }
    }

    pub fn take_files(&mut self, paths: Vec<PathBuf>) {
        match self.action {
            Action::Root | Action::Prove | Action::VerifyProofs => {
                self.tree.take_file(&paths[0], self.action)
            }
            Action::Batch => self.jobs.set(&paths[0]),
            Action::Keygen => {
                self.action = Action::Sign;
                self.add_files(paths);
            }
            Action::Sign | Action::Verify => self.add_files(paths),
        }
    }

    /// Fills in the key or the root that a command has made.
    pub fn take_result(&mut self, made: &Value) {
        self.tree.take_root(made);
        let [Some(private), Some(public), Some(scheme)] =
            ["key_file", "public_key_file", "scheme"].map(|name| made[name].as_str())
        else {
            return;
        };
        self.private_key.set(private.as_ref());
        self.public_key.set(public.as_ref());
        let is_raw = hashgrove_core::catalogue::find(scheme).is_ok_and(Entry::has_raw_keys);
        self.raw_scheme = if is_raw { scheme.into() } else { String::new() };
    }

    /// The command, or what it still needs.
    pub fn command(&self) -> Result<CommandLine, &'static str> {
        let on_files = |command: &str, key: &PathField, folder_option: &str, flags: &[(&str, bool)]| {
            let line = CommandLine::new([command, "--key"])
                .with_path(&key.path().ok_or("a key")?)
                .with_text("--scheme", self.raw_scheme.trim())
                .with_text("--context", &self.context)
                .with_path_option(folder_option, self.signatures.path())
                .with(flags.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| *flag));
            let typed = self.next_file.path();
            let mut files = self.files.iter().chain(&typed).peekable();
            files.peek().ok_or("a file")?;
            Ok(files.fold(line, |line, file| line.with_path(file)))
        };
        match self.action {
            Action::Keygen => {
                let path = self.new_key.path().ok_or("a name for the key file")?;
                Ok(CommandLine::new(["keygen", &self.subject.scheme.name(), "--out"]).with_path(&path))
            }
            Action::Sign => on_files(
                "sign",
                &self.private_key,
                "--out-dir",
                &[("--manifest-only", self.signs_manifest_only), ("--force", self.replaces_foreign)],
            ),
            Action::Verify => {
                on_files("verify", &self.public_key, "--sig-dir", &[("--no-manifest", self.skips_manifest)])
            }
            Action::Root | Action::Prove | Action::VerifyProofs => self.tree.command(self.action),
            Action::Batch => {
                let line = CommandLine::new(["batch"]).with_path(&self.jobs.path().ok_or("a job file")?);
                let line =
                    line.with(["--out"]).with_path(&self.results.path().ok_or("a name for the results")?);
                Ok(if self.resumes { line.with(["--resume"]) } else { line })
            }
        }
    }
}
