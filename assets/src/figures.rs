//! The figures of `docs/` that the lessons quote. A test finds each of them there.

/// A measurement, as one line of the manual has it.
#[derive(Clone, Copy)]
pub struct Figure {
    /// The figure, in items, bytes or calls a second unless its name says otherwise.
    pub value: f64,
    /// How the manual writes it.
    pub text: &'static str,
    /// Words that only its line has beside it.
    pub line: &'static str,
}

/// Defines each figure, and the list of them all.
macro_rules! figures {
    ($($(#[$doc:meta])* $name:ident = $value:expr, $text:literal, $line:literal;)*) => {
        $($(#[$doc])* pub const $name: Figure = Figure { value: $value, text: $text, line: $line };)*

        /// Every figure.
        pub const ALL: &[Figure] = &[$($name),*];
    };
}

figures! {
    /// The seconds that an H200's host takes to start and stop CUDA.
    CUDA_START = 0.29, "0.29 s", "Starting and stopping CUDA";
    /// Pinned copies to or from an H200.
    BUS = 55e9, "55 GB/s", "Pinned copies";
    /// Reading a file that is in memory on 16 threads, in the slowest run.
    FILE = 26e9, "26 to 43 GB/s", "A file in memory";
    /// An H200's compressions of SHA-256 along a chain, which are the fastest that a job has many of.
    COMPRESSIONS = 18.5e9, "18.5", "WOTS+ chain step";
    /// An H200's leaves of a SHA-256 tree, without copies.
    SHA256_TREE = 8.13e9, "8.13 G", "`ssz` | root";
    /// The same from the host's memory.
    SHA256_TREE_COPIED = 1.07e9, "1.07 G", "`ssz` | root | 2^24";
    /// An H200's leaves of a Poseidon2 tree, without copies.
    POSEIDON2_TREE = 786e6, "786 M", "`poseidon2-plonky3` | root";
    /// An H200's leaves of an RPO tree, without copies.
    RPO_TREE = 98.5e6, "98.5 M", "`rpo-miden` |";
    /// An H200's signatures of `slh-dsa-sha2-128f`, computed once, to the host's memory.
    SIGNING_COPIED = 156e3, "156 k", "`slh-dsa-sha2-128f` | sign |";
    /// An H200's verifications of such signatures, from the host's memory.
    VERIFYING_COPIED = 1.49e6, "1.49 M", "| verify | 131,072";
    /// One EPYC core's leaves of a SHA-256 tree.
    SHA256_TREE_CPU = 35.3e6, "35.3 M", "| `ssz` | root |";
    /// One EPYC core's signatures of `slh-dsa-sha2-128f`.
    SIGNING_CPU = 610.0, "610", "| `slh-dsa-sha2-128f` | sign |";
    /// An H200's leaves of a GGM tree over Spongent, without copies.
    SPONGENT_GGM = 424e6, "424 M", "`ggm-spongent-128` | expand";
    /// The same over SHA3-256.
    SHA3_GGM = 1.93e9, "1.93 G", "`ggm-sha3-256` | expand";
    /// What the GGM paper reports for Spongent, a bit at a time, on a GTX 1080 Ti.
    SPONGENT_GGM_PUBLISHED = 0.63e6, "0.63 M", "`ggm-spongent-128` | expand";
    /// What it reports for SHA3-256.
    SHA3_GGM_PUBLISHED = 202e6, "202 M", "`ggm-sha3-256` | expand";
    /// The percentage that bank padding added to an H100's rate of signing.
    PADDING_PERCENT = 0.6, "+0.6%, a tie", "bank padding";
}
