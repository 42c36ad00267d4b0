//! The commands that the dashboard runs, and shows.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

/// What follows `hashgrove`.
#[derive(Clone, PartialEq)]
pub struct CommandLine(Vec<OsString>);

impl CommandLine {
    /// The words, in order.
    pub fn words(&self) -> &[OsString] {
        &self.0
    }

    pub(crate) fn new<S: AsRef<OsStr>>(words: impl IntoIterator<Item = S>) -> Self {
        Self(Vec::new()).with(words)
    }

    pub(crate) fn with<S: AsRef<OsStr>>(mut self, words: impl IntoIterator<Item = S>) -> Self {
        self.0.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    /// Adds an option whose value the user typed, unless that is empty.
    pub(crate) fn with_text(self, option: &str, text: &str) -> Self {
        match text {
            "" => self,
            _ if text.starts_with('-') => self.with([format!("{option}={text}")]),
            _ => self.with([option, text]),
        }
    }

    /// Adds a path, in a form that cannot be taken for an option or for standard input.
    pub(crate) fn with_path(self, path: &Path) -> Self {
        let is_dashed = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        self.with([if is_dashed { Path::new(".").join(path) } else { path.into() }])
    }

    pub(crate) fn with_path_option(self, option: &str, path: Option<PathBuf>) -> Self {
        path.into_iter().fold(self, |line, path| line.with([option]).with_path(&path))
    }
}

/// The command, quoted for a POSIX shell.
impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words: Vec<_> = self.0.iter().map(|word| word.to_string_lossy()).collect();
        let quoted = shlex::Quoter::new().allow_nul(true).join(words.iter().map(|word| &**word));
        write!(f, "hashgrove {}", quoted.map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn what_users_give_stays_text() {
        let line = CommandLine::new(["sign"])
            .with_text("--context", "--json")
            .with_path(Path::new("-"))
            .with_path(Path::new("$(id) a"));
        assert_eq!(line.to_string(), "hashgrove sign '--context=--json' ./- '$(id) a'");
    }
}
