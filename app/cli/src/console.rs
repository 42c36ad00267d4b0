//! Results on standard output, messages and progress on standard error, and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use hashgrove::{Error, ErrorKind, Event};
use hashgrove_batch::ErrorReport;
pub use hashgrove_core::text::{counted, one_line};
use hashgrove_io::files;
pub use hashgrove_io::shown;
use hashgrove_io::signals::Signal;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::{Value, json};

/// Why a command ends before its work does.
pub enum Stop {
    Failed(Error),
    /// Standard output cannot be written.
    Unheard(io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Unheard(cause)
    }
}

pub struct Console {
    pub json: bool,
    /// Whether to leave out all but results, warnings and errors.
    is_quiet: bool,
    out: BufWriter<Stdout>,
    bar: ProgressBar,
    status: u8,
}

impl Console {
    pub fn new(json: bool, is_quiet: bool) -> Self {
        Self { json, is_quiet, out: BufWriter::new(io::stdout()), bar: ProgressBar::hidden(), status: 0 }
    }

    /// Shows the engine's choices, and moves the progress bar.
    pub fn listener(&self) -> impl Fn(Event) + Send + Sync + 'static {
        let (bar, is_quiet) = (self.bar.clone(), self.is_quiet);
        move |event| match event {
            Event::Chose { .. } if is_quiet => {}
            Event::Chose { summary, .. } | Event::Warning { summary, .. } => say(&bar, summary),
            Event::Preparing { kernels, .. } => bar.set_message(format!("preparing {kernels} kernels")),
            Event::Computed { items, .. } => {
                bar.set_message("");
                bar.inc(items as u64);
            }
            Event::Step { doing, fraction, time_left, .. } => bar.set_message(format!(
                "{doing}: {:.0}%, {:#} left",
                100.0 * fraction,
                HumanDuration(time_left)
            )),
            _ => {}
        }
    }

    /// Starts a progress bar, which is drawn only on a terminal. Without a total it only counts.
    pub fn start_progress(&self, doing: impl Display, total: Option<usize>) {
        set_total(&self.bar, total);
        self.bar.set_prefix(doing.to_string());
        self.bar.reset();
        if !self.is_quiet {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
    }

    /// The progress bar, which keeps count even where it is not drawn.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    /// Counts one more step, and says what it was.
    pub fn advance(&self, step: impl Display) {
        self.bar.set_message(one_line(step));
        self.bar.inc(1);
    }

    /// Prints results with the progress bar out of their way.
    pub fn print<T>(&mut self, print: impl FnOnce(&mut Printer) -> Result<T, Stop>) -> Result<T, Stop> {
        let mut printer = Printer { json: self.json, out: &mut self.out, status: &mut self.status };
        self.bar.suspend(|| {
            let printed = print(&mut printer)?;
            printer.out.flush()?;
            Ok(printed)
        })
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.write_with(|out| out.write_all(bytes))
    }

    /// Writes these `pieces` past every buffer, since nobody would wipe one.
    pub fn write_secret(&mut self, pieces: &[&[u8]]) -> Result<(), Stop> {
        self.write_with(|_| {
            let mut out = files::stdout()?;
            pieces.iter().try_for_each(|piece| out.write_all(piece))
        })
    }

    /// Lends standard output to `write`.
    pub fn write_with(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Stop> {
        self.print(|printer| Ok(write(printer.out)?))
    }

    /// A warning, or the account of a failure.
    pub fn say(&self, message: impl Display) {
        say(&self.bar, message);
    }

    /// News that `--quiet` leaves out.
    pub fn note(&self, message: impl Display) {
        if !self.is_quiet {
            self.say(message);
        }
    }

    pub fn count_failure(&mut self, kind: ErrorKind) {
        self.status = self.status.max(status_of(kind));
    }

    pub fn count_signal(&mut self, signal: Signal) {
        self.status = signal.exit_status();
    }

    pub fn finish(mut self, outcome: Result<(), Stop>) -> ExitCode {
        self.bar.finish_and_clear();
        match outcome {
            Ok(()) => {}
            Err(Stop::Failed(error)) => _ = self.print(|printer| printer.failure(None, &error)),
            Err(Stop::Unheard(cause)) => {
                self.count_failure(ErrorKind::Input);
                if cause.kind() != io::ErrorKind::BrokenPipe {
                    self.say(format_args!("error: cannot write standard output: {cause}"));
                }
            }
        }
        self.status.into()
    }
}

pub struct Printer<'a> {
    json: bool,
    out: &'a mut BufWriter<Stdout>,
    status: &'a mut u8,
}

