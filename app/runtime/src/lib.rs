//! Runs a batch of any [`Job`](hashgrove_core::job::Job) on the best device, and checks the results. It knows no
//! family of schemes.
//!
//! A [`Runtime`] finds devices, places each batch, cuts it into chunks that overlap their copies with their
//! kernels, and falls back when a GPU fails. Data that is larger than memory is read through [`input`] into [`Window`]s,
//! whose stages [`overlap`].
//!
//! This crate may change in any release; programs use `hashgrove`.

mod backend;
mod background;
pub mod batch;
mod check;
mod discovery;
mod event;
mod folders;
mod gpus;
pub mod groups;
pub mod input;
mod options;
pub mod overlap;
pub mod pipeline;
mod placement;
mod profiles;
mod refusals;
mod runtime;
mod sample;
mod window;

pub use self::backend::{Backend, Devices};
pub use self::background::Background;
pub use self::check::Check;
pub use self::discovery::{DeviceReport, survey_devices};
pub use self::event::{Event, Listener};
pub use self::folders::{Folders, KernelFolder};
pub use self::gpus::Gpus;
pub use self::options::{GivenDevices, Options};
pub use self::profiles::{Profile, Tuned};
pub use self::runtime::{ResidentGpu, Runtime};
pub use self::window::{WINDOW_BYTES, Window};
