//! BLAKE3 as a family of the catalogue. Its leaves are chunks.

use super::gpu::{KNOBS, THREADS};
use super::{CHUNK_BYTES, Pieces};
use crate::family::{Fact, Family, FamilyInfo, JobVisitor};
use crate::job::Operation;

static INFO: FamilyInfo = FamilyInfo {
    noun: "tree hash",
    footnote: "",
    operations: &[Operation::Root],
    is_stateful: false,
    is_merkle_tree: false,
    knobs: KNOBS,
    block_size_knob: Some(&THREADS),
};

/// The family's one scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blake3;

impl Blake3 {
    /// The name that users give.
    pub const NAME: &str = "blake3";
}

impl Family for Blake3 {
    fn info(self) -> &'static FamilyInfo {
        &INFO
    }

    fn name(self) -> String {
        Self::NAME.into()
    }

    fn visit_job<V: JobVisitor>(self, _: Operation, visitor: V) -> V::Output {
        visitor.visit(&Pieces::USUAL)
    }

    fn unit_bytes(self, _: Operation, _: usize) -> usize {
        CHUNK_BYTES
    }

    fn facts(self) -> Vec<(&'static str, Fact)> {
        vec![("digest_bytes", Fact::Bytes(32)), ("leaves", Fact::Word("1 KiB"))]
    }
}
