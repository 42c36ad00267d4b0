//! The desktop as a [`Host`]: child processes, and the file system.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_protocol::WATCHED;
use rfd::FileDialog;

use crate::command::CommandLine;
use crate::host::{Host, Notice, Wanted, Watcher};

/// How long a command has to stop by itself. A search that is stopped still holds its finals.
const GRACE: Duration = Duration::from_secs(60);
/// Far above all that the dashboard keeps.
const MAX_KEPT_BYTES: usize = 16 << 20;

/// The machine that the native window runs on.
pub struct Desktop {
    /// The `hashgrove` binary that does the work.
    pub program: PathBuf,
    /// A folder to use in place of `HASHGROVE_HOME`.
    pub home: Option<PathBuf>,
    /// The folder for what is kept from one launch to the next.
    pub data: Option<PathBuf>,
}

impl Host for Desktop {
    fn is_desktop(&self) -> bool {
        true
    }

    fn run(&self, line: &CommandLine, watcher: &dyn Watcher) -> Result<(), String> {
        let mut command = Command::new(&self.program);
        command.args(line.words()).arg("--json").env(WATCHED, "1");
        command.envs(self.home.iter().map(|home| ("HASHGROVE_HOME", home)));
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child =
            spawned.map_err(|cause| format!("cannot start {}: {cause}", self.program.display()))?;
        let (mut output, errors) = child.stdout.take().zip(child.stderr.take()).expect("they are piped");

        let (status, read, said) = thread::scope(|scope| {
            let reading = scope.spawn(move || watcher.read(&mut output));
            let listening = scope.spawn(move || listen(errors, watcher));
            (wait(&mut child, watcher), reading.join(), listening.join())
        });
        let (read, said) = (read.expect("readers do not panic"), said.expect("nor does listening"));
        let status =
            status.map_err(|cause| format!("cannot wait for {}: {cause}", self.program.display()))?;
        let usage_error = said.other.iter().rev().find_map(|line| line.strip_prefix("error: "));
        match (status.code(), usage_error) {
            _ if watcher.should_stop() => Ok(()),
            // 1 is the verdict "invalid", which is a result.
            (Some(0 | 1), _) => read,
            (Some(2 | 3), _) if said.has_explained => Ok(()),
            (Some(2), Some(cause)) => Err(cause.into()),
            _ => Err(format!("`{line}` ended with {status}. {}", said.other.join(" "))),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(File::open(path)?))
    }

    fn save(&self, path: &Path, contents: &[u8]) -> Result<(), String> {
        let output = Output::named(path, &FileSet::default());
        output.and_then(|output| output.write(contents)).map_err(|error| error.to_string())
    }

    fn recall(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let Some(path) = self.data.as_ref().map(|folder| folder.join(name)) else { return Ok(None) };
        match files::read_regular(&path, MAX_KEPT_BYTES) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(format!("cannot read {}: {cause}", path.display())),
            Ok(bytes) => Ok(Some(bytes)),
        }
    }

    fn keep(&self, name: &str, contents: &[u8]) -> Result<(), String> {
        let folder = self.data.as_ref().ok_or("there is no folder for it; set HASHGROVE_HOME")?;
        files::create_folder_below(folder, Path::new(""))
            .and_then(|()| Output::derived(folder.join(name), Ours::Any, &FileSet::default()))
            .and_then(|output| output.write(contents))
            .map_err(|error| error.to_string())
    }

    fn choose(&self, wanted: Wanted) -> Option<PathBuf> {
        let dialog = FileDialog::new();
        match wanted {
            Wanted::File => dialog.pick_file(),
            Wanted::Folder => dialog.pick_folder(),
            Wanted::NewFile => dialog.save_file(),
        }
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn current_folder(&self) -> Option<PathBuf> {
        std::env::current_dir().ok()
    }
}

fn wait(child: &mut Child, watcher: &dyn Watcher) -> std::io::Result<ExitStatus> {
    let mut asked = None;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if watcher.should_stop() {
            child.stdin = None;
            if asked.get_or_insert_with(Instant::now).elapsed() > GRACE {
                child.kill()?;
            }
        }
        thread::sleep(Duration::from_millis(20));
    }
}

#[derive(Default)]
struct Said {
    has_explained: bool,
    /// The last few lines that are not the command's own: the argument parser's, a driver's, or those of a crash.
    other: Vec<String>,
}

fn listen(errors: impl Read, watcher: &dyn Watcher) -> Said {
    let mut said = Said::default();
    for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let line = line.trim();
        if let Ok(progress) = serde_json::from_str(line) {
            watcher.hear(Notice::Progress(progress));
        } else if let Some(cause) = line.strip_prefix("hashgrove: error: ") {
            said.has_explained = true;
            if !watcher.should_stop() {
                watcher.hear(Notice::Failure(cause.into()));
            }
        } else if let Some(text) = line.strip_prefix("hashgrove: ") {
            watcher.hear(Notice::Message(text.into()));
        } else if !line.is_empty() {
            said.other.push(line.into());
            said.other.drain(..said.other.len().saturating_sub(4));
        }
    }
    said
}
