//! Running a command, and listening to it.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use egui::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::task::{Reporter, Update};
use super::{CommandLine, Program, Task};

/// Set for a command that the dashboard runs. It then prints its [`Progress`] on standard error, and stops when its
/// standard input ends, which also happens if the dashboard is killed.
pub const WATCHED: &str = "HASHGROVE_WATCHED";

/// How long a command has to stop by itself.
const GRACE: Duration = Duration::from_secs(5);

/// What a command's progress bar would show.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// What it is at.
    pub doing: String,
    /// The steps so far.
    pub done: u64,
    /// All of them, or 0 if that is not known.
    pub total: u64,
    /// The last step, or what it is waiting for.
    pub note: String,
}

/// Turns a command's output into a task's items.
pub type Reader<T> = fn(&mut dyn Read, &Reporter<T>) -> Result<(), String>;

/// An item a line. A line that only reports a failure is passed over, since standard error has that too.
pub fn json_lines<T: DeserializeOwned>(output: &mut dyn Read, reporter: &Reporter<T>) -> Result<(), String> {
    let unreadable = |cause: serde_json::Error| format!("its results cannot be read: {cause}");
    for line in serde_json::Deserializer::from_reader(BufReader::new(output)).into_iter::<Value>() {
        let line = line.map_err(unreadable)?;
        match T::deserialize(&line) {
            Ok(item) => reporter.item(item),
            Err(_) if line["ok"] == false => {}
            Err(cause) => return Err(unreadable(cause)),
        }
    }
    Ok(())
}

impl Program {
    /// Runs `lines` in turn, so that none disturbs another's figures. One that fails does not stop the rest.
    pub(crate) fn start<T: Send + 'static>(
        &self,
        context: &Context,
        lines: Vec<CommandLine>,
        read: Reader<T>,
    ) -> Task<T> {
        let program = self.clone();
        Task::spawn(context, move |reporter| {
            for line in lines.iter().take_while(|_| !reporter.should_stop()) {
                if let Err(cause) = program.run(line, read, reporter) {
                    reporter.send(Update::Failure(cause));
                }
            }
            Ok(())
        })
    }

    fn run<T: Send>(
        &self,
        line: &CommandLine,
        read: Reader<T>,
        reporter: &Reporter<T>,
    ) -> Result<(), String> {
        let mut command = Command::new(&self.path);
        command.args(&line.0).arg("--json").env(WATCHED, "1");
        command.envs(self.home.iter().map(|home| ("HASHGROVE_HOME", home)));
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|cause| format!("cannot start {}: {cause}", self.path.display()))?;
        let (mut output, errors) = child.stdout.take().zip(child.stderr.take()).expect("they are piped");

        let (status, read, said) = thread::scope(|scope| {
            let reading = scope.spawn(move || read(&mut output, reporter));
            let listening = scope.spawn(move || listen(errors, reporter));
            (wait(&mut child, reporter), reading.join(), listening.join())
        });
        let (read, said) = (read.expect("readers do not panic"), said.expect("nor does listening"));
        let status = status.map_err(|cause| format!("cannot wait for {}: {cause}", self.path.display()))?;
        let usage_error = said.other.iter().rev().find_map(|line| line.strip_prefix("error: "));
        match (status.code(), usage_error) {
            _ if reporter.should_stop() => Ok(()),
            // 1 is the verdict "invalid", which is a result.
            (Some(0 | 1), _) => read,
            (Some(2 | 3), _) if said.has_explained => Ok(()),
            (Some(2), Some(cause)) => Err(cause.into()),
            _ => Err(format!("`{line}` ended with {status}. {}", said.other.join(" "))),
        }
    }
}

fn wait<T>(child: &mut Child, reporter: &Reporter<T>) -> std::io::Result<ExitStatus> {
    let mut asked = None;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if reporter.should_stop() {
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

fn listen<T>(errors: impl Read, reporter: &Reporter<T>) -> Said {
    let mut said = Said::default();
    for line in BufReader::new(errors).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let line = line.trim();
        if let Ok(progress) = serde_json::from_str(line) {
            reporter.send(Update::Progress(progress));
        } else if let Some(cause) = line.strip_prefix("hashgrove: error: ") {
            said.has_explained = true;
            if !reporter.should_stop() {
                reporter.send(Update::Failure(cause.into()));
            }
        } else if let Some(text) = line.strip_prefix("hashgrove: ") {
            reporter.send(Update::Message(text.into()));
        } else if !line.is_empty() {
            said.other.push(line.into());
            said.other.drain(..said.other.len().saturating_sub(4));
        }
    }
    said
}
