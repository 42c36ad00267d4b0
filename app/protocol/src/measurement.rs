//! What `bench` reports.

use serde::{Deserialize, Serialize};

/// One workload's figures. The fields are those of `bench --json`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Measurement {
    /// The scheme's name or, for the operation `primitive`, the primitive's.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// The backend's name.
    pub backend: String,
    /// What it ran on.
    pub device: String,
    /// Items in a batch.
    pub size: usize,
    /// The check that `per_second` had: as `--check` names it, or `none` for a primitive.
    pub check: String,
    /// Items a second from host memory to host memory, with that check: the median run.
    pub per_second: f64,
    /// Items a second on data that is resident on the device: without copies or checks.
    pub resident_per_second: f64,
    /// Items a second if every hash call ran at its register-only rate.
    pub ceiling_per_second: f64,
    /// The hash calls that an item cannot do without.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash_calls: Option<f64>,
    /// What goes to a GPU and comes back, for each item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item_bytes: Option<usize>,
    /// The settings used, on a GPU.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub knobs: Option<String>,
    /// The time of each kernel, with `--by-kernel`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kernels: Vec<KernelShare>,
    /// The time of each copy, with `--by-kernel`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<CopyShare>,
    /// The time of each of a tree's levels, with `--by-kernel`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<LevelShare>,
}

/// The time that a whole tree takes to get from one level to another. The leaves are level 0.
#[derive(Clone, Serialize, Deserialize)]
pub struct LevelShare {
    /// The level that is read.
    pub from: u32,
    /// The level that is made.
    pub to: u32,
    /// Whether it is the top, above the subtrees of leaves.
    pub is_top: bool,
    /// The time for those levels, with the device to itself.
    pub seconds: f64,
}

impl LevelShare {
    /// The levels in words, such as `levels 3 to 5`.
    pub fn name(&self) -> String {
        let Self { from, to, .. } = *self;
        let levels =
            if to == from + 1 { format!("level {to}") } else { format!("levels {} to {to}", from + 1) };
        match (from, self.is_top) {
            (0, _) => format!("leaves and {levels}"),
            (_, true) => format!("{levels}, the top"),
            _ => levels,
        }
    }
}

/// The copy of a chunk's inputs or results, with the device to itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CopyShare {
    /// `upload` or `download`.
    pub name: String,
    /// How much is copied.
    pub bytes: usize,
    /// How long that takes.
    pub seconds: f64,
}

/// One kernel's part in a chunk that has the device to itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KernelShare {
    /// The kernel's name.
    pub name: String,
    /// How often a chunk launches it.
    pub launches: usize,
    /// The time of those launches.
    pub seconds: f64,
    /// Registers in a thread.
    pub registers: Option<u32>,
    /// A thread's memory beyond its registers.
    pub local_bytes: Option<u32>,
    /// A block's shared memory.
    pub shared_bytes: Option<u32>,
}
