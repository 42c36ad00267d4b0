//! `hashgrove batch`.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read};
use std::path::PathBuf;

use clap::Args;
use hashgrove::unstable::files::Output;
use hashgrove::unstable::input_error;
use hashgrove::unstable::jobs::{self, Interrupted};

use crate::args::Global;
use crate::console::{Console, Stop, counted};
use crate::inputs::{is_dash, is_same_file};

#[derive(Args)]
#[command(after_help = r#"Examples:
  hashgrove batch jobs.jsonl --out results.jsonl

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
}

pub fn run(
    Options { jobs: path, out }: &Options,
    global: &Global,
    console: &mut Console,
) -> Result<(), Stop> {
    let unreadable = |cause| input_error(format!("cannot read {}: {cause}", path.display()));
    let jobs: Box<dyn Read + Send> =
        if is_dash(path) { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let out = out.as_deref().filter(|out| !is_dash(out));
    if out.is_some_and(|out| is_same_file(out, path)) {
        return Err(input_error("the results would replace the jobs; give --out another name").into());
    }
    // Results may hold private keys.
    let mut file = out.map(Output::create_private).transpose()?;
    let engine = global.engine(console)?;

    if file.is_some() || !io::stdout().is_terminal() {
        console.start_progress("running jobs", None);
    }
    let ran = match &mut file {
        Some(file) => jobs::run(&engine, jobs, &mut BufWriter::new(file)),
        None => jobs::run(&engine, jobs, &mut BufWriter::new(io::stdout())),
    };
    let summary = ran.map_err(|interrupted| match (interrupted, out) {
        (Interrupted::Reading(cause), _) => unreadable(cause).into(),
        (Interrupted::Writing(cause), Some(out)) => {
            input_error(format!("cannot write {}: {cause}", out.display())).into()
        }
        (Interrupted::Writing(cause), None) => Stop::Unheard(cause),
    })?;
    summary.failures.into_iter().for_each(|kind| console.count_failure(kind));
    if summary.jobs == 0 {
        console.say("there were no jobs");
    }
    let Some(file) = file else { return Ok(()) };
    file.finish()?;
    // Nobody has seen these results yet.
    let jobs = counted(summary.jobs, "job");
    match summary.first_failure {
        Some(first) => console.say(format_args!(
            "error: {} of {jobs} failed or found a signature or proof invalid; the first is on {first}",
            summary.failed
        )),
        None => console.say(format_args!("ran {jobs}")),
    }
    Ok(())
}
