//! A run of jobs that do not depend on each other, and so can go to the engine together.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::fields::{Job, Work};
use super::lines::Line;
use super::task::{KeyFiles, Task};
use super::{stateful, trees};
use crate::{Engine, Error, ErrorKind, SignatureScheme, SigningKey};

/// Enough to keep a GPU full, and little enough memory for a laptop.
const MAX_JOBS: usize = 16_384;
const MAX_BYTES: usize = 512 << 20;

#[derive(Default)]
pub struct Window {
    entries: Vec<Entry>,
    bytes: usize,
    writes_files: bool,
    key_files: KeyFiles,
}

struct Entry {
    line_number: usize,
    id: Option<Box<RawValue>>,
    task: Result<Task, Error>,
}

/// A result's line, and the failure that it reports, if any.
type Answer = (Zeroizing<String>, Option<Error>);

impl Window {
    /// Files are written after the whole window has read its own, so a reader must wait for an earlier writer.
    pub fn has_room_for(&self, job: &Job) -> bool {
        let must_wait = self.writes_files && job.work.as_ref().is_ok_and(Work::reads_files);
        !must_wait && self.entries.len() < MAX_JOBS && self.bytes < MAX_BYTES
    }

    pub fn add(&mut self, line: &Line, Job { id, work }: Job) {
        let task = work.and_then(|work| Task::load(work, &mut self.key_files));
        self.bytes += line.text.len() / 2 + task.as_ref().map_or(0, Task::bytes);
        self.writes_files |= task.as_ref().is_ok_and(Task::writes_a_file);
        self.entries.push(Entry { line_number: line.number, id, task });
    }

    /// Empties the window, and gives an answer for each job in order.
    pub fn run<'e>(&mut self, engine: &'e Engine) -> impl Iterator<Item = Answer> + use<'e> {
        let entries = std::mem::take(self).entries;
        let tasks = || entries.iter().filter_map(|entry| entry.task.as_ref().ok());
        let mut signatures =
            engine.sign(&tasks().filter_map(Task::sign_request).collect::<Vec<_>>()).into_iter();
        let mut verdicts =
            engine.verify(&tasks().filter_map(Task::verify_request).collect::<Vec<_>>()).into_iter();
        let mut keys = make_keys(engine, tasks());
        let tree_jobs = tasks().filter_map(|task| if let Task::Tree(job) = task { Some(job) } else { None });
        let mut trees = trees::run(engine, &Vec::from_iter(tree_jobs)).into_iter();
        let stateful_jobs =
            tasks().filter_map(|task| if let Task::Stateful(job) = task { Some(job) } else { None });
        let mut stateful = stateful::run(engine, &Vec::from_iter(stateful_jobs)).into_iter();
        let mut leaves = engine.expand(&Vec::from_iter(tasks().filter_map(Task::expand_request))).into_iter();

        const ONE_EACH: &str = "a batch gives a result for each request";
        entries.into_iter().map(move |entry| {
            let outcome = entry.task.and_then(|task| match task {
                Task::Tree(_) => trees.next().expect(ONE_EACH).map(Outcome::Fields),
                Task::Stateful(job) => job.finish(engine, stateful.next().expect(ONE_EACH)),
                Task::Ggm(job) => job.finish(engine, || leaves.next().expect(ONE_EACH)),
                Task::Sign { .. } => signatures
                    .next()
                    .expect(ONE_EACH)
                    .map(|s| Outcome::Signed { signature: hex::encode(s), index: None }),
                Task::Verify { .. } => {
                    verdicts.next().expect(ONE_EACH).map(|()| Outcome::Verdict { valid: true, reason: None })
                }
                Task::Keygen { scheme, out, .. } => {
                    let key = keys
                        .get_mut(&scheme)
                        .expect(ONE_EACH)
                        .as_mut()
                        .map_err(|e| e.clone())?
                        .pop()
                        .expect(ONE_EACH);
                    let private_key = match out {
                        Some(path) => key.save(path).map(|()| None)?,
                        None => Some(Zeroizing::new(hex::encode(key.to_bytes()))),
                    };
                    Ok(Outcome::Key { public_key: hex::encode(key.verifying_key().to_bytes()), private_key })
                }
            });
            answer(entry.line_number, entry.id.as_deref(), outcome)
        })
    }
}

/// For each scheme, its keys from last to first.
fn make_keys<'a>(
    engine: &Engine,
    tasks: impl DoubleEndedIterator<Item = &'a Task>,
) -> HashMap<SignatureScheme, Result<Vec<SigningKey>, Error>> {
    let mut seeds: HashMap<_, Vec<&[u8]>> = HashMap::new();
    for task in tasks.rev() {
        if let Task::Keygen { scheme, seed, .. } = task {
            seeds.entry(*scheme).or_default().push(seed);
        }
    }
    seeds.into_iter().map(|(scheme, seeds)| (scheme, engine.keys_from_seeds(scheme, &seeds))).collect()
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Key {
        public_key: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        private_key: Option<Zeroizing<String>>,
    },
    Signed {
        signature: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        index: Option<serde_json::Value>,
    },
    Verdict {
        valid: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Leaves {
        leaves: Zeroizing<String>,
    },
    Copath {
        copath: Vec<Zeroizing<String>>,
    },
    Written {},
    Fields(serde_json::Value),
    Failed {
        error: crate::unstable::ErrorReport,
    },
}

fn answer(line_number: usize, id: Option<&RawValue>, outcome: Result<Outcome, Error>) -> Answer {
    #[derive(Serialize)]
    struct Reply<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a RawValue>,
        ok: bool,
        #[serde(flatten)]
        outcome: Outcome,
    }
    let failure = outcome.as_ref().err().map(|error| error.clone().about(format_args!("line {line_number}")));
    let outcome = outcome.unwrap_or_else(|error| match error.kind() {
        ErrorKind::Invalid => Outcome::Verdict { valid: false, reason: Some(error.to_string()) },
        _ => Outcome::Failed { error: (&error.about(format_args!("line {line_number}"))).into() },
    });
    let reply = Reply { id, ok: !matches!(outcome, Outcome::Failed { .. }), outcome };
    (Zeroizing::new(serde_json::to_string(&reply).expect("every key is a string")), failure)
}
