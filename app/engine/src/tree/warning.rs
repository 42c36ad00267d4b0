//! The warning that comes with an insecure tree.

use std::sync::atomic::{AtomicBool, Ordering};

use hashgrove_core::catalogue::INSECURE_TREES;
use hashgrove_core::merkle::TreeKind;
use hashgrove_runtime::Runtime;

#[derive(Default)]
struct HasWarned(AtomicBool);

/// Warns once for each runtime.
pub fn warn_if_insecure(runtime: &Runtime, kind: &TreeKind) {
    if kind.is_insecure() && !runtime.state::<HasWarned>().0.swap(true, Ordering::Relaxed) {
        runtime.warn(INSECURE_TREES);
    }
}
