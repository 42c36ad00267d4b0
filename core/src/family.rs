//! What each family of schemes tells the code that is written once for all of them.

use crate::cost::HashCalls;
use crate::gpu::Knob;
use crate::job::{Job, Operation};

/// The memory that a key and its request take in a batch.
pub(crate) const KEY_AND_REQUEST_BYTES: usize = 1024;

/// A scheme of one family. A *unit* is what an operation's rate counts: a key, a signature or a leaf.
pub trait Family: Copy {
    /// What all the family's schemes have in common.
    fn info(self) -> &'static FamilyInfo;

    /// The name that users give, in its usual spelling.
    fn name(self) -> String;

    /// Hands `visitor` the job that does the work of `operation`, which must be one of the family's.
    fn visit_job<V: JobVisitor>(self, operation: Operation, visitor: V) -> V::Output;

    /// Hands `visitor` each job that is no operation's own, but that some requests need besides.
    fn visit_helper_jobs<V: JobVisitor + Copy>(self, _visitor: V) -> Vec<V::Output> {
        Vec::new()
    }

    /// The hash calls that one unit of `operation` cannot do without.
    fn unit_calls(self, operation: Operation) -> HashCalls {
        self.visit_job(operation, UnitCalls)
    }

    /// The memory that one unit of `operation` takes in a batch, with any message of `message_bytes`.
    fn unit_bytes(self, operation: Operation, message_bytes: usize) -> usize;

    /// What limits a batch of `operation`, besides memory.
    fn batch_limit(self, _operation: Operation) -> Option<BatchLimit> {
        None
    }

    /// The scheme's sizes and properties, under the names that `list --json` gives them.
    fn facts(self) -> Vec<(&'static str, Fact)>;

    /// Whether it is only for teaching, which must be said wherever it appears.
    fn is_insecure(self) -> bool {
        false
    }

    /// Whether its public key files are raw bytes, which do not name their scheme.
    fn has_raw_keys(self) -> bool {
        false
    }
}

/// Something to do with a job of any type. [`Job::with_known_inputs`] gives it sample inputs.
pub trait JobVisitor {
    /// What it makes of the job.
    type Output;

    /// Does it.
    fn visit<J: Job>(self, job: &J) -> Self::Output;
}

/// What a family's schemes have in common.
pub struct FamilyInfo {
    /// What a list calls one of them.
    pub noun: &'static str,
    /// What a list says below them, if anything.
    pub footnote: &'static str,
    /// What they can do, and so what can be measured. The first is what they are chiefly for.
    pub operations: &'static [Operation],
    /// Whether a private key has a state, and so lives in a file.
    pub is_stateful: bool,
    /// Whether users give the leaves, and can have proofs of them.
    pub is_merkle_tree: bool,
    /// The knobs that only this family has.
    pub knobs: &'static [&'static Knob],
    /// The one knob that sizes the blocks which do most of the work, if there is one.
    pub block_size_knob: Option<&'static Knob>,
}

/// A limit on the units in a batch.
pub enum BatchLimit {
    /// A larger batch is possible, but would show nothing new.
    Useful(usize),
    /// The scheme has only so many of these things.
    Possible(usize, &'static str),
}

/// A size or a property of a scheme.
#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    /// A length in bytes.
    Bytes(usize),
    /// A number of things, which is a power of two or the largest 64-bit number.
    Count(u64),
    /// Whether the scheme has a property.
    Flag(bool),
    /// One of a few words.
    Word(&'static str),
}

/// Gives the hash calls of one unit of a job.
pub(crate) struct UnitCalls;

impl JobVisitor for UnitCalls {
    type Output = HashCalls;

    fn visit<J: Job>(self, job: &J) -> HashCalls {
        job.hash_calls() * (job.units_per_item() as f64).recip()
    }
}
