//! Files that travel inside the program: recorded runs, tuned profiles and fonts.
//!
//! This crate may change in any release; programs use `hashgrove`.

/// Profiles as `hashgrove tune` wrote them. Each serves the devices of its architecture that have none of their own.
pub static PROFILES: &[&str] = &[include_str!("../profiles/slh-dsa-sha2-128f.sign.sm_90.json")];

/// A run as `hashgrove tune --record` wrote it.
pub struct Recording {
    /// Its file's name in `runs/`, without `.jsonl`.
    pub name: &'static str,
    /// Its events.
    pub text: &'static str,
}

macro_rules! recordings {
    ($($name:literal),* $(,)?) => {
        &[$(Recording { name: $name, text: include_str!(concat!("../runs/", $name, ".jsonl")) }),*]
    };
}

/// Signing on an H200, and FORS on an H100.
pub static RECORDINGS: &[Recording] = recordings![
    "slh-dsa-sha2-128f-sign",
    "sphincs-sha256-128f-simple-fors",
    "sphincs-sha256-192f-simple-fors",
    "sphincs-sha256-256f-simple-fors",
    "slh-dsa-sha2-128f-fors",
];

/// Inter, under the licence beside it.
pub static REGULAR_FONT: &[u8] = include_bytes!("../fonts/Inter-Regular.otf");
/// Its semibold weight.
pub static STRONG_FONT: &[u8] = include_bytes!("../fonts/Inter-SemiBold.otf");
