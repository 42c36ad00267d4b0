//! The tuner's logic, on a made-up card.

mod children;
mod explaining;
mod recordings;
mod searching;
mod shipped;

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use hashgrove_tests::trial::{self, Missing};
use hashgrove_tuner::{Event, Header, Run, Runner, Summary};

type Outcome = Result<(), Missing>;

fn main() -> ExitCode {
    children::serve_if_asked();
    let suites =
        [searching::tests(), recordings::tests(), children::tests(), explaining::tests(), shipped::tests()];
    trial::run(suites.into_iter().flatten().collect())
}

fn tune(header: &Header, runner: &mut dyn Runner) -> (Run, Summary) {
    tune_until(header, runner, &AtomicBool::new(false))
}

fn tune_until(header: &Header, runner: &mut dyn Runner, stop: &AtomicBool) -> (Run, Summary) {
    let mut events = Vec::new();
    let summary =
        hashgrove_tuner::tune(header, runner, (Instant::now(), stop), &mut |event| events.push(event))
            .unwrap();
    assert!(
        matches!(events.remove(0), Event::Started(_)) && matches!(events.last(), Some(Event::Finished(_)))
    );
    (Run { header: header.clone(), events }, summary)
}
