//! Runs candidates in a child process, since one that faults or hangs can take its whole process with it.
//!
//! The child starts by describing its workload, and then answers each request: all a JSON line each.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Candidate, Effort, Failure, Inspection, Kernel, Reading, Runner, Workload};

/// Marks the child's own lines, among whatever a driver prints.
const PREFIX: &str = "hashgrove-tuner ";

/// How long a child outlives its parent at most.
const WINDING_UP: Duration = Duration::from_secs(15);

#[derive(Serialize, Deserialize)]
enum Request {
    Inspect(Candidate),
    Prepare(Vec<Candidate>),
    Compile(Candidate),
    Measure(Candidate, Effort),
}

/// Why a child has no workload.
#[derive(Debug, Serialize, Deserialize)]
pub struct Refusal {
    /// The cause.
    pub message: String,
    /// Whether it lies in what was asked, and not in the device.
    pub is_users: bool,
}

/// The child's side: describes `workload`, and answers through `runner` until the parent goes.
pub fn serve(workload: &Workload, runner: &mut dyn Runner) {
    say(&Ok::<_, Refusal>(workload));
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_str(&line).ok())
            .for_each(|request| _ = sender.send(request));
        // The parent has gone. Exiting under a compiler that is at work crashes it, so the other thread gets time
        // to wind up; but it may be stuck in a kernel.
        drop(sender);
        thread::sleep(WINDING_UP);
        process::exit(0);
    });
    for request in requests {
        match request {
            Request::Inspect(candidate) => say(&runner.inspect(&candidate)),
            Request::Prepare(candidates) => runner.prepare(&candidates),
            Request::Compile(candidate) => say(&runner.compile(&candidate)),
            Request::Measure(candidate, effort) => say(&runner.measure(&candidate, effort)),
        }
    }
}

/// The child's side, when it has no workload to [`serve`].
pub fn refuse(refusal: Refusal) {
    say(&Err::<Workload, _>(refusal));
}

fn say(answer: &impl Serialize) {
    let line = serde_json::to_string(answer).expect("answers have only text for keys");
    // If nobody is listening, the end of the requests follows.
    _ = writeln!(io::stdout(), "\n{PREFIX}{line}");
}

/// How long the parent waits for its child.
#[derive(Clone, Copy)]
pub struct Patience<'a> {
    /// The wait for starting, compiling, and the first timing. Longer counts as a hang.
    pub at_first: Duration,
    /// The wait for a later timing; or four times as long as the slowest so far, if that is more.
    pub later: Duration,
    /// The end of the budget.
    pub deadline: Option<Instant>,
    /// Set when the user has had enough.
    pub stop: &'a AtomicBool,
}

/// The parent's side: a [`Runner`] that starts its child again whenever a candidate has spoilt it.
pub struct ChildRunner<'a> {
    command: Command,
    patience: Patience<'a>,
    child: Option<Child>,
    slowest_timing: Option<Duration>,
}

struct Child {
    process: process::Child,
    answers: Receiver<String>,
}

enum Silence {
    Died(String),
    Hung(Duration),
    Stopped,
}

impl<'a> ChildRunner<'a> {
    /// Starts `command`, which calls [`serve`] or [`refuse`].
    pub fn start(mut command: Command, patience: Patience<'a>) -> Result<(Self, Workload), Refusal> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        // Out of reach of the terminal's Ctrl-C, which is the parent's to handle.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut runner = Self { command, patience, child: None, slowest_timing: None };
        let workload = runner.spawn().unwrap_or_else(|silence| {
            let is_users = matches!(silence, Silence::Stopped);
            let message =
                if is_users { "the run ended before the device had started".into() } else { silence.cause() };
            Err(Refusal { message, is_users })
        })?;
        Ok((runner, workload))
    }

