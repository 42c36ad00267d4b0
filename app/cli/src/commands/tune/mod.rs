//! `hashgrove tune`.

mod by_hand;
mod heatmap;
mod report;
mod svg;
mod view;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, ValueHint};
use hashgrove::Error;
use hashgrove_core::catalogue::Entry;
use hashgrove_core::job::Operation;
use hashgrove_io::files::{self, Output};
use hashgrove_io::input_error;
use hashgrove_io::signals::{self, Signal};
use hashgrove_measure::tune::{self, Request, Vary};
use hashgrove_runtime::{Folders, Profile};
use hashgrove_tuner::child::{ChildRunner, Patience, Refusal};
use hashgrove_tuner::heatmap::Heatmap;
use hashgrove_tuner::{Event, Header, Objective, Replay, Run, Runner, Strategy, TuneError};
use serde_json::json;

use self::view::View;
use crate::args::{ANY_SCHEME, Global, OPERATION};
use crate::console::{Console, Stop};
use crate::inputs::{file_set, is_dash};

/// Set for the copy of this command that runs the candidates.
pub const IS_CHILD: &str = "HASHGROVE_TUNER_CHILD";
const USUAL_BUDGET_SECONDS: f64 = 60.0;
/// The part of a budget that is reserved for ending the child and writing the results.
const CLOSING_SHARE: f64 = 0.02;

/// Set to end a run with the best so far.
pub static STOP: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove tune slh-dsa-sha2-128f                       # a minute; later commands use the winner
  hashgrove tune slh-dsa-sha2-128f --op verify --budget 20
  hashgrove tune slh-dsa-sha2-128f --op fors --strategy exhaustive --record fors.jsonl
  hashgrove tune ssz --at tree.stretch=4                 # one point, beside what is in use
  hashgrove tune ssz --at default --vary tree.threads    # a sweep of one knob
  hashgrove tune --replay fors.jsonl --strategy pruned --plot fors.svg
  hashgrove tune --replay shipped:slh-dsa-sha2-128f-sign # a run on an H200

Ctrl-C goes straight to the finals, and keeps their winner. `hashgrove profiles list` shows what is saved.")]
pub struct Options {
    /// The scheme; `list` shows them
    #[arg(value_parser = ANY_SCHEME, hide_possible_values = true, required_unless_present = "replay")]
    scheme: Option<Entry>,
    /// The operation [default: sign; root for a Merkle tree or a stateful key; expand for a GGM tree]
    #[arg(long, value_name = "OP", value_parser = OPERATION)]
    op: Option<Operation>,
    /// Items or leaves to tune for; 1 signature tunes latency [default: a large batch for the device]
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    size: Option<usize>,
    /// How to search [default: pruned]
    #[arg(long)]
    strategy: Option<StrategyName>,
    /// The most time to take [default: 60, or no limit for exhaustive and --at]
    #[arg(long, value_name = "SECONDS", value_parser = parse_budget, value_hint = ValueHint::Other)]
    budget: Option<f64>,
    /// What to make best; energy needs NVML
    #[arg(long, default_value = "speed")]
    objective: ObjectiveName,
    /// The knobs to vary [default: all, or for exhaustive the shapes of blocks and grids]
    #[arg(long, value_name = "KNOB,...", value_delimiter = ',', value_hint = ValueHint::Other)]
    vary: Vec<String>,
    /// Start from the settings in use, not from the naive kernels
    #[arg(long)]
    from_present: bool,
    /// Time this point and search nothing: default or naive, and any knobs that differ. --vary sweeps knobs from it
    #[arg(long, value_name = "NAME=VALUE,...", value_delimiter = ',', value_hint = ValueHint::Other)]
    #[arg(conflicts_with_all = ["strategy", "from_present"])]
    at: Vec<String>,
    /// Save the point of --at as a profile, even if it is slower; `profiles undo` takes that back
    #[arg(long, requires = "at", conflicts_with_all = ["vary", "no_save"])]
    apply: bool,
    /// Show the knobs, their values and what is in use, and time nothing
    #[arg(long, conflicts_with_all = ["at", "record", "plot"])]
    dry_run: bool,
    /// Do not save the winner as a profile
    #[arg(long)]
    no_save: bool,
    /// Write the run's events to this file, as they happen
    #[arg(long, value_name = "RUN")]
    record: Option<PathBuf>,
    /// Show a recorded run, or with --strategy search its figures again; - is standard input, and shipped:NAME one that came with the program
    #[arg(long, value_name = "RUN")]
    #[arg(conflicts_with_all = ["scheme", "op", "size", "budget", "objective", "vary", "from_present", "at", "dry_run"])]
    replay: Option<PathBuf>,
    /// Write the heatmaps to this file, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// The two knobs of the heatmap, across and up [default: the usual ones for each kernel]
    #[arg(long, value_name = "X,Y", value_parser = parse_axes, value_hint = ValueHint::Other)]
    axes: Option<(String, String)>,
}

