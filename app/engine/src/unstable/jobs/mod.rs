//! Jobs as JSON Lines: an object a line in, a result a line out, in the same order.

mod fields;
mod ggm;
mod lines;
pub mod proofs;
mod stateful;
mod task;
mod trees;
mod window;

use std::io::{self, Read, Write};

use self::lines::Lines;
pub use self::trees::describe as describe_tree;
use self::window::Window;
use crate::{Engine, Error, ErrorKind};

/// How a file of jobs went.
#[derive(Default)]
pub struct Summary {
    /// How many jobs there were.
    pub jobs: usize,
    /// The kinds of outcome, other than success, that some job had.
    pub failures: Vec<ErrorKind>,
    /// How many jobs had one.
    pub failed: usize,
    /// The first of those, with its line.
    pub first_failure: Option<Error>,
}

/// Why a file of jobs was not finished.
pub enum Interrupted {
    /// The jobs could not be read on.
    Reading(io::Error),
    /// A result could not be written.
    Writing(io::Error),
}

/// Runs every job, as many at once as can be without changing any result. What has arrived is answered
/// whenever `jobs` pauses, so a program can converse through a pair of pipes.
pub fn run(
    engine: &Engine,
    jobs: impl Read + Send + 'static,
    results: &mut dyn Write,
) -> Result<Summary, Interrupted> {
    let mut summary = Summary::default();
    let mut answer = |window: &mut Window| {
        let written = window.run(engine).try_for_each(|(line, failure)| {
            summary.jobs += 1;
            if let Some(error) = failure {
                summary.failed += 1;
                summary.failures.extend(Some(error.kind()).filter(|kind| !summary.failures.contains(kind)));
                summary.first_failure.get_or_insert(error);
            }
            writeln!(results, "{}", *line)
        });
        written.and_then(|()| results.flush()).map_err(Interrupted::Writing)
    };

    let mut lines = Lines::read_ahead(jobs);
    let mut window = Window::default();
    while let Some(line) = lines.next(|| answer(&mut window))? {
        let line = match line {
            Ok(line) => line,
            Err(cause) => return answer(&mut window).and(Err(Interrupted::Reading(cause))),
        };
        let job = fields::parse(&line);
        if !window.has_room_for(&job) {
            answer(&mut window)?;
        }
        window.add(&line, job);
    }
    answer(&mut window)?;
    Ok(summary)
}

/// Says which field an error is about.
fn in_field(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.about(format_args!("`{name}`"))
}
