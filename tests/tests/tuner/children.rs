//! Candidates that take their process with them.

use std::process::{self, Command};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use hashgrove_tests::toy_card::ToyCard;
use hashgrove_tests::trial::Trial;
use hashgrove_tests::trials;
use hashgrove_tuner::child::{self, ChildRunner, Patience, Refusal};
use hashgrove_tuner::{End, Failure, Outcome as Fate, Strategy};

use crate::{Outcome, tune};

const ROLE: &str = "TOY_CHILD";

pub fn tests() -> Vec<Trial> {
    trials![the_search_outlives_a_crash_a_hang_and_a_fault, a_child_that_cannot_start_says_why]
}

pub fn serve_if_asked() {
    let Ok(role) = std::env::var(ROLE) else { return };
    println!("a driver's chatter");
    match &*role {
        "refuse" => child::refuse(Refusal { message: "no card".into(), is_users: false }),
        "die" => {}
        _ => {
            let mut card = ToyCard::new(0, false);
            let mut is_poisoned = false;
            card.before_timing = Box::new(move |candidate| match candidate.knobs["stretch"] {
                _ if is_poisoned => Err(Failure::Candidate("the context is poisoned".into())),
                2 => process::exit(70),
                4 => loop {
                    std::thread::park();
                },
                256 => {
                    is_poisoned = true;
                    Err(Failure::Candidate("an illegal access".into()))
                }
                _ => Ok(()),
            });
            child::serve(&card.header(Strategy::Pruned).workload, &mut card);
        }
    }
    process::exit(9);
}

fn start(role: &str) -> Result<ChildRunner<'static>, Refusal> {
    static STOP: AtomicBool = AtomicBool::new(false);
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(ROLE, role);
    let patience = Patience {
        at_first: Duration::from_secs(60),
        later: Duration::from_secs(2),
        deadline: None,
        stop: &STOP,
    };
    ChildRunner::start(command, patience).map(|(runner, _)| runner)
}

fn the_search_outlives_a_crash_a_hang_and_a_fault() -> Outcome {
    let (run, summary) = tune(&ToyCard::new(0, false).header(Strategy::Pruned), &mut start("serve").unwrap());
    assert_eq!((summary.end, summary.best["stretch"]), (End::Complete, 32));

    let failed = run.points().filter_map(|point| match &point.outcome {
        Fate::Failed { reason } => {
            Some((point.candidate.knobs["stretch"], reason.split([':', '(']).next()?.trim()))
        }
        _ => None,
    });
    let mut failed: Vec<_> = failed.collect();
    failed.sort();
    assert_eq!(failed, [(2, "its process ended"), (4, "it hung"), (256, "an illegal access")]);
    Ok(())
}

fn a_child_that_cannot_start_says_why() -> Outcome {
    assert_eq!(start("refuse").err().unwrap().message, "no card");
    assert!(start("die").err().unwrap().message.contains("its process ended"));
    Ok(())
}