/// The files of `--record` and `--plot`.
struct Outputs {
    record: Option<Output>,
    plot: Option<Output>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum StrategyName {
    Pruned,
    Exhaustive,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ObjectiveName {
    Speed,
    Energy,
}

fn parse_budget(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (1.0..=1e6).contains(seconds))
        .ok_or("a budget is a number of seconds, from 1 to 1000000")
}

fn parse_axes(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(',')
        .map(|(x, y)| (x.trim().into(), y.trim().into()))
        .ok_or("name two knobs, as fors.stretch,fors.trees")
}

pub fn run(options: &Options, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let began = Instant::now();
    let Some(scheme) = options.scheme else { return options.replay(console) };
    if std::env::var_os(IS_CHILD).is_some() {
        tune::serve(global.runtime(None), &options.request(scheme));
        return Ok(());
    }
    let outputs = options.outputs()?;
    if options.saves() {
        Profile::prepare_folder(&Folders::new(None).require_profiles()?)?;
    }
    super::warn_if_insecure(scheme, console);
    signals::stop_gracefully_on(&[Signal::Interrupt], |_| STOP.store(true, Ordering::Relaxed))?;

    let strategy = options.strategy();
    let budget_seconds = options.budget.or((strategy == Strategy::Pruned).then_some(USUAL_BUDGET_SECONDS));
    let deadline =
        budget_seconds.map(|seconds| began + Duration::from_secs_f64(seconds * (1.0 - CLOSING_SHARE)));
    let patience =
        Patience { at_first: Duration::from_secs(300), later: Duration::from_secs(8), deadline, stop: &STOP };
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).env(IS_CHILD, "1");

    console.start_progress("starting the device", None);
    let (mut runner, workload) = ChildRunner::start(command, patience).map_err(tune::refusal_error)?;
    let objective =
        if options.objective == ObjectiveName::Speed { Objective::Speed } else { Objective::Energy };
    let by_hand = match strategy {
        Strategy::ByHand => by_hand::candidates(&options.at, &options.vary, &workload.space)?,
        _ => Vec::new(),
    };
    let header = Header { objective, budget_seconds, by_hand, ..Header::new(workload, strategy) };
    if options.dry_run {
        let started = json!(Event::Started(Box::new(header.clone())));
        return console.print(|printer| printer.result(report::knobs(&header.workload), started));
    }
    let run = options.search(&header, &mut runner, began, &outputs, console)?;
    drop(runner);

    if let Some(summary) = run.summary().filter(|_| options.saves()) {
        let saved = match summary.noise {
            _ if options.apply => {
                Some(tune::save_profile(&header, &by_hand::with_point_as_best(&run, summary)?)?)
            }
            Some(_) => Some(tune::save_profile(&header, summary)?),
            None => None,
        };
        console.note(saved.map_or("nothing is saved".into(), |path| format!("saved as {}", path.display())));
    }
    options.plot(&run, &outputs, console)
}

impl Options {
    fn strategy(&self) -> Strategy {
        match self.strategy {
            _ if !self.at.is_empty() => Strategy::ByHand,
            Some(StrategyName::Exhaustive) => Strategy::Exhaustive,
            _ => Strategy::Pruned,
        }
    }

    /// Whether the run is to end in a profile.
    fn saves(&self) -> bool {
        self.apply || !self.no_save && !self.dry_run && self.at.is_empty()
    }

    fn request(&self, scheme: Entry) -> Request {
        let vary = match (&self.vary[..], self.strategy()) {
            ([], Strategy::Pruned) | (_, Strategy::ByHand) => Vary::All,
            ([], Strategy::Exhaustive) => Vary::Shapes,
            (named, _) => Vary::Named(named.into()),
        };
        Request {
            scheme,
            operation: self.op.unwrap_or(scheme.operations()[0]),
            size: self.size,
            vary,
            from_present: self.from_present,
        }
    }

    /// Checks the outputs, before any time is spent on tuning.
    fn outputs(&self) -> Result<Outputs, Error> {
        let output = |path: &PathBuf| match files::is_stdout(path) {
            true => Err(input_error("standard output has the run itself; --json gives it there as events")),
            false => Output::named(path, &file_set(&self.replay)),
        };
        let (record, plot) =
            (self.record.as_ref().map(output).transpose()?, self.plot.as_ref().map(output).transpose()?);
        if record.as_ref().zip(plot.as_ref()).is_some_and(|(record, plot)| record.collides_with(plot)) {
            return Err(input_error("--record and --plot need a file each"));
        }
        Ok(Outputs { record, plot })
    }

