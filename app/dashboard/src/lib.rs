//! hashgrove's window. It only presents: the figures come from the `hashgrove` command and from recordings.
//!
//! This crate may change in any release; programs use `hashgrove`.

mod app;
mod catalogue;
mod command;
#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod devices;
mod drop_down;
mod export;
mod figure;
mod host;
mod layout;
mod occupancy;
mod paths;
mod recorded;
mod run_view;
mod runs;
mod screens;
mod theme;
mod widgets;
#[cfg(not(target_arch = "wasm32"))]
mod window;
mod work;

pub use self::app::{Dashboard, Opening};
pub use self::command::CommandLine;
#[cfg(not(target_arch = "wasm32"))]
pub use self::desktop::Desktop;
pub use self::host::{Host, Notice, Wanted, Watcher};
pub use self::layout::LEAST_SIZE;
pub use self::theme::install as install_theme;
#[cfg(not(target_arch = "wasm32"))]
pub use self::window::open;
