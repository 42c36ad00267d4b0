//! Turns a suite and knobs into each kernel's compile-time constants.

use super::knobs::{INLINE, PTX, REGISTERS, THREADS};
use super::layout::{CLIMB_HEADER_WORDS, CLIMB_LEVELS, node_words};
use crate::gpu::{CONSTANT_MEMORY, Fold, INT64, Kernel, MIXED_ADDS, Settings, resident_blocks};
use crate::merkle::{Padding, Permutation, Suite};

/// For `fold`, which starts from digests unless it `hashes_leaves`.
pub fn subtrees(suite: Suite, fold: &Fold, hashes_leaves: bool, settings: &Settings) -> Kernel {
    let mut kernel = fold.kernel("merkle/subtrees", node_words(suite), settings);
    kernel.constants.extend(hashing(suite, hashes_leaves, kernel.threads, settings));
    kernel
}

pub fn climb_paths(suite: Suite, settings: &Settings) -> Kernel {
    let threads = settings[&THREADS];
    let mut constants = hashing(suite, false, threads, settings);
    constants.extend([("HEADER_WORDS", CLIMB_HEADER_WORDS as u32), ("CLIMB_LEVELS", CLIMB_LEVELS as u32)]);
    Kernel { name: "merkle/climb_paths", threads, shared_bytes: 0, constants }
}

/// Fetches paths from kept subtrees.
pub fn gather_paths(suite: Suite) -> Kernel {
    let constants = vec![("NODE_WORDS", node_words(suite) as u32)];
    Kernel { name: "merkle/gather_paths", threads: 128, shared_bytes: 0, constants }
}

/// What `merkle/suite` needs.
fn hashing(suite: Suite, hashes_leaves: bool, threads: u32, settings: &Settings) -> Vec<(&'static str, u32)> {
    use Permutation::*;
    let permutation = suite.permutation();
    let is_any_of = |these: &[Permutation]| permutation.is_some_and(|own| these.contains(&own));
    let has_padding = |padding| matches!(suite, Suite::Sponge(_, own) if own == padding);
    let flags = [
        ("BITCOIN", suite == Suite::Bitcoin),
        ("RFC6962", suite == Suite::Rfc6962),
        ("POSEIDON", is_any_of(&[Poseidon])),
        ("POSEIDON2", is_any_of(&[Poseidon2Of8, Poseidon2Of12])),
        ("RPO", is_any_of(&[Rpo])),
        ("T3", is_any_of(&[PoseidonT3, RescueT3])),
        ("RESCUE", is_any_of(&[RescueT3])),
        ("MIDEN_PADDING", has_padding(Padding::Miden)),
        ("UNHASHED_SHORT_LEAVES", has_padding(Padding::NoneOrUnhashed)),
        ("HASHES_LEAVES", hashes_leaves),
    ];
    let numbers = [
        ("NODE_WORDS", node_words(suite) as u32),
        ("WIDTH", permutation.map_or(0, Permutation::width) as u32),
        ("PTX", settings[&PTX]),
        ("INLINE", settings[&INLINE]),
        ("CONSTANT_MEMORY", settings[&CONSTANT_MEMORY]),
        ("INT64", settings.get(&INT64).unwrap_or(0)),
        ("MIXED_ADDS", settings.get(&MIXED_ADDS).unwrap_or(0)),
        ("RESIDENT_BLOCKS", resident_blocks(settings[&REGISTERS], threads)),
    ];
    flags.into_iter().map(|(name, is_set)| (name, is_set.into())).chain(numbers).collect()
}
