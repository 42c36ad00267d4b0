//! Finds the fastest setting of some knobs, and says why it wins.
//!
//! [`tune`] searches a [`Space`] through a [`Runner`], and tells of everything as [`Event`]s. A [`Run`] is those
//! events gathered, live or from a recording. Nothing here knows a hash or a GPU API.
//!
//! This crate may change in any release; programs use `hashgrove`.

pub mod child;
mod event;
pub mod heatmap;
pub mod occupancy;
mod race;
mod recording;
mod replay;
mod run;
mod runner;
mod session;
mod space;
mod statistics;
mod strategy;

pub use event::{End, Event, Header, Limits, Outcome, Point, Strategy, Summary, VERSION, Workload, no_check};
pub use race::Race;
pub use recording::{Events, RecordingError};
pub use replay::Replay;
pub use run::{Run, latest};
pub use runner::{Candidate, Effort, Failure, Inspection, Kernel, Reading, Runner};
pub use space::{Axis, Config, Role, Space, Stage, as_settings, overlaid, with_value};
pub use statistics::{Measure, Objective};
pub use strategy::{TuneError, sweep, tune};
