//! Getting a GPU ready for many signatures, while the caller is still finding their messages.

use hashgrove_core::job::Operation;
use hashgrove_core::slh_dsa::jobs::{Sign, Verify};
use hashgrove_core::slh_dsa::{SignBelow, TopLayerCache};
use hashgrove_runtime::Background;
use hashgrove_runtime::overlap::signatures_in_a_piece;

use crate::{Engine, SignatureScheme, SigningKey};

impl Engine {
    /// For hashgrove's own crates: announces `count` more signatures under `key`, so that its top layers come early.
    #[doc(hidden)]
    pub fn expect_signatures(&self, key: &SigningKey, count: usize) {
        self.runtime.state::<TopLayerCache>().expect(key.scheme().0, &key.key, count);
    }

    /// For hashgrove's own crates: prepares any GPU that is expected for `count` signatures under `key`, made in pieces.
    #[doc(hidden)]
    pub fn prepare_to_sign(&self, key: &SigningKey, count: usize) -> Option<Background> {
        let (piece, scheme) = (piece_of(Operation::Sign, key.scheme(), count)?, key.scheme().0);
        self.expect_signatures(key, count);
        let key = key.clone();
        self.runtime.when_gpu_starts(move |runtime| {
            match runtime.state::<TopLayerCache>().layers_for(scheme, &key.key, 0, runtime) {
                Ok(top) if top.depth() > 0 => {
                    runtime.prepare(&SignBelow { scheme, key: &key.key, top: &top }, piece)
                }
                _ => runtime.prepare(&Sign(scheme), piece),
            }
        })
    }

    /// For hashgrove's own crates: the same for verifying.
    #[doc(hidden)]
    pub fn prepare_to_verify(&self, scheme: SignatureScheme, count: usize) -> Option<Background> {
        let piece = piece_of(Operation::Verify, scheme, count)?;
        self.runtime.when_gpu_starts(move |runtime| runtime.prepare(&Verify(scheme.0), piece))
    }
}

/// The signatures in a piece, if there are several pieces that run side by side.
fn piece_of(operation: Operation, scheme: SignatureScheme, count: usize) -> Option<usize> {
    let piece = signatures_in_a_piece(operation, count, scheme.signature_len());
    (piece < count && !scheme.0.params.is_tall()).then_some(piece)
}
