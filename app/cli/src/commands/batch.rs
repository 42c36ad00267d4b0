//! `hashgrove batch`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use hashgrove::Event;
use hashgrove_batch::{Batch, Destination, Progress};
use hashgrove_core::text::grouped;
use hashgrove_io::files::{self, Unwritten};
use hashgrove_io::input_error;

use crate::args::Global;
use crate::console::{Console, Stop, counted, set_total};
use crate::inputs::{check_stdin_is_read_once, file_set, unless_dash, unless_stdout};
use crate::nats::Nats;
use crate::passphrase::PassphraseFile;

#[derive(Args)]
#[command(after_help = r#"Examples:
  hashgrove batch jobs.jsonl --out results.jsonl
  hashgrove batch jobs.jsonl --out results.jsonl --resume    # after a kill or a full disk
  hashgrove batch jobs.jsonl --out results.jsonl --retry-failed
  hashgrove batch jobs.jsonl --out results.jsonl --nats nats://queue:4222 --nats-token-file nats.token

  with jobs such as
  {"id":1,"op":"keygen","scheme":"slh-dsa-sha2-128f","out":"a.key"}
  {"id":2,"op":"sign","key":"a.key","message":{"text":"hello"}}
  {"id":3,"op":"verify","key":"a.key.pub","message":{"file":"a.txt"},"signature":{"file":"a.sig"}}"#)]
pub struct Options {
    /// The jobs, or - for standard input
    jobs: PathBuf,
    /// Write the results here, readable by you alone [default: standard output]
    #[arg(long, short, value_name = "RESULTS")]
    out: Option<PathBuf>,
    /// Go on from the results that are there, if the jobs have not changed
    #[arg(long)]
    resume: bool,
    /// As --resume, and first run again the jobs whose results are errors
    #[arg(long)]
    retry_failed: bool,
    #[command(flatten)]
    passphrase: PassphraseFile,
    #[command(flatten)]
    nats: Nats,
}

pub fn run(
    Options { jobs, out, resume, retry_failed, passphrase, nats }: &Options,
    global: &Global,
    console: &mut Console,
) -> Result<(), Stop> {
    let out = out.as_deref().and_then(unless_stdout);
    let results = match out {
        Some(out) if out.is_file() && files::is_same_file(out, jobs) => {
            return Err(input_error("the results would replace the jobs; give --out another name").into());
        }
        Some(out) if *retry_failed => Destination::RetryFailed(out),
        Some(out) if *resume => Destination::Resume(out),
        Some(out) => Destination::Replace(out),
        None if *resume || *retry_failed => {
            let flag = if *retry_failed { "--retry-failed" } else { "--resume" };
            return Err(
                input_error(format!("{flag} goes on from a file of results; name it in --out")).into()
            );
        }
        None => Destination::Stdout,
    };
    check_stdin_is_read_once(passphrase.path.iter().chain([jobs]))?;
    let other_inputs = file_set(nats.files().chain(&passphrase.path));
    let (queue, passphrase) = (nats.server()?, passphrase.given_or_asked(console)?);
    // The bar counts jobs, and the engine counts leaves too.
    let listener = console.listener();
    let listener = Arc::new(move |event: Event| match event {
        Event::Computed { .. } => {}
        event => listener(event),
    });
    let engine = global.engine_telling(Some(listener))?;

    if out.is_some() || !io::stdout().is_terminal() {
        console.start_progress("running jobs", None);
    }
    let bar = console.bar();
    let on_progress = Arc::new(move |progress| match progress {
        Progress::Began(answered) => {
            bar.set_position(answered as u64);
            bar.reset_eta();
        }
        Progress::Expected(jobs) => set_total(&bar, Some(jobs)),
        Progress::Answered(answered) => {
            bar.set_message("");
            bar.set_position(answered as u64);
        }
    });
    let jobs = unless_dash(jobs);
    let advice = if out.is_some_and(|out| files::file_behind(out).is_some()) {
        "; --resume goes on from here"
    } else {
        ""
    };
    let summary = hashgrove_batch::run(
        engine,
        Batch { jobs, other_inputs, results, passphrase, queue: queue.as_ref(), on_progress },
    )
    .map_err(|unwritten| match (unwritten, out) {
        (Unwritten::Failed(error), _) => error.into(),
        (Unwritten::Writing(cause), Some(out)) => {
            input_error(format!("cannot write {}: {cause}{advice}", out.display())).into()
        }
        (Unwritten::Writing(cause), None) => Stop::Unheard(cause),
    })?;

    summary.failures.iter().for_each(|&kind| console.count_failure(kind));
    if summary.jobs == 0 && summary.stopped_by.is_none() {
        console.say("there were no jobs");
    } else {
        console.note(&summary);
    }
    // Nobody has seen the results in a file yet.
    if let Some(first) = summary.first_failure.filter(|_| out.is_some()) {
        console.say(format_args!(
            "error: {} of {} failed or found a signature or proof invalid; the first is on {first}",
            grouped(summary.failed),
            counted(summary.jobs, "job")
        ));
    }
    if let Some(signal) = summary.stopped_by {
        console.say(format_args!("stopped before the last job{advice}"));
        console.count_signal(signal);
    }
    Ok(())
}