    fn spawn(&mut self) -> Result<Result<Workload, Refusal>, Silence> {
        let mut process = self.command.spawn().map_err(|cause| Silence::Died(cause.to_string()))?;
        let lines =
            BufReader::new(process.stdout.take().expect("it is piped")).split(b'\n').map_while(Result::ok);
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            let mut own =
                lines.filter_map(|line| Some(str::from_utf8(&line).ok()?.strip_prefix(PREFIX)?.to_owned()));
            own.try_for_each(|answer| sender.send(answer))
        });
        self.child.insert(Child { process, answers }).receive(self.patience.at_first, &self.patience)
    }

    /// A child that dies may have been compiling ahead for another candidate, so this one gets a second try.
    fn ask<T: DeserializeOwned>(&mut self, request: &Request, limit: Duration) -> Result<T, Failure> {
        let mut tries = 2;
        loop {
            if self.child.is_none() {
                let lost = |cause| Failure::Runner(format!("the device does not start again: {cause}"));
                match self.spawn() {
                    Ok(Ok(_)) => {}
                    Ok(Err(refusal)) => return Err(lost(refusal.message)),
                    Err(Silence::Stopped) => return Err(Failure::Stopped),
                    Err(silence) => return Err(lost(silence.cause())),
                }
            }
            let mut child = self.child.take().expect("it was just started");
            child.send(request);
            tries -= 1;
            return match child.receive(limit, &self.patience) {
                Ok(answer) => {
                    self.child = Some(child);
                    answer
                }
                Err(Silence::Died(_)) if tries > 0 => continue,
                Err(Silence::Stopped) => Err(Failure::Stopped),
                Err(silence) => Err(Failure::Candidate(silence.cause())),
            };
        }
    }
}

impl Runner for ChildRunner<'_> {
    fn inspect(&mut self, candidate: &Candidate) -> Result<Inspection, Failure> {
        self.ask(&Request::Inspect(candidate.clone()), self.patience.at_first)
    }

    fn prepare(&mut self, candidates: &[Candidate]) {
        self.child.iter_mut().for_each(|child| child.send(&Request::Prepare(candidates.into())));
    }

    fn compile(&mut self, candidate: &Candidate) -> Result<Vec<Kernel>, Failure> {
        self.ask(&Request::Compile(candidate.clone()), self.patience.at_first)
    }

    fn measure(&mut self, candidate: &Candidate, effort: Effort) -> Result<Reading, Failure> {
        let limit = self
            .slowest_timing
            .map_or(self.patience.at_first, |slowest| self.patience.later.max(4 * slowest));
        let began = Instant::now();
        let reading = self.ask(&Request::Measure(candidate.clone(), effort), limit);
        match reading {
            Ok(_) => self.slowest_timing = self.slowest_timing.max(Some(began.elapsed())),
            // A fault poisons a CUDA context for good, and wrong bytes may have gone anywhere.
            Err(_) => self.child = None,
        }
        reading
    }
}

impl Child {
    fn send(&mut self, request: &Request) {
        let line = serde_json::to_string(request).expect("requests have only text for keys") + "\n";
        // A child that has died shows that when its answer is waited for.
        _ = self.process.stdin.as_mut().expect("it is piped").write_all(line.as_bytes());
    }

    fn receive<T: DeserializeOwned>(&mut self, limit: Duration, patience: &Patience) -> Result<T, Silence> {
        let began = Instant::now();
        loop {
            match self.answers.recv_timeout(Duration::from_millis(20)) {
                Ok(line) => {
                    return serde_json::from_str(&line).map_err(|cause| Silence::Died(cause.to_string()));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    _ = self.process.kill();
                    return Err(Silence::Died(
                        self.process.wait().map_or_else(|e| e.to_string(), |s| s.to_string()),
                    ));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if patience.stop.load(Ordering::Relaxed)
                || patience.deadline.is_some_and(|end| Instant::now() > end)
            {
                return Err(Silence::Stopped);
            }
            if began.elapsed() > limit {
                return Err(Silence::Hung(limit));
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Silence {
    fn cause(&self) -> String {
        match self {
            Self::Died(how) => format!("its process ended ({how})"),
            Self::Hung(limit) => format!("it hung: no answer came in {:.0} s", limit.as_secs_f64()),
            Self::Stopped => "it was stopped".into(),
        }
    }
}
