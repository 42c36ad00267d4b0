//! The one type that writes files.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::folder::{check_room, check_writable, sync_folder};
use super::identity::{
    FileSet, LinkEnd, file_behind, folder_of, follow_links, is_same_file, standard_stream_at,
};
use super::rule::{Approved, IS_INPUT, Ours, Replaces};
use super::temporary::{self, TemporaryFile, Uninterrupted};
use crate::{Error, input_error, write_error};

/// Why some output is not whole.
pub enum Unwritten {
    /// The contents could not be computed.
    Failed(Error),
    /// The contents could not be written.
    Writing(io::Error),
}

impl From<Error> for Unwritten {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Unwritten {
    fn from(cause: io::Error) -> Self {
        Self::Writing(cause)
    }
}

/// A path that has passed the [rule](super) for outputs. Make one before the work, and write it after.
#[must_use]
pub struct Output {
    /// The path that messages show.
    path: Arc<Path>,
    place: Place,
    is_private: bool,
    is_durable: bool,
}

enum Place {
    /// A regular file, which is written under another name and then renamed to `target`.
    File { target: Arc<Path>, replaces: Replaces, approved: Option<Approved> },
    /// A pipe, a device or an open descriptor, which is written as it stands.
    Stream(File),
}

/// An [`Output`] that is being written. A file takes its place only on [`finish`](Self::finish).
pub struct OpenOutput<'a> {
    output: &'a Output,
    sink: Sink<'a>,
}

enum Sink<'a> {
    Named(TemporaryFile),
    Unnamed(File),
    Stream(&'a File),
}

impl Output {
    /// The output at a path that the user named. It may be a link, a pipe or a device.
    pub fn named(path: &Path, inputs: &FileSet) -> Result<Self, Error> {
        let place = match (file_behind(path), follow_links(path)) {
            (Some(target), _) => Place::file(target.into(), Replaces::AnyButSecrets, inputs),
            (None, LinkEnd::Descriptor(number)) => open_descriptor(path, number, inputs).map(Place::Stream),
            (None, LinkEnd::Path(_)) => File::options().write(true).open(path).map(Place::Stream),
        };
        let output = Self::at(path.into(), place)?;
        output.check_folder().map(|()| output)
    }

    /// The output at a path that hashgrove derived. Its folder need not exist until it is written.
    pub fn derived(path: impl Into<Arc<Path>>, ours: Ours, inputs: &FileSet) -> Result<Self, Error> {
        Self::file(path.into(), Replaces::Ours(ours), inputs)
    }

    /// The output for a new version of the file at `path`, which loses none of its secrets.
    pub fn revised(path: &Path, inputs: &FileSet) -> Result<Self, Error> {
        Self::file(path.into(), Replaces::EarlierVersion, inputs).map(Self::durable)
    }

    /// The output for one of a new key's files, where nothing may exist yet.
    pub fn new_key(path: &Path) -> Result<Self, Error> {
        Self::file(path.into(), Replaces::Nothing, &FileSet::default()).map(Self::durable)
    }

    /// The path is shared, since `sign` may hold millions of these.
    fn file(path: Arc<Path>, replaces: Replaces, inputs: &FileSet) -> Result<Self, Error> {
        Self::at(path.clone(), Place::file(path, replaces, inputs))
    }

    fn at(path: Arc<Path>, place: io::Result<Place>) -> Result<Self, Error> {
        let place = place.map_err(|cause| write_error(&path, cause))?;
        Ok(Self { path, place, is_private: false, is_durable: false })
    }

    /// Only its owner will be able to read the file.
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    /// The file will outlive a loss of power once it is written.
    pub fn durable(self) -> Self {
        Self { is_durable: true, ..self }
    }

    /// The path that it was made for.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the file goes once links are followed, unless it is a stream.
    pub fn target(&self) -> Option<&Path> {
        if let Place::File { target, .. } = &self.place { Some(target) } else { None }
    }

    fn replaces_a_file(&self) -> bool {
        matches!(self.place, Place::File { approved: Some(_), .. })
    }

    /// Whether both would become the same file.
    pub fn collides_with(&self, other: &Self) -> bool {
        let (Some(own), Some(theirs)) = (self.target(), other.target()) else { return false };
        own.file_name() == theirs.file_name() && is_same_file(folder_of(own), folder_of(theirs))
    }

    /// Fails unless files can be created in its folder.
    pub fn check_folder(&self) -> Result<(), Error> {
        self.in_folder(check_writable)
    }

    /// Fails if its disk is known to have no room for so many `bytes`.
    pub fn check_room(&self, bytes: u128) -> Result<(), Error> {
        self.in_folder(|folder| check_room(folder, bytes))
    }

    fn in_folder(&self, act: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Error> {
        self.target().map_or(Ok(()), |target| act(folder_of(target))).map_err(|cause| self.failed(cause))
    }

    /// The error for a failure to write it.
    pub fn failed(&self, cause: io::Error) -> Error {
        write_error(&self.path, cause)
    }

    /// Writes `bytes` as the whole file.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        let mut open = self.open_unnamed()?;
        open.write_all(bytes).map_err(|cause| self.failed(cause))?;
        open.finish().map(drop)
    }

