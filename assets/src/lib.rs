//! Files that travel inside the program: recorded runs and measurements, register counts, tuned profiles and fonts.
//!
//! This crate may change in any release; programs use `hashgrove`.

pub mod figures;

use include_dir::{Dir, include_dir};

/// Profiles as `hashgrove tune` wrote them. Each serves the devices of its architecture that have none of their own.
pub static PROFILES: &[&str] = &[include_str!("../profiles/slh-dsa-sha2-128f.sign.sm_90.json")];

/// The registers that NVRTC gave each kernel of the default settings.
pub static REGISTERS: &str = include_str!("../registers.json");

static RUNS: Dir = include_dir!("$CARGO_MANIFEST_DIR/runs");
static MEASUREMENTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/measurements");

/// What a command printed with `--json`. The script `record` has each command.
#[derive(Clone, Copy)]
pub struct Recording {
    /// Its file's name, without `.jsonl`.
    pub name: &'static str,
    /// Its lines.
    pub text: &'static str,
}

/// The runs of `hashgrove tune`, by name.
pub fn runs() -> impl Iterator<Item = Recording> {
    recordings_in(&RUNS)
}

/// The run of this `name`.
pub fn run(name: &str) -> Option<Recording> {
    runs().find(|run| run.name == name)
}

/// The results of `hashgrove bench` that have this `name`.
pub fn measurements(name: &str) -> Option<Recording> {
    recordings_in(&MEASUREMENTS).find(|own| own.name == name)
}

fn recordings_in(folder: &'static Dir) -> impl Iterator<Item = Recording> {
    folder.files().filter_map(|file| {
        Some(Recording { name: file.path().to_str()?.strip_suffix(".jsonl")?, text: file.contents_utf8()? })
    })
}

/// Inter, under the licence beside it.
pub static REGULAR_FONT: &[u8] = include_bytes!("../fonts/Inter-Regular.otf");
/// Its semibold weight.
pub static STRONG_FONT: &[u8] = include_bytes!("../fonts/Inter-SemiBold.otf");
