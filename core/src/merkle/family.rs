//! Merkle trees as a family of the catalogue.

use super::gpu::knobs::{KNOBS, THREADS};
use super::mixed::MixedSubtrees;
use super::{Climbs, LeafDigests, Subtrees, TreeKind};
use crate::family::{Fact, Family, FamilyInfo, JobVisitor};
use crate::job::Operation;

static INFO: FamilyInfo = FamilyInfo {
    noun: "tree",
    footnote: "",
    operations: &[Operation::Root],
    is_stateful: false,
    is_merkle_tree: true,
    knobs: KNOBS,
    block_size_knob: Some(&THREADS),
};

impl Family for &'static TreeKind {
    fn info(self) -> &'static FamilyInfo {
        &INFO
    }

    fn name(self) -> String {
        self.name.into()
    }

    fn visit_job<V: JobVisitor>(self, _: Operation, visitor: V) -> V::Output {
        visitor.visit(&Subtrees::usual(self))
    }

    fn visit_helper_jobs<V: JobVisitor + Copy>(self, visitor: V) -> Vec<V::Output> {
        let mut visited = vec![
            visitor.visit(&Subtrees { keeps_nodes: true, ..Subtrees::usual(self) }),
            visitor.visit(&Subtrees::pairs(self)),
            visitor.visit(&Climbs::new(self, 1)),
        ];
        visited.extend(
            self.takes_any_length().then(|| visitor.visit(&LeafDigests { kind: self, leaf_bytes: None })),
        );
        visited.extend(self.suite.sponge().map(|_| visitor.visit(&MixedSubtrees::example(self))));
        visited
    }

    fn unit_bytes(self, _: Operation, _: usize) -> usize {
        self.usual_leaf_bytes()
    }

    fn facts(self) -> Vec<(&'static str, Fact)> {
        vec![
            ("digest_bytes", Fact::Bytes(self.suite.digest_bytes())),
            ("leaves", Fact::Word(if self.suite.field().is_some() { "elements" } else { "bytes" })),
            ("insecure", Fact::Flag(self.is_insecure())),
        ]
    }

    fn is_insecure(self) -> bool {
        TreeKind::is_insecure(self)
    }
}
