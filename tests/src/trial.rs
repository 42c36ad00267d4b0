//! Tests that need a tool, a file or a device, and say so when it is absent.

use std::process::ExitCode;

pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Completion};

/// What a test cannot run without.
#[derive(Clone, Debug)]
pub enum Missing {
    /// Something that CI installs. With `HASHGROVE_REQUIRE=tools` or `all`, its absence fails the test.
    Tool(String),
    /// A real GPU. Only `HASHGROVE_REQUIRE=all` makes its absence a failure.
    Gpu(String),
    /// The time for it: it is not in this run's [sample](crate::sample).
    Time,
}

/// A test that fails by panicking, and is reported as ignored, with the reason, if something is missing.
pub fn trial(name: impl Into<String>, test: impl FnOnce() -> Result<(), Missing> + Send + 'static) -> Trial {
    Trial::ignorable_test(name, || match (test(), &*std::env::var("HASHGROVE_REQUIRE").unwrap_or_default()) {
        (Ok(()), _) => Ok(Completion::Completed),
        (Err(Missing::Time), _) => Ok(Completion::ignored_with("sampled out; HASHGROVE_SAMPLE=wide runs it")),
        (Err(Missing::Tool(reason)), "tools" | "all") | (Err(Missing::Gpu(reason)), "all") => {
            Err(reason.into())
        }
        (Err(Missing::Tool(reason) | Missing::Gpu(reason)), _) => Ok(Completion::ignored_with(reason)),
    })
}

/// Runs `trials` as `cargo test` asks.
pub fn run(trials: Vec<Trial>) -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A [`trial`] for each function, under its own name.
#[macro_export]
macro_rules! trials {
    ($($(#[$only:meta])* $test:ident),* $(,)?) => {
        vec![$($(#[$only])* $crate::trial::trial(stringify!($test), $test)),*]
    };
}
