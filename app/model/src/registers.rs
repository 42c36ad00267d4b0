//! The registers of the default kernels, which are shipped because only NVRTC can count them.
//!
//! `cargo run --release --package hashgrove-model --example registers` brings them up to date.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hashgrove_core::gpu::Kernel;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// What the assembler said of one kernel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// Registers in a thread.
    pub registers: u32,
    /// A block's shared memory.
    pub shared_bytes: u32,
    /// What a thread's code stores to memory for want of registers.
    pub spill_bytes: u32,
}

/// The contents of `assets/registers.json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    /// The compiler's name and version.
    pub compiler: String,
    /// For each architecture, each kernel's counts by its [`key`].
    pub architectures: BTreeMap<String, BTreeMap<String, Counts>>,
}

/// The architecture whose counts stand in for one that has none.
pub const USUAL_ARCHITECTURE: &str = "sm_90";

/// The table that is shipped.
pub static SHIPPED: LazyLock<Table> =
    LazyLock::new(|| serde_json::from_str(hashgrove_assets::REGISTERS).expect("a test reads it"));

/// The kernel's name, and a hash of all that it is compiled with.
pub fn key(kernel: &Kernel) -> String {
    let constants = kernel.constants.iter().map(|(name, value)| format!("{name}={value} "));
    let includes = kernel.includes.iter().map(|(name, path)| format!("{name}={path} "));
    let text = format!("{} {}", kernel.threads, constants.chain(includes).collect::<String>());
    format!("{} {}", kernel.name, hex::encode(&Sha256::digest(text)[..6]))
}

impl Table {
    /// The counts of `kernel` on `architecture`, if it was compiled for that.
    pub fn counts(&self, kernel: &Kernel, architecture: &str) -> Option<Counts> {
        self.architectures.get(architecture)?.get(&key(kernel)).copied()
    }
}
