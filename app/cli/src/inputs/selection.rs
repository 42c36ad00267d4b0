//! From the paths given to `sign` or `verify` to each file, the place of its signature, and its manifest.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashgrove::{Error, Message};
use hashgrove_core::workers::{SMALL_VALUES_GRAIN, Workers};
use hashgrove_io::files::is_same_file;
use hashgrove_io::manifest::{self, Name};
use hashgrove_io::{input_error, shown};

use super::is_dash;
use super::location::Locations;
use super::walk::{State, walk};

/// Where signatures go, or are.
#[derive(Clone, Copy)]
pub enum Signatures<'a> {
    /// Each signature is beside its file.
    Beside,
    /// The only signature is at this path.
    At(&'a Path),
    /// Signatures are in this folder: under a named file's own name, or under a file's path within a named folder.
    Under(&'a Path),
}

pub struct Selection<'a> {
    signatures: Signatures<'a>,
    /// The files, in the order of the command line.
    pub inputs: Vec<Input>,
    pub folders: Vec<Folder>,
    locations: Locations,
}

/// What one manifest covers: a folder, or all the folders that share a folder of signatures.
pub struct Folder {
    pub roots: Vec<PathBuf>,
    pub manifest: PathBuf,
    pub manifest_signature: PathBuf,
}

pub struct Input {
    pub file: PathBuf,
    pub state: State,
    /// `None` where that place belongs to something else, so that only a manifest covers the file.
    pub signature: Option<Arc<Path>>,
    /// For a file that was found in a folder: which of the [`Selection::folders`], and its name in the manifest.
    pub listing: Option<(usize, Name)>,
}

impl Signatures<'_> {
    /// `relative` is the part of the path of `file` that a folder of signatures mirrors.
    fn input(self, file: PathBuf, relative: &Path, state: State, listing: Option<(usize, Name)>) -> Input {
        let refused = |cause| (None, State::Unreadable(input_error(cause)));
        let (signature, state) = match self {
            Self::At(path) if !is_dash(path) && is_same_file(path, &file) && file.is_file() => {
                refused("a file cannot be its own signature")
            }
            Self::At(path) => (Some(path.into()), state),
            _ if is_dash(&file) => refused("standard input has no name, so name its signature's file"),
            Self::Beside => (Some(with_sig(&file).into()), state),
            Self::Under(top) => (Some(with_sig(&top.join(relative)).into()), state),
        };
        Input { file, state, signature, listing }
    }
}

impl Input {
    /// The file's contents, or why they cannot be read.
    pub fn message(&self) -> Result<Message<'_>, Error> {
        match &self.state {
            State::NoFile(error) | State::Unreadable(error) => Err(error.clone()),
            _ if is_dash(&self.file) => Ok(Message::stdin()),
            _ => Ok(Message::file(&self.file)),
        }
    }

    /// The index of the folder that it was found in.
    pub fn folder(&self) -> Option<usize> {
        self.listing.as_ref().map(|listing| listing.0)
    }
}

impl Folder {
    fn new(roots: Vec<PathBuf>, top: &Path) -> Self {
        let manifest = top.join(manifest::FILE_NAME);
        Self { roots, manifest_signature: with_sig(&manifest), manifest }
    }

    /// What the names of the files below `root` start with. It tells several folders apart.
    fn prefix(&self, root: &Path) -> PathBuf {
        let own_name = || Some(fs::canonicalize(root).ok()?.file_name()?.into());
        match self.roots.len() {
            1 => PathBuf::new(),
            _ => root.file_name().map(PathBuf::from).or_else(own_name).unwrap_or_default(),
        }
    }

    pub fn holds_no_files(&self) -> Error {
        input_error(format!("cannot read {}: the folder holds no files", shown(&self.roots[0])))
    }
}

