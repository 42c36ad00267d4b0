//! Turns a suite and knobs into each kernel's compile-time constants.

use super::knobs::{INLINE, PTX, REGISTERS, THREADS};
use super::layout::{CLIMB_HEADER_WORDS, node_words};
use crate::gpu::{CONSTANT_MEMORY, Fold, INT64, Kernel, MIXED_ADDS, Settings, resident_blocks};
use crate::merkle::climbs::CLIMB_LEVELS;
use crate::merkle::suite::{Sponge, SuiteKernel};
use crate::merkle::{LeafShape, Suite};

/// The kernel for `fold`, which starts from digests unless it `hashes_leaves`.
pub fn subtrees(suite: &dyn Suite, fold: &Fold, hashes_leaves: bool, settings: &Settings) -> Kernel {
    with_suite(fold.kernel("merkle/subtrees", node_words(suite), settings), suite, hashes_leaves, settings)
}

pub fn climb_paths(suite: &dyn Suite, settings: &Settings) -> Kernel {
    let constants = vec![("HEADER_WORDS", CLIMB_HEADER_WORDS as u32), ("CLIMB_LEVELS", CLIMB_LEVELS as u32)];
    with_suite(Kernel::new("merkle/climb_paths", settings[&THREADS], constants), suite, false, settings)
}

pub fn leaf_digests(suite: &dyn Suite, settings: &Settings) -> Kernel {
    let LeafShape::Bytes { file, .. } = suite.leaf_shape() else {
        unreachable!("only such leaves are hashed apart")
    };
    let mut kernel = with_suite(
        Kernel::new("merkle/leaf_digests", settings[&THREADS], Vec::new()),
        suite,
        false,
        settings,
    );
    kernel.includes.push(("LEAF", file));
    kernel
}

/// Absorbs columns of rows, which its threads load together if it `coalesces`.
pub fn hash_rows(sponge: &Sponge, coalesces: bool, settings: &Settings) -> Kernel {
    let mut kernel =
        Kernel::new("merkle/hash_rows", settings[&THREADS], vec![("COALESCE", coalesces.into())]);
    if coalesces {
        kernel.shared_bytes = coalescing_bytes(sponge, kernel.threads);
    }
    with_files(kernel, sponge, sponge.row_kernel(), false, settings)
}

/// The shared memory through which so many `threads` load their rows.
pub fn coalescing_bytes(sponge: &Sponge, threads: u32) -> u32 {
    threads * ((sponge.rate() + 1) * sponge.field().element_bytes) as u32
}

pub fn join_level(sponge: &Sponge, settings: &Settings) -> Kernel {
    with_suite(Kernel::new("merkle/join_level", settings[&THREADS], Vec::new()), sponge, false, settings)
}

/// Fetches paths from device-resident subtrees.
pub fn gather_paths(suite: &dyn Suite) -> Kernel {
    let constants = vec![("NODE_WORDS", node_words(suite) as u32)];
    Kernel::new("merkle/gather_paths", 128, constants)
}

/// Adds the suite's files to `kernel`, and the constants that they need.
fn with_suite(kernel: Kernel, suite: &dyn Suite, hashes_leaves: bool, settings: &Settings) -> Kernel {
    with_files(kernel, suite, suite.kernel(), hashes_leaves, settings)
}

fn with_files(
    mut kernel: Kernel,
    suite: &dyn Suite,
    own: SuiteKernel,
    hashes_leaves: bool,
    settings: &Settings,
) -> Kernel {
    kernel.includes = own.includes;
    kernel.constants.extend(own.constants);
    kernel.constants.extend([
        ("HASHES_LEAVES", hashes_leaves.into()),
        ("NODE_WORDS", node_words(suite) as u32),
        ("PTX", settings[&PTX]),
        ("INLINE", settings[&INLINE]),
        ("CONSTANT_MEMORY", settings[&CONSTANT_MEMORY]),
        ("INT64", settings.get(&INT64).unwrap_or(0)),
        ("MIXED_ADDS", settings.get(&MIXED_ADDS).unwrap_or(0)),
        ("RESIDENT_BLOCKS", resident_blocks(settings[&REGISTERS], kernel.threads)),
    ]);
    kernel
}
