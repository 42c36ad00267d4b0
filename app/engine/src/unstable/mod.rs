//! What hashgrove's own command line and tests need of the engine. None of it is part of the public API, and
//! any of it may change in any release.

pub mod bench;
mod error_report;
#[cfg(feature = "unstable-jobs")]
pub mod jobs;
pub mod seeds;
pub mod tune;

use std::path::PathBuf;
use std::sync::Arc;

use hashgrove_core::catalogue::{self, KNOBS};
pub use hashgrove_core::catalogue::{Entry, Operation};
use hashgrove_core::gpu::{Device, Knob, Settings};
pub use hashgrove_core::lesson::NAMES as LESSONS;
use hashgrove_core::text::{counted, grouped};
use hashgrove_io::{error_of_kind, files, input_error, shown};

pub use self::error_report::ErrorReport;
pub use crate::folders::KernelFolder;
pub use crate::keys::any::{Key, PublicKey, SchemeName};
use crate::request::Mode;
pub use crate::stateful::KeySummary;
use crate::{Engine, EngineBuilder, Error, LeafFormat, Prehash, SigningKey, StatefulKey, TreeScheme};

/// Has the engine run every batch on these devices.
pub fn with_devices(mut builder: EngineBuilder, devices: Vec<Arc<dyn Device>>) -> EngineBuilder {
    builder.given_devices = Some(devices);
    builder
}

/// Has the engine run as `auto` does with a `first` choice of GPUs that is started, and any `second` to fall back on.
pub fn with_auto_devices(
    builder: EngineBuilder,
    first: Vec<Arc<dyn Device>>,
    second: Vec<Arc<dyn Device>>,
) -> EngineBuilder {
    let mut builder = with_devices(builder, first);
    builder.given_fallback = Some(second);
    builder
}

/// Has the engine draw the CPU's sample by this seed. With 0, it takes the first result of every 1,024.
pub fn with_sample_seed(mut builder: EngineBuilder, seed: u64) -> EngineBuilder {
    builder.sample_seed = Some(seed);
    builder
}

/// Has the engine use these settings, each `name=value`, in place of its defaults.
pub fn with_knobs(mut builder: EngineBuilder, settings: &[impl AsRef<str>]) -> Result<EngineBuilder, Error> {
    builder.overrides = Settings::parse(&KNOBS, settings).map_err(input_error)?;
    Ok(builder)
}

/// Where an engine looks for profiles, if it is given this home.
pub fn profiles_folder(home: Option<PathBuf>) -> Result<PathBuf, Error> {
    crate::folders::Folders::new(home)
        .profiles
        .ok_or_else(|| input_error("there is no folder for profiles; set HASHGROVE_HOME"))
}

/// Every knob.
pub fn knobs() -> &'static [&'static Knob] {
    &KNOBS
}

/// The scheme of this name, of any family.
pub fn find(name: &str) -> Result<Entry, Error> {
    catalogue::find(name).map_err(input_error)
}

/// Fails unless `scheme` can do that.
pub fn check_operation(scheme: Entry, operation: Operation) -> Result<(), Error> {
    let names: Vec<_> = scheme.operations().iter().map(|own| own.name()).collect();
    let lack = || {
        input_error(format!(
            "{} has no operation {}, only {}",
            scheme.name(),
            operation.name(),
            names.join(", ")
        ))
    };
    scheme.operations().contains(&operation).then_some(()).ok_or_else(lack)
}

/// The names of the formats of a file of leaves.
pub const LEAF_FORMATS: [&str; 4] = ["hex", "elements", "lines", "binary"];

