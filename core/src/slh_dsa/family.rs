//! SLH-DSA and SPHINCS+ as a family of the catalogue.

use super::gpu::knobs::KNOBS;
use super::jobs::{Keygen, Sign, SignFors, Verify};
use super::tall::{Part, Subtrees};
use super::{CacheTree, Scheme, cost};
use crate::cost::HashCalls;
use crate::family::{Fact, Family, FamilyInfo, JobVisitor, KEY_AND_REQUEST_BYTES, UnitCalls};
use crate::job::{Job, Operation};

static INFO: FamilyInfo = FamilyInfo {
    noun: "scheme",
    footnote: "Sizes are in bytes. The f sets sign faster; the s sets have smaller signatures, and verify faster.",
    operations: &[
        Operation::Sign,
        Operation::Keygen,
        Operation::SignOneKey,
        Operation::Verify,
        Operation::Fors,
    ],
    is_stateful: false,
    is_merkle_tree: false,
    knobs: KNOBS,
    block_size_knob: None,
};

static DRAFT_INFO: FamilyInfo = FamilyInfo {
    noun: "draft scheme",
    footnote: "These are from a draft, NIST SP 800-230, so their parameters may change. They have no identifiers, so keys are raw bytes.\n\
               A key is secure for 2^24 signatures. Each takes a CPU seconds or minutes.",
    operations: &[
        Operation::Sign,
        Operation::Keygen,
        Operation::Verify,
        Operation::Root,
        Operation::ForsLeaves,
    ],
    ..INFO
};

impl Family for &'static Scheme {
    fn info(self) -> &'static FamilyInfo {
        if self.is_draft() { &DRAFT_INFO } else { &INFO }
    }

    fn name(self) -> String {
        self.name.into()
    }

    fn visit_job<V: JobVisitor>(self, operation: Operation, visitor: V) -> V::Output {
        let is_tall = self.params.is_tall();
        match operation {
            Operation::Verify => visitor.visit(&Verify(self)),
            Operation::Keygen | Operation::Root if is_tall => {
                visitor.visit(&Subtrees { scheme: self, part: Part::Xmss })
            }
            _ if is_tall => visitor.visit(&Subtrees { scheme: self, part: Part::Fors }),
            Operation::Keygen => visitor.visit(&Keygen(self)),
            Operation::Fors => visitor.visit(&SignFors(self)),
            _ => visitor.visit(&Sign(self)),
        }
    }

    fn visit_helper_jobs<V: JobVisitor + Copy>(self, visitor: V) -> Vec<V::Output> {
        if self.params.is_tall() {
            return Vec::new();
        }
        Keygen(self).with_known_inputs(1, |keys| {
            vec![visitor.visit(&CacheTree { scheme: self, key: keys[0], above: 1 })]
        })
    }

    /// A tall key's tree is cached, so a signature is its FORS trees and little more.
    fn unit_calls(self, operation: Operation) -> HashCalls {
        match operation {
            Operation::Keygen => cost::keygen(&self.params),
            Operation::Sign if self.params.is_tall() => cost::sign_below(&self.params, 0),
            _ => self.visit_job(operation, UnitCalls),
        }
    }

    fn unit_bytes(self, operation: Operation, message_bytes: usize) -> usize {
        let signature_bytes = match operation {
            Operation::Keygen => return KEY_AND_REQUEST_BYTES,
            Operation::Root | Operation::ForsLeaves => return 1,
            Operation::Fors => self.params.fors_nodes() * self.params.n,
            _ => self.params.signature_bytes(),
        };
        message_bytes.saturating_add(signature_bytes + KEY_AND_REQUEST_BYTES)
    }

    fn facts(self) -> Vec<(&'static str, Fact)> {
        let mut facts = vec![
            ("seed_bytes", Fact::Bytes(self.params.seed_bytes())),
            ("private_key_bytes", Fact::Bytes(self.params.private_key_bytes())),
            ("public_key_bytes", Fact::Bytes(self.params.public_key_bytes())),
            ("signature_bytes", Fact::Bytes(self.params.signature_bytes())),
            ("superseded", Fact::Flag(self.is_superseded())),
            ("draft", Fact::Flag(self.is_draft())),
        ];
        facts.extend(self.params.capacity().map(|capacity| ("signatures", Fact::Count(capacity))));
        facts
    }

    fn has_raw_keys(self) -> bool {
        self.oid.is_none()
    }
}
