//! A job as it was written. This is the one place that tells the families' jobs apart.

use std::path::Path;

use hashgrove::Error;
use hashgrove_io::input_error;
use serde_json::value::RawValue;

use crate::commitments::{self, CommitmentJob};
use crate::field_bytes::Bytes;
use crate::fields::Fields;
use crate::ggm::{self, GgmJob};
use crate::key_files::KeyFiles;
use crate::lines::{Line, MAX_LINE_BYTES};
use crate::outcome::Tagged;
use crate::signatures::{self, SignatureJob};
use crate::task::Task;
use crate::trees::{self, TreeJob};
use crate::values::name;

/// No field but `id` has any use for more than three, and the readers of a result have their own limits.
const MAX_NESTING: usize = 100;

/// A job for which no file has been opened yet.
pub enum Work {
    Signature(SignatureJob),
    Tree(TreeJob<Bytes>),
    Commitment(CommitmentJob<Bytes>),
    Ggm(GgmJob<Vec<Bytes>>),
}

impl Work {
    fn of(fields: &Fields) -> Result<Self, Error> {
        match &*fields.required("op", name)? {
            op if signatures::OPS.contains(&op) => SignatureJob::parse(op, fields).map(Self::Signature),
            op if CommitmentJob::is_meant(op, fields) => {
                CommitmentJob::parse(op, fields).map(Self::Commitment)
            }
            op if trees::OPS.contains(&op) => TreeJob::parse(op, fields).map(Self::Tree),
            op if ggm::OPS.contains(&op) => GgmJob::parse(op, fields).map(Self::Ggm),
            op => {
                let known = [&signatures::OPS[..], &trees::OPS, &[commitments::VERIFY_OP], &ggm::OPS]
                    .concat()
                    .join(", ");
                Err(input_error(format!("unknown op {op:?}; the ops are {known}")))
            }
        }
    }

    /// Every file that it reads.
    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        match self {
            Self::Signature(job) => job.files_read(),
            Self::Tree(job) => job.files_read(),
            Self::Commitment(job) => job.files_read(),
            Self::Ggm(job) => Box::new(job.files_read()),
        }
    }

    /// The file that it may write over. A new key replaces none.
    pub fn file_replaced(&self) -> Option<&Path> {
        if let Self::Ggm(job) = self { job.out() } else { None }
    }

    /// Reads its keys and its short inputs.
    pub fn load(self, key_files: &mut KeyFiles) -> Result<Task, Error> {
        match self {
            Self::Signature(job) => job.load(key_files),
            Self::Tree(job) => job.load().map(Task::new),
            Self::Commitment(job) => job.load().map(Task::new),
            Self::Ggm(job) => job.load(),
        }
    }
}

pub fn parse(line: &Line) -> Tagged<Result<Work, Error>> {
    let (id, state) = match job_fields(line) {
        Ok(fields) if fields.raw("id").is_some_and(nests_too_deeply) => {
            (None, Err(input_error(format!("`id` is nested more than {MAX_NESTING} deep"))))
        }
        Ok(fields) => (fields.raw("id").map(RawValue::to_owned), Work::of(&fields)),
        Err(error) => (None, Err(error)),
    };
    Tagged { line: line.number, id, state }
}

fn job_fields(line: &Line) -> Result<Fields<'_>, Error> {
    if line.text.len() > MAX_LINE_BYTES {
        return Err(input_error(r#"the line is over 64 MiB; give a long message as {"file":"path"}"#));
    }
    Fields::of(&line.text, "a job is one JSON object, on one line")
}

/// serde_json counts the depth only of a value that it builds, which may take 32 times the memory of its text.
fn nests_too_deeply(value: &RawValue) -> bool {
    let (mut depth, mut is_in_string, mut bytes) = (0, false, value.get().bytes());
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_NESTING) {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
    }
    depth > MAX_NESTING
}