impl Printer<'_> {
    /// One result, in the form that was asked for.
    pub fn result(&mut self, text: impl Display, json: Value) -> Result<(), Stop> {
        Ok(if self.json { writeln!(self.out, "{json}") } else { writeln!(self.out, "{text}") }?)
    }

    /// As [`result`](Self::result), for one of very many: only the form that is printed is made.
    pub fn one_of_many(
        &mut self,
        text: impl FnOnce() -> String,
        json: impl FnOnce() -> Value,
    ) -> Result<(), Stop> {
        if self.json { self.result("", json()) } else { self.text(one_line(text())) }
    }

    /// A line that JSON has no use for, such as a heading.
    pub fn text(&mut self, text: impl Display) -> Result<(), Stop> {
        Ok(if self.json { Ok(()) } else { writeln!(self.out, "{text}") }?)
    }

    /// The verdict against `subject`, whose own JSON `fields` come first.
    pub fn invalid(&mut self, subject: &str, reason: &Error, mut fields: Value) -> Result<(), Stop> {
        *self.status = status_of(ErrorKind::Invalid).max(*self.status);
        (fields["ok"], fields["valid"], fields["reason"]) =
            (true.into(), false.into(), reason.to_string().into());
        self.result(one_line(format_args!("{subject}: INVALID: {reason}")), fields)
    }

    /// Why there is no result for `subject`, whose own JSON `fields` come first.
    pub fn error(&mut self, subject: Option<&str>, error: &Error, mut fields: Value) -> Result<(), Stop> {
        *self.status = status_of(error.kind()).max(*self.status);
        self.out.flush()?;
        let subject = subject.filter(|name| !error.to_string().contains(&format!(" {name}: ")));
        let subject = subject.map_or(String::new(), |name| format!("{name}: "));
        _ = writeln!(io::stderr(), "hashgrove: error: {}", one_line(format_args!("{subject}{error}")));
        (fields["ok"], fields["error"]) = (false.into(), json!(ErrorReport::from(error)));
        if self.json {
            writeln!(self.out, "{fields}")?;
        }
        Ok(())
    }

    /// The failure of one file, or of the whole command.
    pub fn failure(&mut self, file: Option<&Path>, error: &Error) -> Result<(), Stop> {
        let name = file.map(shown);
        let fields = name.as_ref().map_or(json!({}), |name| json!({"file": name}));
        match error.kind() {
            ErrorKind::Invalid => self.invalid(&name.unwrap_or_default(), error, fields),
            _ => self.error(name.as_deref(), error, fields),
        }
    }
}

/// With a total, the bar also shows how far the work is, and the time left.
pub fn set_total(bar: &ProgressBar, total: Option<usize>) {
    let template = match total {
        Some(_) => "{spinner} {prefix} {bar:30} {human_pos}/{human_len} {elapsed}, {eta} left {msg}",
        None => "{spinner} {prefix} {human_pos} {elapsed} {msg}",
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    bar.set_length(total.unwrap_or(0) as u64);
}

fn say(bar: &ProgressBar, message: impl Display) {
    // With nowhere to complain to, a closed standard error is not worth stopping for.
    _ = bar.suspend(|| writeln!(io::stderr(), "hashgrove: {}", one_line(message)));
}

fn status_of(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Invalid => 1,
        ErrorKind::Device => 3,
        _ => 2,
    }
}
