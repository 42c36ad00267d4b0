//! `hashgrove gui`, and `hashgrove` alone.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use hashgrove_core::lesson::NAMES as LESSONS;
use hashgrove_io::input_error;

use crate::console::Stop;

const WITHOUT_A_WINDOW: &str =
    "`hashgrove bench`, `tune` and `batch` need no window, and `--help` lists the rest";

#[derive(Args, Default)]
#[command(after_help = "\
Examples:
  hashgrove gui --lesson merkle                                        # a lesson
  hashgrove gui run.jsonl                                              # play what `tune --record` wrote
  ssh host hashgrove tune slh-dsa-sha2-128f --json | hashgrove gui -   # watch a remote card")]
pub struct Options {
    /// A recorded tuning run, or - for events on standard input
    run: Option<PathBuf>,
    /// Open this lesson
    #[arg(long, value_name = "NAME", value_parser = LESSONS, conflicts_with = "run")]
    lesson: Option<String>,
    /// The colours [default: the desktop's]
    #[arg(long)]
    theme: Option<Theme>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Theme {
    Light,
    Dark,
}

#[cfg(feature = "gui")]
pub fn run(options: &Options) -> Result<(), Stop> {
    use hashgrove_dashboard::{Desktop, Opening};

    let program =
        std::env::current_exe().map_err(|cause| input_error(format!("cannot find this program: {cause}")))?;
    let opening = match &options.run {
        None => options.lesson.clone().map_or(Opening::Overview, Opening::Lesson),
        Some(run) if crate::inputs::is_dash(run) => Opening::Pipe(Box::new(std::io::stdin())),
        Some(run) => Opening::Recording(run.clone()),
    };
    let is_dark = options.theme.map(|theme| theme == Theme::Dark);
    let desktop = Desktop { program, home: None, data: hashgrove_runtime::Folders::new(None).dashboard };
    hashgrove_dashboard::open(desktop, opening, is_dark)
        .map_err(|cause| hashgrove_io::device_error(format!("{cause}; {WITHOUT_A_WINDOW}")).into())
}

#[cfg(not(feature = "gui"))]
pub fn run(_: &Options) -> Result<(), Stop> {
    Err(input_error(format!("this hashgrove was built without the `gui` feature; {WITHOUT_A_WINDOW}")).into())
}
