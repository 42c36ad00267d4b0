//! A process that a test watches, feeds and kills.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::sandbox::{BINARY, Ran, Sandbox};

/// So that a hang fails its test. Nothing is timed against it.
const PATIENCE: Duration = Duration::from_secs(240);

/// It is killed when this is dropped.
pub struct Running {
    child: Child,
    log: PathBuf,
}

#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < PATIENCE, "never saw {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl Sandbox {
    pub fn start(&self, arguments: &str) -> Running {
        Running::of(self, BINARY, &format!("{arguments} --backend cpu")).unwrap()
    }

    /// Those that are whole. A missing file has none.
    pub fn lines_in(&self, name: &str) -> usize {
        fs::read(self.path(name)).unwrap_or_default().iter().filter(|&&byte| byte == b'\n').count()
    }
}

impl Running {
    pub fn of(sandbox: &Sandbox, program: impl AsRef<OsStr>, arguments: &str) -> std::io::Result<Self> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = sandbox.path(&format!(".log-{}", STARTED.fetch_add(1, Ordering::Relaxed)));
        let mut command = Command::new(program);
        command.current_dir(sandbox.path("")).env("HASHGROVE_HOME", sandbox.path(".home"));
        command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stderr(File::create(&log)?);
        Ok(Self { child: command.spawn()?, log })
    }

    pub fn feed(&mut self, input: &str) {
        self.child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    }

    /// On standard error, so far.
    pub fn said(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn says(mut self, words: &str) -> Self {
        wait_until(words, || !self.is_alive() || self.said().contains(words));
        assert!(self.said().contains(words), "wanted {words:?}, and it ended with:\n{}", self.said());
        self
    }

    /// Also one that has no name. Only Linux tells.
    pub fn has_open_a_file_in(&self, folder: &Path) -> bool {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().flatten();
        descriptors.flat_map(|entry| fs::read_link(entry.path())).any(|file| file.starts_with(folder))
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Sends it the signal of that name, and waits for its end.
    #[track_caller]
    pub fn signalled(mut self, signal: &str) -> Ran {
        let script = format!("kill -{signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
        wait_until("its end", || !self.is_alive());
        self.end()
    }

    /// Closes its input, and waits for its end.
    #[track_caller]
    pub fn end(mut self) -> Ran {
        self.child.stdin = None;
        wait_until("its end", || !self.is_alive());
        let status = self.child.wait().unwrap().code().unwrap_or(-1);
        Ran { status, bytes: Vec::new(), out: String::new(), err: self.said() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
