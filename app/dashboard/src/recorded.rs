//! The measurements that come with the program.

use serde::de::DeserializeOwned;

/// The lines of the shipped results of `bench` that have this `name`.
pub fn measurements<T: DeserializeOwned>(name: &str) -> Vec<T> {
    let text = hashgrove_assets::measurements(name).map_or("", |recording| recording.text);
    text.lines().map(|line| serde_json::from_str(line).expect("a test reads each")).collect()
}
