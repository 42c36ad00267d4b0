//! From the paths on a command line to each file and the place of its signature.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use hashgrove::unstable::input_error;
use hashgrove::{Error, Message};
use walkdir::WalkDir;

/// Where signatures go, or are.
#[derive(Clone, Copy)]
pub enum Signatures<'a> {
    /// Each beside its file.
    Beside,
    /// The only one.
    At(&'a Path),
    /// In a folder: under a named file's own name, or under the path of a file within the named folder.
    Under(&'a Path),
}

pub struct Input {
    pub file: PathBuf,
    /// Its signature's path, or why the file cannot be used.
    pub signature: Result<PathBuf, Error>,
}

impl Input {
    pub fn message(&self) -> Message<'_> {
        if is_dash(&self.file) { Message::stdin() } else { Message::file(&self.file) }
    }
}

/// Whether `path` stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `path`, if it names a file.
pub fn unless_dash(path: &Path) -> Option<&Path> {
    (!is_dash(path)).then_some(path)
}

/// Every file in `paths`, with folders in name order. Files that are the signatures of others are left out,
/// so that the same command can be given twice.
pub fn collect(paths: &[PathBuf], signatures: Signatures) -> Result<Vec<Input>, Error> {
    if matches!(signatures, Signatures::At(_)) && (paths.len() > 1 || paths[0].is_dir()) {
        return Err(input_error(
            "one signature file serves one file; for several, name a folder of signatures",
        ));
    }
    let mut inputs = Vec::new();
    for path in paths {
        if is_dash(path) || !path.is_dir() {
            inputs.push(place(path.clone(), Path::new(path.file_name().unwrap_or_default()), signatures));
        } else {
            walk(path, signatures, &mut inputs);
        }
    }
    if !matches!(signatures, Signatures::At(_)) {
        leave_out_signatures(&mut inputs);
        refuse_shared_signatures(&mut inputs);
    }
    Ok(inputs)
}

fn place(file: PathBuf, name: &Path, signatures: Signatures) -> Input {
    let signature = match signatures {
        Signatures::At(path) if is_same_file(path, &file) => {
            Err(input_error("a file cannot be its own signature"))
        }
        Signatures::At(path) => Ok(path.to_owned()),
        _ if is_dash(&file) => Err(input_error("standard input has no name, so name its signature's file")),
        Signatures::Beside => Ok(with_sig(&file)),
        Signatures::Under(folder) => Ok(with_sig(&folder.join(name))),
    };
    Input { file, signature }
}

fn walk(folder: &Path, signatures: Signatures, inputs: &mut Vec<Input>) {
    let holds_signatures =
        |path: &Path| matches!(signatures, Signatures::Under(under) if is_same_file(under, path));
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let before = inputs.len();
    let refused = |file: &Path, cause: &dyn std::fmt::Display| Input {
        file: file.to_owned(),
        signature: Err(input_error(format!("cannot read {}: {cause}", file.display()))),
    };
    for entry in
        entries.filter_entry(|e| e.depth() == 0 || !e.file_type().is_dir() || !holds_signatures(e.path()))
    {
        inputs.push(match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) if entry.file_type().is_file() => place(
                entry.path().to_owned(),
                entry.path().strip_prefix(folder).unwrap_or(entry.path()),
                signatures,
            ),
            // Reading a pipe or a device that nobody named could take for ever.
            Ok(entry) => refused(entry.path(), &"it is not a regular file; name it by itself to read it"),
            Err(error) => match error.io_error() {
                Some(cause) => refused(error.path().unwrap_or(folder), cause),
                None => refused(error.path().unwrap_or(folder), &"it is a link to a folder that holds it"),
            },
        });
    }
    if inputs.len() == before {
        inputs.push(refused(folder, &"the folder holds no files"));
    }
}

fn leave_out_signatures(inputs: &mut Vec<Input>) {
    let placed = inputs
        .iter()
        .filter_map(|input| input.signature.as_ref().ok().map(|path| [with_sig(&input.file), path.clone()]));
    let signatures: HashSet<_> = placed.flatten().map(|path| absolute(&path)).collect();
    inputs.retain(|input| !signatures.contains(&absolute(&input.file)));
}

fn refuse_shared_signatures(inputs: &mut [Input]) {
    let mut owners = HashMap::new();
    for Input { file, signature } in inputs {
        let Ok(path) = signature else { continue };
        let owner = owners.entry(absolute(path)).or_insert_with(|| file.clone());
        if owner != file && !is_same_file(owner, file) {
            *signature = Err(input_error(format!(
                "{} is already the signature of {}",
                path.display(),
                owner.display()
            )));
        }
    }
}

fn with_sig(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".sig");
    name.into()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}