impl<'a> Selection<'a> {
    /// Every file in `paths`, signatures included. `on_found` hears how many there are so far.
    pub fn find(
        paths: &[PathBuf],
        signatures: Signatures<'a>,
        workers: &Workers,
        on_found: impl Fn(usize),
    ) -> Result<Self, Error> {
        if matches!(signatures, Signatures::At(_)) && (paths.len() > 1 || is_folder(&paths[0])) {
            return Err(input_error(
                "one signature file serves one file; for several, name a folder of signatures",
            ));
        }
        let folders = match (signatures, outermost_folders(paths)) {
            (Signatures::Under(top), roots) if !roots.is_empty() => vec![Folder::new(roots, top)],
            (_, roots) => roots.iter().map(|root| Folder::new(vec![root.clone()], root)).collect(),
        };
        let mut unwalked = HashMap::new();
        for (index, folder) in folders.iter().enumerate() {
            let mut prefixes = HashSet::new();
            for root in &folder.roots {
                if !prefixes.insert(folder.prefix(root)) {
                    let cause = "has the name of another folder, and one manifest cannot tell them apart";
                    return Err(input_error(format!("{} {cause}", shown(root))));
                }
                unwalked.insert(root.clone(), (index, folder.prefix(root)));
            }
        }

        let mut selection = Self { signatures, inputs: Vec::new(), folders, locations: Locations::default() };
        for path in paths {
            if let Some((folder, prefix)) = unwalked.remove(path) {
                let found = walk(path, |count| on_found(selection.inputs.len() + count))?;
                selection.inputs.extend(workers.map_owned(found, SMALL_VALUES_GRAIN, |_, (file, state)| {
                    let relative = file.strip_prefix(path).unwrap_or(&file).to_owned();
                    let listing = Some((folder, Name::of(&prefix.join(&relative))));
                    signatures.input(file, &relative, state, listing)
                }));
            } else if !is_folder(path) {
                let name = path.file_name().unwrap_or_default().as_ref();
                selection.inputs.push(signatures.input(path.clone(), name, State::Readable, None));
            }
        }
        on_found(selection.inputs.len());
        Ok(selection)
    }

    /// Each folder, and whether none of the inputs is in it.
    pub fn folders_with_emptiness(&self) -> impl Iterator<Item = (&Folder, bool)> {
        let mut is_empty = vec![true; self.folders.len()];
        self.inputs.iter().filter_map(Input::folder).for_each(|folder| is_empty[folder] = false);
        self.folders.iter().zip(is_empty)
    }

    /// Adds a file that the manifest of this `folder` lists, and that was not found.
    pub fn add_missing(&mut self, folder: usize, name: &Name) {
        let (path, own) = (name.to_path(), &self.folders[folder]);
        let below = own.roots.iter().find_map(|root| Some((root, path.strip_prefix(own.prefix(root)).ok()?)));
        let (file, relative) =
            below.map_or((path.clone(), &*path), |(root, relative)| (root.join(relative), relative));
        self.inputs.push(self.signatures.input(file, relative, State::Missing, Some((folder, name.clone()))));
    }

    /// Leaves out each folder's manifest and that manifest's signature.
    pub fn leave_out_manifests(&mut self) {
        let own = self.folders.iter().flat_map(|folder| [&folder.manifest, &folder.manifest_signature]);
        let locations = &mut self.locations;
        let taken: HashSet<_> = own.map(|path| locations.of(path)).collect();
        let mut is_taken = |path: &Path| {
            let text = path.as_os_str().as_encoded_bytes();
            // Few have the name, and that is quicker to see than where they are.
            text.strip_suffix(b".sig").unwrap_or(text).ends_with(manifest::FILE_NAME.as_bytes())
                && taken.contains(&locations.of(path))
        };
        self.inputs.retain(|input| !is_taken(&input.file));
        for input in &mut self.inputs {
            input.signature.take_if(|path| is_taken(path));
        }
    }