    /// All of [`write`](Self::write) but giving the file its name.
    pub fn prepare(&self, bytes: &[u8]) -> Result<OpenOutput<'_>, Error> {
        let mut open = self.open_named()?;
        open.write_all(bytes).map_err(|cause| self.failed(cause)).map(|()| open)
    }

    /// Starts on contents that take long to write.
    pub fn open(&self) -> Result<OpenOutput<'_>, Error> {
        if self.is_private { self.open_unnamed() } else { self.open_named() }
    }

    /// Where the system allows, the file has no name until it is whole. It then takes its folder's lock only once.
    fn open_unnamed(&self) -> Result<OpenOutput<'_>, Error> {
        match self
            .target()
            .and_then(|target| temporary::create_unnamed(folder_of(target), self.is_private).ok())
        {
            Some(file) => Ok(OpenOutput { output: self, sink: Sink::Unnamed(file) }),
            None => self.open_named(),
        }
    }

    fn open_named(&self) -> Result<OpenOutput<'_>, Error> {
        let sink = match &self.place {
            Place::File { target, .. } => {
                TemporaryFile::create(folder_of(target), self.is_private).map(Sink::Named)
            }
            Place::Stream(file) => Ok(Sink::Stream(file)),
        };
        Ok(OpenOutput { output: self, sink: sink.map_err(|cause| self.failed(cause))? })
    }

    /// Puts an empty file in its place at once, for lines that are worth having even if no more follow.
    pub fn create_log(&self) -> Result<File, Error> {
        self.open_named()?.finish()
    }
}

impl Place {
    fn file(target: Arc<Path>, replaces: Replaces, inputs: &FileSet) -> io::Result<Self> {
        // `Path` ignores a final `/` or `/.`, and `rename` does not.
        let text = target.as_os_str().as_encoded_bytes();
        if !target.file_name().is_some_and(|name| text.ends_with(name.as_encoded_bytes())) {
            return Err(io::Error::other("that is not the name of a file"));
        }
        Ok(Self::File { approved: replaces.check(&target, inputs, None)?, target, replaces })
    }
}

/// A descriptor's file was opened by the shell, perhaps to append, so it is added to and never replaced.
fn open_descriptor(path: &Path, number: u32, inputs: &FileSet) -> io::Result<File> {
    if path.is_file() && (inputs.contains(path) || standard_stream_at(path) == Some("standard input")) {
        return Err(io::Error::other(IS_INPUT));
    }
    // A duplicate shares its position with what else is printed there.
    match number {
        1 => super::stdout(),
        2 => same_file::Handle::stderr()?.as_file().try_clone(),
        _ => File::options().append(true).open(path),
    }
}

impl OpenOutput<'_> {
    /// Puts the file in its place, unless something that must stay has appeared there meanwhile.
    pub fn finish(self) -> Result<File, Error> {
        let Self { output, sink } = self;
        let sink = match (sink, output.target().filter(|_| !output.is_durable && !output.replaces_a_file())) {
            (Sink::Unnamed(file), Some(target)) if temporary::link(&file, target).is_ok() => return Ok(file),
            (sink, _) => sink,
        };
        let file = Self { output, sink }.synced()?.place(&Uninterrupted::begin())?;
        output.sync_folder().map(|()| file)
    }

    /// The slow part of finishing, which an interrupt need not wait for.
    pub(super) fn synced(self) -> Result<Self, Error> {
        let Self { output, sink } = self;
        let sink = match (sink, output.target()) {
            (Sink::Unnamed(file), Some(target)) => {
                TemporaryFile::from_unnamed(folder_of(target), file, output.is_private).map(Sink::Named)
            }
            (sink, _) => Ok(sink),
        };
        let sink = sink.map_err(|cause| output.failed(cause))?;
        if let (Sink::Named(temporary), true) = (&sink, output.is_durable) {
            temporary.file().sync_all().map_err(|cause| output.failed(cause))?;
        }
        Ok(Self { output, sink })
    }

    /// Gives a file that is [`synced`](Self::synced) its name.
    pub(super) fn place(self, uninterrupted: &Uninterrupted) -> Result<File, Error> {
        let placed = match (self.sink, &self.output.place) {
            (Sink::Named(temporary), Place::File { target, replaces, approved }) => {
                let check = || replaces.check(target, &FileSet::default(), *approved).map(drop);
                match approved {
                    Some(_) => check().and_then(|()| temporary.replace(target, uninterrupted)),
                    None => temporary.rename(target, check, uninterrupted),
                }
            }
            (sink, _) => sink.file().try_clone(),
        };
        placed.map_err(|cause| self.output.failed(cause))
    }
}

impl Output {
    /// The last step of writing a durable file.
    pub(super) fn sync_folder(&self) -> Result<(), Error> {
        let Some(target) = self.target().filter(|_| self.is_durable) else { return Ok(()) };
        sync_folder(folder_of(target)).map_err(|cause| {
            input_error(format!(
                "{} is written, but may not outlive a loss of power: cannot sync its folder: {cause}",
                self.path.display()
            ))
        })
    }
}

impl Sink<'_> {
    fn file(&self) -> &File {
        match self {
            Self::Named(temporary) => temporary.file(),
            Self::Unnamed(file) => file,
            Self::Stream(file) => file,
        }
    }
}

impl Write for OpenOutput<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.file().flush()
    }
}
