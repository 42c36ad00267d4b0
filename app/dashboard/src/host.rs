//! All that the screens need of the machine: processes and files. The desktop is one [`Host`], and a browser another.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Id};
use hashgrove_protocol::Progress;

use crate::command::CommandLine;

/// Where the dashboard runs. An error is a sentence for the user. Any call but `is_desktop`, `exists` and
/// `current_folder` may block.
pub trait Host: Send + Sync {
    /// Whether it can run commands, and has files and dialogs. Elsewhere, saving is downloading.
    fn is_desktop(&self) -> bool;

    /// Runs `hashgrove` with `line` and `--json` until it ends, or `watcher` wants it stopped.
    fn run(&self, line: &CommandLine, watcher: &dyn Watcher) -> Result<(), String>;

    /// Opens a file to read.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>>;

    /// Writes a file that the user named, completely or not at all.
    fn save(&self, path: &Path, contents: &[u8]) -> Result<(), String>;

    /// What [`keep`](Self::keep) has kept under this `name`, in this launch or an earlier one.
    fn recall(&self, name: &str) -> Result<Option<Vec<u8>>, String>;

    /// Keeps `contents` under this `name`, completely or not at all.
    fn keep(&self, name: &str, contents: &[u8]) -> Result<(), String>;

    /// Asks the user for a path, in the system's dialog.
    fn choose(&self, wanted: Wanted) -> Option<PathBuf>;

    /// Whether saving to `path` would replace something.
    fn exists(&self, path: &Path) -> bool;

    /// The folder where relative paths start.
    fn current_folder(&self) -> Option<PathBuf>;
}

/// What hears from a running command.
pub trait Watcher: Sync {
    /// Reads its standard output to the end.
    fn read(&self, output: &mut dyn Read) -> Result<(), String>;

    /// Hears what it says besides its results.
    fn hear(&self, notice: Notice);

    /// Whether the user has stopped it.
    fn should_stop(&self) -> bool;
}

/// What a command says besides its results.
pub enum Notice {
    /// A remark or a warning.
    Message(String),
    /// How far it has come.
    Progress(Progress),
    /// The cause of a failure.
    Failure(String),
}

/// What a path is to name.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// A file that exists.
    File,
    /// A folder that exists.
    Folder,
    /// A file to write.
    NewFile,
}

/// Makes `host` the one that [`of`] gives for `context`, so that any widget can reach it.
pub fn install(context: &Context, host: Arc<dyn Host>) {
    context.data_mut(|data| data.insert_temp(Id::NULL, host));
}

pub fn of(context: &Context) -> Arc<dyn Host> {
    context.data(|data| data.get_temp(Id::NULL)).expect("the dashboard installs its host when it is made")
}

pub fn is_desktop(context: &Context) -> bool {
    of(context).is_desktop()
}
