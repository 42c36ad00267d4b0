//! Which file a path stands for, whatever links and spellings lead to it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use file_id::{FileId, get_file_id};
use same_file::Handle;

use super::read::open_regular;

/// The longest chain of symbolic links that is followed, as on Linux.
const MAX_LINKS: usize = 40;

/// A set of files, by identity.
#[derive(Clone, Default)]
pub struct FileSet(HashSet<FileId>);

impl FileSet {
    /// Adds the file at `path`, if there is one.
    pub fn add(&mut self, path: &Path) {
        self.0.extend(get_file_id(path));
    }

    /// The files of both sets.
    pub fn union(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Whether `path` leads to one of the files.
    pub fn contains(&self, path: &Path) -> bool {
        !self.0.is_empty() && get_file_id(path).is_ok_and(|id| self.0.contains(&id))
    }
}

impl<P: AsRef<Path>> FromIterator<P> for FileSet {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self(paths.into_iter().flat_map(get_file_id).collect())
    }
}

/// Whether both paths lead to one file that exists. Neither is opened, since opening a FIFO blocks.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((get_file_id(a), get_file_id(b)), (Ok(a), Ok(b)) if a == b)
}

/// Whether an output's `path` stands for standard output: `-`, `/dev/stdout` or the like.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-" || matches!(follow_links(path), LinkEnd::Descriptor(1))
}

/// The regular file that an output named `path` would be, once links are followed. `None` for a stream.
pub fn file_behind(path: &Path) -> Option<PathBuf> {
    match follow_links(path) {
        LinkEnd::Path(target) if !fs::metadata(&target).is_ok_and(|about| !about.is_file()) => Some(target),
        _ => None,
    }
}

/// Whether standard output goes to the regular file at `path`, or else to the one that is standard input.
pub fn stdout_is_redirected_to(path: Option<&Path>) -> bool {
    let Ok(stdout) = Handle::stdout() else { return false };
    let file = path.map_or_else(Handle::stdin, |path| open_regular(path).and_then(Handle::from_file));
    stdout.as_file().metadata().is_ok_and(|about| about.is_file()) && file.is_ok_and(|file| file == stdout)
}

/// The standard stream that is redirected to or from the regular file at `path`, if one is.
pub(super) fn standard_stream_at(path: &Path) -> Option<&'static str> {
    static STREAMS: LazyLock<Vec<(&str, Handle)>> = LazyLock::new(|| {
        let all = [
            ("standard input", Handle::stdin()),
            ("standard output", Handle::stdout()),
            ("standard error", Handle::stderr()),
        ];
        let opened = all.into_iter().filter_map(|(name, stream)| Some((name, stream.ok()?)));
        opened.filter(|(_, stream)| stream.as_file().metadata().is_ok_and(|about| about.is_file())).collect()
    });
    STREAMS.first()?;
    let file = Handle::from_path(path).ok()?;
    STREAMS.iter().find(|(_, stream)| *stream == file).map(|(name, _)| *name)
}

/// Where a chain of symbolic links ends.
pub(super) enum LinkEnd {
    /// The chain ends at a path that is no link. Nothing need be there.
    Path(PathBuf),
    /// The chain ends at an open file descriptor, as `/dev/stdout` and `/dev/fd/3` do.
    Descriptor(u32),
}

pub(super) fn follow_links(path: &Path) -> LinkEnd {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if let Some(descriptor) = descriptor_named(&path) {
            return LinkEnd::Descriptor(descriptor);
        }
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    LinkEnd::Path(path)
}

fn descriptor_named(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let folder = fs::canonicalize(folder_of(path)).ok()?;
    let is_descriptor_table = folder.ends_with("fd") && (folder.starts_with("/proc") || folder == *"/dev/fd");
    is_descriptor_table.then_some(number)
}

/// The folder that holds `path`: `.` for a bare name.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
