//! GGM trees as a family of the catalogue.

use super::gpu::{KNOBS, THREADS};
use super::{Expand, GgmKind};
use crate::cost::HashCalls;
use crate::family::{Fact, Family, FamilyInfo, JobVisitor};
use crate::job::Operation;

static INFO: FamilyInfo = FamilyInfo {
    noun: "GGM tree",
    footnote: "",
    operations: &[Operation::Expand],
    is_stateful: false,
    is_merkle_tree: false,
    knobs: KNOBS,
    block_size_knob: Some(&THREADS),
};

impl Family for &'static GgmKind {
    fn info(self) -> &'static FamilyInfo {
        &INFO
    }

    fn name(self) -> String {
        self.name.into()
    }

    fn visit_job<V: JobVisitor>(self, _: Operation, visitor: V) -> V::Output {
        visitor.visit(&Expand::usual(self))
    }

    fn unit_calls(self, _: Operation) -> HashCalls {
        (self.suite.calls)()
    }

    fn unit_bytes(self, _: Operation, _: usize) -> usize {
        self.suite.seed_bytes
    }

    fn facts(self) -> Vec<(&'static str, Fact)> {
        vec![("seed_bytes", Fact::Bytes(self.suite.seed_bytes))]
    }
}