    /// Leaves out the files that are at the place of another's signature, so that the same command can be given twice,
    /// and counts them. One for which `is_data` holds stays, and the other has no signature.
    pub fn leave_out_signatures(&mut self, is_data: impl Fn(&Input) -> bool) -> usize {
        let top =
            if let Signatures::Under(top) = self.signatures { fs::canonicalize(top).ok() } else { None };
        let is_inside_a_root = |top: &PathBuf| {
            let mut roots = self.folders.iter().flat_map(|folder| &folder.roots).flat_map(fs::canonicalize);
            roots.any(|root| top.starts_with(&root) && *top != root)
        };
        let inner_top = top.filter(is_inside_a_root);

        let (inputs, locations) = (&self.inputs, &mut self.locations);
        // A signature's name is longer than its file's, so `a` is known to be data before `a.sig` is looked at.
        let mut order = Vec::from_iter(0..inputs.len());
        order.sort_by_cached_key(|&at| inputs[at].file.file_name().map(|name| name.len()));
        // The first input whose signature is at each place, and any others that would share it with that one.
        let (mut owners, mut sharers) = (HashMap::with_capacity(inputs.len()), HashMap::<_, Vec<_>>::new());
        let (mut is_left_out, mut unsigned) = (vec![false; inputs.len()], Vec::new());
        for at in order {
            let (input, location) = (&inputs[at], locations.of(&inputs[at].file));
            match owners.get(&location) {
                Some(_) if !is_data(input) => {
                    is_left_out[at] = true;
                    continue;
                }
                Some(owner) => unsigned.extend(sharers.get(owner).into_iter().flatten().chain([owner])),
                None => {}
            }
            // Signing a stray file among the signatures would nest that folder in itself.
            if input.listing.is_some()
                && inner_top.as_ref().is_some_and(|top| locations.path(&location).starts_with(top))
            {
                unsigned.push(at);
            } else if let Some(signature) = &input.signature {
                let owner = *owners.entry(locations.of(signature)).or_insert(at);
                if owner != at {
                    sharers.entry(owner).or_default().push(at);
                }
            }
        }
        unsigned.into_iter().for_each(|at: usize| self.inputs[at].signature = None);
        for (owner, others) in sharers {
            self.refuse_shared_signature([vec![owner], others].concat());
        }
        let mut flags = is_left_out.iter();
        self.inputs.retain(|_| flags.next() == Some(&false));
        is_left_out.len() - self.inputs.len()
    }

    /// The first of the inputs that are `sharing` a signature's place keeps it.
    fn refuse_shared_signature(&mut self, mut sharing: Vec<usize>) {
        sharing.retain(|&at| !matches!(self.inputs[at].state, State::Missing));
        sharing.sort_unstable();
        let Some((&first, others @ [_, ..])) = sharing.split_first() else { return };
        let owner = self.inputs[first].file.clone();
        for &at in others {
            let input = &mut self.inputs[at];
            if let Some(path) = input.signature.as_ref().filter(|_| !is_same_file(&owner, &input.file)) {
                let cause = format!("{} is already the signature of {}", shown(path), shown(&owner));
                input.state = State::Unreadable(input_error(cause));
            }
        }
    }
}

fn is_folder(path: &Path) -> bool {
    !is_dash(path) && path.is_dir()
}

/// The folders among `paths`, without any that an earlier one equals or that another holds.
fn outermost_folders(paths: &[PathBuf]) -> Vec<PathBuf> {
    let resolve = |path: &PathBuf| fs::canonicalize(path).unwrap_or_else(|_| path.clone());
    let folders =
        Vec::from_iter(paths.iter().filter(|path| is_folder(path)).map(|path| (path, resolve(path))));
    let all: HashSet<&Path> = folders.iter().map(|(_, resolved)| &**resolved).collect();
    let mut seen = HashSet::new();
    let outermost = folders.iter().filter(|(_, resolved)| {
        !resolved.ancestors().skip(1).any(|outer| all.contains(outer)) && seen.insert(resolved)
    });
    outermost.map(|(path, _)| path.to_path_buf()).collect()
}

fn with_sig(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".sig");
    name.into()
}