/// The format of that `name`, or else the scheme's usual one.
pub fn leaf_format(
    scheme: TreeScheme,
    name: Option<&str>,
    leaf_bytes: Option<usize>,
) -> Result<LeafFormat, Error> {
    match (name, leaf_bytes) {
        (Some("binary"), Some(length)) => Ok(LeafFormat::Binary(length)),
        (Some("binary"), None) => Err(input_error(
            "the binary format needs the bytes of a leaf: --leaf-bytes, or in a job leaf_bytes",
        )),
        (_, Some(_)) => Err(input_error("the bytes of a leaf are given only with the binary format")),
        (None, _) => Ok(scheme.leaf_format()),
        (Some("hex"), _) => Ok(LeafFormat::Hex),
        (Some("elements"), _) => Ok(LeafFormat::Elements),
        (Some("lines"), _) => Ok(LeafFormat::Lines),
        (Some(other), _) => {
            Err(input_error(format!("unknown format {other:?}; the formats are {}", LEAF_FORMATS.join(", "))))
        }
    }
}

/// For JSON: a string above 2^53, which JavaScript would round.
pub fn whole_number(number: u64) -> serde_json::Value {
    if number > 1 << 53 { number.to_string().into() } else { number.into() }
}

/// Fails if every request with these options would, so that a command can say it once.
pub fn check_options(key: &Key, context: Option<&[u8]>, prehash: Option<Prehash>) -> Result<(), Error> {
    match key.public() {
        PublicKey::Stateless(key) => Mode { context, prehash, internal: false }.check(key.scheme()),
        PublicKey::Stateful(_) => {
            refuse_options(key, [("context", context.is_some()), ("pre-hash", prehash.is_some())])
        }
    }
}

/// Fails if any of these `options`, which `key` lacks, was given.
pub fn refuse_options(
    key: &Key,
    options: impl IntoIterator<Item = (&'static str, bool)>,
) -> Result<(), Error> {
    let given = options.into_iter().find(|option| option.1);
    given.map_or(Ok(()), |(name, _)| Err(input_error(format!("{} takes no {name}", key.scheme_name()))))
}

/// Has `key` pass over the indices below `index`, as a test vector needs. It never goes back.
pub fn skip_to(key: &mut StatefulKey, index: u64) {
    key.floor = index;
}

/// Has `key`, which signs nothing real, use a ledger in `folder` and not the user's.
pub fn use_own_ledger(key: &mut StatefulKey, folder: PathBuf) {
    key.own_ledger = Some(folder);
}

/// Has the engine keep the top layers that a `batch` of so many signatures would leave `key` with, and counts them.
pub fn keep_top_layers(engine: &Engine, key: &SigningKey, batch: usize) -> Result<usize, Error> {
    engine.key_cache.layers_for(key, batch, &engine.dispatcher).map(|top| top.depth())
}

/// Fails if the key's seeds do not give its public key.
pub fn check_key(engine: &Engine, key: &SigningKey) -> Result<(), Error> {
    let remade = engine.keys_from_seeds(key.scheme(), &[&key.to_bytes()[..key.scheme().seed_len()]])?;
    if remade[0].verifying_key() == key.verifying_key() { Ok(()) } else { Err(SigningKey::damaged()) }
}

/// `work(0)` to `work(count - 1)` on the engine's threads.
pub fn in_parallel<R: Send>(engine: &Engine, count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    engine.dispatcher.workers.map(count, work)
}

/// The files that change when `key` signs: its own, and its cache.
pub fn files_of(key: &StatefulKey) -> files::FileSet {
    key.files().into_iter().collect()
}

/// Fails, with no index used, unless `key` can make so many more signatures.
pub fn check_signatures_left(engine: &Engine, key: &StatefulKey, needed: usize) -> Result<(), Error> {
    let (left, path) = (engine.signatures_left(key)?, shown(key.files()[0]));
    let cause = match left {
        _ if left >= needed as u64 => return Ok(()),
        0 => return Err(key.exhausted()),
        _ => format!(
            "{path}: the key has {} left, and this takes {}",
            counted(left as usize, "signature"),
            grouped(needed)
        ),
    };
    Err(error_of_kind(crate::ErrorKind::KeySpent, format!("{cause}; nothing was signed")))
}

/// Fails if it is plain already that `message` cannot be read.
pub fn check_opens(message: &crate::Message) -> Result<(), Error> {
    message.check_opens()
}
