//! SLH-DSA and SPHINCS+ as a family of the catalogue.

use super::gpu::knobs::KNOBS;
use super::jobs::{Keygen, Sign, SignFors, Verify};
use super::{CacheTree, Scheme};
use crate::family::{Fact, Family, FamilyInfo, JobVisitor, KEY_AND_REQUEST_BYTES};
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

impl Family for &'static Scheme {
    fn info(self) -> &'static FamilyInfo {
        &INFO
    }

    fn name(self) -> String {
        self.name.into()
    }

    fn visit_job<V: JobVisitor>(self, operation: Operation, visitor: V) -> V::Output {
        match operation {
            Operation::Keygen => visitor.visit(&Keygen(self)),
            Operation::Verify => visitor.visit(&Verify(self)),
            Operation::Fors => visitor.visit(&SignFors(self)),
            _ => visitor.visit(&Sign(self)),
        }
    }

    fn visit_helper_jobs<V: JobVisitor + Copy>(self, visitor: V) -> Vec<V::Output> {
        Keygen(self).with_known_inputs(1, |keys| {
            vec![visitor.visit(&CacheTree { scheme: self, key: keys[0], above: 1 })]
        })
    }

    fn unit_bytes(self, operation: Operation, message_bytes: usize) -> usize {
        let signature_bytes = match operation {
            Operation::Keygen => return KEY_AND_REQUEST_BYTES,
            Operation::Fors => self.params.fors_nodes() * self.params.n,
            _ => self.params.signature_bytes(),
        };
        message_bytes.saturating_add(signature_bytes + KEY_AND_REQUEST_BYTES)
    }

    fn facts(self) -> Vec<(&'static str, Fact)> {
        vec![
            ("seed_bytes", Fact::Bytes(self.params.seed_bytes())),
            ("private_key_bytes", Fact::Bytes(self.params.private_key_bytes())),
            ("public_key_bytes", Fact::Bytes(self.params.public_key_bytes())),
            ("signature_bytes", Fact::Bytes(self.params.signature_bytes())),
            ("superseded", Fact::Flag(self.is_superseded())),
        ]
    }

    fn has_raw_keys(self) -> bool {
        self.oid.is_none()
    }
}