    fn replay(&self, console: &mut Console) -> Result<(), Stop> {
        let outputs = self.outputs()?;
        let path = self.replay.as_deref().expect("it is required without a scheme");
        let mut recorded = read_recording(path)?;
        recorded.header.replayed = true;
        if recorded.summary().is_none() {
            console.say("the recording was cut short; this is as far as it goes");
        }
        let run = if self.strategy.is_some() {
            let header = Header {
                strategy: self.strategy(),
                budget_seconds: None,
                by_hand: Vec::new(),
                ..recorded.header.clone()
            };
            self.search(&header, &mut Replay::new(&recorded), Instant::now(), &outputs, console)?
        } else {
            let ending = recorded
                .summary()
                .is_none()
                .then(|| recorded.summary_so_far())
                .flatten()
                .map(Event::Finished);
            let mut view = self.view(&recorded.header, &outputs, console)?;
            view.show(Event::Started(Box::new(recorded.header.clone())));
            recorded.events.into_iter().chain(ending).for_each(|event| view.show(event));
            view.finish()?
        };
        self.plot(&run, &outputs, console)
    }

    /// Where the knobs of `--axes` are among the run's.
    fn chosen_axes(&self, header: &Header) -> Result<Option<(usize, usize)>, Error> {
        let axes = &header.workload.space.axes;
        let index_of = |name: &String| {
            let names = || axes.iter().map(|axis| &*axis.name).collect::<Vec<_>>().join(", ");
            axes.iter().position(|axis| axis.name == *name).ok_or_else(|| {
                input_error(format!("knob {name:?} does not vary in this run; those that do are {}", names()))
            })
        };
        self.axes.as_ref().map(|(x, y)| Ok((index_of(x)?, index_of(y)?))).transpose()
    }

    fn view<'a>(
        &self,
        header: &Header,
        outputs: &'a Outputs,
        console: &'a mut Console,
    ) -> Result<View<'a>, Error> {
        Ok(View::new(header, self.chosen_axes(header)?, outputs.record.as_ref(), console))
    }

    fn search(
        &self,
        header: &Header,
        runner: &mut dyn Runner,
        began: Instant,
        outputs: &Outputs,
        console: &mut Console,
    ) -> Result<Run, Stop> {
        let mut view = self.view(header, outputs, console)?;
        let tuned = hashgrove_tuner::tune(header, runner, (began, &STOP), &mut |event| {
            view.show(event);
            STOP.fetch_or(view.has_failed(), Ordering::Relaxed);
        });
        let run = view.finish()?;
        tuned.map(|_| run).map_err(|error| {
            let is_users = header.replayed || !matches!(error, TuneError::NothingRan(_));
            tune::refusal_error(Refusal { message: error.to_string(), is_users }).into()
        })
    }

    fn plot(&self, run: &Run, outputs: &Outputs, console: &Console) -> Result<(), Stop> {
        let Some(output) = &outputs.plot else { return Ok(()) };
        let panels = panels(run, self.chosen_axes(&run.header)?);
        if panels.is_empty() {
            return Err(input_error("there is nothing to plot: no kernel was timed over two knobs").into());
        }
        output.write(svg::draw(&run.header, &panels).as_bytes())?;
        console.note(format_args!("plotted in {}", output.path().display()));
        Ok(())
    }
}

/// The heatmap over the `chosen` axes, or else the usual ones.
fn panels(run: &Run, chosen: Option<(usize, usize)>) -> Vec<Heatmap<'_>> {
    let axes = &run.header.workload.space.axes;
    chosen.map_or_else(|| Heatmap::usual(run), |(x, y)| Vec::from_iter(Heatmap::new(run, &axes[x], &axes[y])))
}

fn read_recording(path: &Path) -> Result<Run, Error> {
    let unusable =
        |cause: &dyn std::fmt::Display| input_error(format!("cannot replay {}: {cause}", path.display()));
    let recording: Box<dyn Read> = if is_dash(path) {
        Box::new(io::stdin())
    } else if let Some(name) = path.to_str().and_then(|path| path.strip_prefix("shipped:")) {
        let names = || Vec::from_iter(hashgrove_assets::runs().map(|own| own.name)).join(", ");
        let shipped = hashgrove_assets::run(name);
        Box::new(
            shipped.ok_or_else(|| unusable(&format!("the shipped runs are {}", names())))?.text.as_bytes(),
        )
    } else {
        Box::new(File::open(path).map_err(|cause| unusable(&cause))?)
    };
    Run::read(recording).map_err(|cause| unusable(&cause))
}
