//! A card, as its driver describes it.

use std::fmt;

use hashgrove_core::gpu::Multiprocessor;

/// A release of CUDA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// One card.
#[derive(Clone, Debug)]
pub struct Card {
    /// The card's number, as in `cuda:0`.
    pub ordinal: usize,
    /// NVIDIA's name for it.
    pub name: String,
    /// The card's compute capability, as 90 for 9.0.
    pub architecture: u32,
    /// How many multiprocessors it has.
    pub multiprocessors: usize,
    /// What each has.
    pub multiprocessor: Multiprocessor,
    /// The card's address on the PCI bus.
    pub pci_address: String,
    /// Whether its compute mode admits one process at most. Only CUDA enforces that.
    pub is_exclusive: bool,
    /// Whether the system ends a launch that takes long, as it does where the card drives a display.
    pub has_watchdog: bool,
    /// All of the card's memory.
    pub memory_bytes: usize,
    /// The release of CUDA that its driver supports.
    pub driver: Version,
}
