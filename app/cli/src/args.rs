//! The options that every command takes, and the parsers of names.

use std::num::NonZeroUsize;
use std::sync::Arc;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use hashgrove::{Backend, Check, Devices, Engine, Error, GgmScheme, SchemeName, TreeScheme};
use hashgrove_core::blake3::Blake3;
use hashgrove_core::catalogue::{self, Entry, KNOBS, usual_spelling};
use hashgrove_core::gpu::Settings;
use hashgrove_core::job::Operation;
use hashgrove_io::input_error;
use hashgrove_runtime::{Listener, Options, Runtime};

use crate::console::Console;

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Global {
    /// Where to run; auto takes a GPU when the job is large enough to gain by it
    #[arg(long, global = true, default_value = "auto", ignore_case = true)]
    #[arg(value_parser = Named(|| ["auto", "cuda", "wgpu", "cpu"].map(String::from).into(), str::parse::<Backend>))]
    pub backend: Backend,
    /// The GPUs to use, such as cuda:0,wgpu:1, or all
    #[arg(long, global = true, value_name = "LIST", value_hint = ValueHint::Other)]
    pub device: Option<Devices>,
    /// CPU threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_hint = ValueHint::Other)]
    threads: Option<NonZeroUsize>,
    /// How far results are checked
    #[arg(long, global = true, default_value = "auto")]
    check: CheckName,
    /// Set a kernel knob; `list --knobs` shows them. Knobs change speed, never results
    #[arg(
        long = "knob",
        global = true,
        value_name = "NAME=VALUE",
        value_delimiter = ',',
        hide_short_help = true
    )]
    settings: Vec<String>,
    /// Print results as JSON, an object a line
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only results, warnings and errors
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum CheckName {
    /// A GPU computes twice wherever nothing else proves the result
    Auto,
    /// Only the CPU's sample, one result in 1,024: a GPU's fault can leak a key or give a wrong root
    Sample,
    /// Everything is computed twice, on the CPU too
    Twice,
}

impl Global {
    /// An engine that tells `console` of its choices, warnings and progress.
    pub fn engine(&self, console: &Console) -> Result<Engine, Error> {
        self.engine_telling(Some(Arc::new(console.listener())))
    }

    /// An engine that tells nobody.
    pub fn quiet_engine(&self) -> Result<Engine, Error> {
        self.engine_telling(None)
    }

    pub fn engine_telling(&self, listener: Option<Listener>) -> Result<Engine, Error> {
        Ok(Engine::with_runtime(self.runtime(listener)?.into(), None))
    }

    pub fn runtime(&self, listener: Option<Listener>) -> Result<Runtime, Error> {
        let check = match self.check {
            CheckName::Auto => Check::Auto,
            CheckName::Sample => Check::Sample,
            CheckName::Twice => Check::Twice,
        };
        Runtime::new(Options {
            backend: self.backend,
            devices: self.device.clone(),
            threads: self.threads,
            check,
            listener,
            knobs: Settings::parse(&KNOBS, &self.settings).map_err(input_error)?,
            ..Options::default()
        })
    }
}

/// Parses a name by the library's own rules, and gives shells the list to complete from.
#[derive(Clone)]
pub struct Named<T>(pub fn() -> Vec<String>, pub fn(&str) -> Result<T, Error>);

pub const SCHEME: Named<SchemeName> =
    Named(|| SchemeName::all().map(|s| s.to_string()).collect(), str::parse);

pub const TREE: Named<TreeScheme> = Named(|| TreeScheme::all().map(|s| s.to_string()).collect(), str::parse);

/// What `tree root` takes: a Merkle tree, or else BLAKE3.
pub const TREE_OR_BLAKE3: Named<Result<TreeScheme, Blake3>> = Named(
    || TREE.0().into_iter().chain([Blake3::NAME.into()]).collect(),
    |name| if usual_spelling(name) == Blake3::NAME { Ok(Err(Blake3)) } else { name.parse().map(Ok) },
);

pub const GGM: Named<GgmScheme> = Named(|| GgmScheme::all().map(|s| s.to_string()).collect(), str::parse);

pub const ANY_SCHEME: Named<Entry> =
    Named(|| Entry::all().map(Entry::name).collect(), |name| catalogue::find(name).map_err(input_error));

pub const OPERATION: Named<Operation> = Named(operation_names, |name| {
    let known = Operation::ALL.iter().copied().find(|operation| operation.name() == name);
    known.ok_or_else(|| input_error(format!("the operations are {}", operation_names().join(", "))))
});

fn operation_names() -> Vec<String> {
    Operation::ALL.iter().map(|operation| operation.name().into()).collect()
}

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Named<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<T, clap::Error> {
        self.1.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0().into_iter().map(PossibleValue::new)))
    }
}
