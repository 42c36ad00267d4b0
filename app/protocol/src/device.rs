//! What `doctor` reports.

use serde::{Deserialize, Serialize};

/// A device, or a backend that has none. The fields are those of `doctor --json`.
#[derive(Serialize, Deserialize)]
pub struct Device {
    /// The backend's name.
    pub backend: String,
    /// `cpu`, a name such as `cuda:0`, or the backend's name if it has no device.
    #[serde(rename = "device")]
    pub id: String,
    /// What it is, in words.
    pub description: String,
    /// The API behind a wgpu adapter.
    pub api: Option<String>,
    /// What sort of device a wgpu adapter is.
    pub kind: Option<String>,
    /// A wgpu adapter's limits, by name.
    pub limits: serde_json::Map<String, serde_json::Value>,
    /// Whether the device gave the right answer with a kernel.
    pub usable: bool,
    /// Why it cannot be used.
    pub problem: Option<String>,
    /// What to do about the problem.
    pub fix: Option<String>,
}

impl Device {
    /// Whether this is the CPU backend.
    pub fn is_cpu(&self) -> bool {
        self.backend == "cpu"
    }

    /// Whether it is an adapter that is really the CPU, such as lavapipe.
    pub fn is_software(&self) -> bool {
        self.kind.as_deref() == Some("software")
    }

    /// The device's description, without its details.
    pub fn name(&self) -> &str {
        self.description.split([',', '(']).next().unwrap_or_default().trim()
    }
}
