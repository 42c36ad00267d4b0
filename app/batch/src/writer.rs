//! The last stage of the pipeline: results as text, in order, with the files that jobs write in between.

use std::io;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use hashgrove::{Engine, Error};
use hashgrove_core::job::Executor;
use hashgrove_io::files::Unwritten;
use hashgrove_io::input_error;

use crate::Summary;
use crate::journal::Seen;
use crate::outcome::{Answer, Outcome, Piece, Tagged, Text};
use crate::progress::{OnProgress, Progress};
use crate::results::Results;
use crate::task::{FileJob, Step};
use crate::threads::{Stage, Stop};

const PIECES_AHEAD: usize = 16;

/// Writes results in order. It blocks, so it needs a thread of its own.
pub struct Writer {
    engine: Arc<Engine>,
    results: Results,
    summary: Summary,
    stop: Stop,
    on_progress: OnProgress,
    formatters: Stage,
}

impl Writer {
    pub fn new(
        engine: Arc<Engine>,
        results: Results,
        summary: Summary,
        stop: Stop,
        on_progress: OnProgress,
    ) -> Self {
        on_progress(Progress::Began(summary.jobs));
        let formatters = Stage::new(engine.runtime().workers().threads().min(PIECES_AHEAD));
        Self { engine, results, summary, stop, on_progress, formatters }
    }

    /// Writes the results of the `steps` that end the jobs `seen`. Says whether it got through them before a stop.
    pub async fn write(&mut self, steps: Vec<Tagged<Step>>, seen: Seen) -> io::Result<bool> {
        self.results.note_read(seen)?;
        let mut answers = Vec::with_capacity(steps.len());
        for Tagged { line, id, state } in steps {
            let state = match state {
                Step::Done(outcome) => outcome,
                Step::Write(job) => {
                    self.write_answers(std::mem::take(&mut answers)).await?;
                    if self.stop.token.is_cancelled() {
                        return Ok(false);
                    }
                    self.run(line, &*job)?
                }
            };
            answers.push(Tagged { line, id, state });
        }
        self.write_answers(answers).await.map(|()| true)
    }

    fn run(&mut self, line: usize, job: &dyn FileJob) -> io::Result<Result<Outcome, Error>> {
        self.results.sync()?;
        if let Some(outcome) = self.results.was_making(line).then(|| job.recognise()).flatten() {
            return Ok(outcome);
        }
        // A journal that cannot be written ends the run, and not just this job.
        let mut noted = Ok(());
        let outcome = job.run(&self.engine, &mut || {
            noted = self.results.note_making(line);
            noted.as_ref().map_err(input_error).copied()
        });
        noted.map(|()| outcome)
    }

    async fn write_answers(&mut self, answers: Vec<Answer>) -> io::Result<()> {
        for answer in &answers {
            self.summary.jobs += 1;
            if let Err(error) = &answer.state {
                self.summary.count_failure(error.kind(), || answer.placed(error));
            }
        }
        let mut texts = stream::iter(Piece::cut(answers))
            .map(|piece| self.formatters.run(move || Text::of(&piece)))
            .buffered(PIECES_AHEAD);
        while let Some(text) = texts.next().await {
            self.results.write(text.bytes())?;
        }
        (self.on_progress)(Progress::Answered(self.summary.jobs));
        Ok(())
    }

    /// `is_complete` says whether every job has its result.
    pub fn finish(mut self, is_complete: bool) -> Result<Summary, Unwritten> {
        self.results.finish(is_complete)?;
        self.summary.stopped_by = self.stop.signal().filter(|_| !is_complete);
        Ok(self.summary)
    }
}
