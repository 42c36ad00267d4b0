//! LMS, HSS, XMSS and XMSS^MT as a family of the catalogue.

use super::gpu::knobs::{CHAIN_THREADS, KNOBS};
use super::jobs::{SignOnce, Verify};
use super::{Scheme, Set, Subtrees};
use crate::cost::HashCalls;
use crate::family::{BatchLimit, Fact, Family, FamilyInfo, JobVisitor, KEY_AND_REQUEST_BYTES, UnitCalls};
use crate::job::{Job, Operation};

static INFO: FamilyInfo = FamilyInfo {
    noun: "stateful scheme",
    footnote: "LMS is lms-{sha256,shake}-m{32,24}-h{5,10,15,20,25}-w{1,2,4,8}. HSS has such an h and w for each of 1 to 8 levels.\n\
               `list --all` names every set of LMS, XMSS and XMSS^MT.",
    operations: &[
        Operation::Root,
        Operation::Keygen,
        Operation::Sign,
        Operation::SignOneKey,
        Operation::Verify,
    ],
    is_stateful: true,
    is_merkle_tree: false,
    knobs: KNOBS,
    block_size_knob: Some(&CHAIN_THREADS),
};

impl Family for Scheme {
    fn info(self) -> &'static FamilyInfo {
        &INFO
    }

    fn name(self) -> String {
        self.to_string()
    }

    /// A key is made by building its trees. In HSS, the top level's set stands for those, and the lowest's for the rest.
    fn visit_job<V: JobVisitor>(self, operation: Operation, visitor: V) -> V::Output {
        match operation {
            Operation::Root | Operation::Keygen => visitor.visit(&Subtrees::usual(self.set(0))),
            Operation::Verify => visitor.visit(&Verify(self.bottom())),
            _ => visitor.visit(&SignOnce(self.bottom())),
        }
    }

    /// The checks are left out: a lower tree is counted once, and a new signature is not verified.
    fn unit_calls(self, operation: Operation) -> HashCalls {
        let leaf_calls = |set| UnitCalls.visit(&Subtrees::usual(set));
        let over_levels = |calls: &dyn Fn(&'static Set) -> HashCalls| {
            (0..self.levels()).fold(HashCalls::default(), |sum, level| sum + calls(self.set(level)))
        };
        match operation {
            Operation::Root => leaf_calls(self.set(0)),
            Operation::Keygen => over_levels(&|set| leaf_calls(set) * f64::from(1 << set.height)),
            Operation::Verify => over_levels(&|set| Verify(set).hash_calls() * f64::from(set.layers).recip()),
            _ => leaf_calls(self.bottom()) + SignOnce(self.bottom()).hash_calls(),
        }
    }

    fn visit_helper_jobs<V: JobVisitor + Copy>(self, visitor: V) -> Vec<V::Output> {
        vec![visitor.visit(&Subtrees { set: self.set(0), gives_leaves: true })]
    }

    fn unit_bytes(self, operation: Operation, message_bytes: usize) -> usize {
        match operation {
            Operation::Root => self.set(0).n,
            Operation::Keygen => KEY_AND_REQUEST_BYTES,
            // While a signature is put together, it is there in pieces too.
            _ => message_bytes.saturating_add(2 * self.signature_bytes() + KEY_AND_REQUEST_BYTES),
        }
    }

    fn batch_limit(self, operation: Operation) -> Option<BatchLimit> {
        match operation {
            // Keys are made one after another.
            Operation::Keygen => Some(BatchLimit::Useful(16)),
            Operation::Verify => None,
            Operation::Root => Some(BatchLimit::Possible(1 << self.set(0).height, "leaves in its top tree")),
            _ => Some(BatchLimit::Possible(self.capacity().try_into().unwrap_or(usize::MAX), "signatures")),
        }
    }

    fn facts(self) -> Vec<(&'static str, Fact)> {
        vec![
            ("seed_bytes", Fact::Bytes(self.seed_bytes())),
            ("public_key_bytes", Fact::Bytes(self.public_key_bytes())),
            ("signature_bytes", Fact::Bytes(self.signature_bytes())),
            ("stateful", Fact::Flag(true)),
            ("signatures", Fact::Count(self.capacity())),
        ]
    }

    fn has_raw_keys(self) -> bool {
        self.family.oid().is_none()
    }
}
