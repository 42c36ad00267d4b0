//! Which of the slow cases an emulated backend runs.
//!
//! `HASHGROVE_SAMPLE=wide` runs them all, and a number is the sample's seed. By default the seed is the day's number, so
//! that the sample moves on through all the cases, and two runs on one day agree.

use std::time::SystemTime;

const VARIABLE: &str = "HASHGROVE_SAMPLE";

/// Whether emulated backends run every set, size and knob value, which takes half an hour on two cores.
pub fn is_wide() -> bool {
    std::env::var(VARIABLE).is_ok_and(|sample| sample == "wide")
}

/// The seed of this run's sample.
pub fn seed() -> usize {
    const DAY_SECONDS: u64 = 24 * 60 * 60;
    match std::env::var(VARIABLE) {
        Ok(text) if !is_wide() => text.parse().unwrap_or_else(|_| panic!("{VARIABLE} is `wide` or a number")),
        _ => (SystemTime::UNIX_EPOCH.elapsed().expect("it is after 1970").as_secs() / DAY_SECONDS) as usize,
    }
}

/// Whether case `index` of `cases` is in a sample of `size`. Successive seeds take successive cases.
pub fn includes(index: usize, cases: usize, size: usize) -> bool {
    (0..size).any(|offset| (seed() % cases * size + offset) % cases == index)
}

/// What a run prints first, so that it can be repeated.
pub fn describe() -> String {
    match is_wide() {
        true => "emulated backends run every case".into(),
        false => format!("emulated backends run the sample of {VARIABLE}={}", seed()),
    }
}
