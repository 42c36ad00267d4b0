//! Tuned settings on disk, and using them without being asked.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use hashgrove_core::catalogue::KNOBS;
use hashgrove_core::gpu::{Device, DeviceInfo, Settings};
use hashgrove_core::job::{Job, Target};
use hashgrove_io::files::{self, FileSet, Ours, Output};
use hashgrove_io::{Error, input_error, read_error, write_error};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::event::Event;

const FORMAT: &str = "hashgrove profile";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 10;

/// The file that holds the winner of one tuning run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    format: String,
    version: u32,
    /// The winner.
    #[serde(flatten)]
    pub tuned: Tuned,
}

/// The best settings that were found for one job on one device.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuned {
    /// The scheme.
    pub scheme: String,
    /// The operation.
    pub op: String,
    /// The batch that it was tuned for.
    pub size: usize,
    /// The API.
    pub backend: String,
    /// The device's name.
    pub device: String,
    /// What it has in common with devices that run kernels alike.
    pub architecture: String,
    /// The driver's version.
    pub driver: String,
    /// The kernel compiler's version.
    pub compiler: String,
    /// A hash of the kernels' source.
    pub source: String,
    /// What was optimised: `speed` or `energy`.
    pub objective: String,
    /// Every knob's value.
    pub knobs: BTreeMap<String, u32>,
    /// The rate with those.
    pub per_second: f64,
    /// The rate untuned.
    pub default_per_second: Option<f64>,
}

/// A file, and its profile or why it has none.
type Stored = (PathBuf, Result<Profile, String>);

impl Profile {
    /// The profile of these settings, in today's format.
    pub fn new(tuned: Tuned) -> Self {
        Self { format: FORMAT.into(), version: VERSION, tuned }
    }

    /// Writes it into `folder`, in place of any for the same job, size and device, which [`undo`](Self::undo) brings back.
    pub fn save(&self, folder: &Path) -> Result<PathBuf, Error> {
        let Tuned { scheme, op, size, backend, device, .. } = &self.tuned;
        let device = hex::encode(&Sha256::digest(device)[..4]);
        let path = folder.join(format!("{scheme}.{op}.{size}.{backend}-{device}.json"));
        Self::prepare_folder(folder)?;
        let text = serde_json::to_string_pretty(self).expect("a profile has only text for keys") + "\n";
        let output = Output::derived(&*path, Ours::Any, &FileSet::default())?;
        let replaced = replaced_by(&path);
        match files::read_regular(&path, MAX_BYTES) {
            Ok(old) => Output::derived(&*replaced, Ours::Any, &FileSet::default())?.write(&old)?,
            Err(_) => remove_if_there(&replaced)?,
        }
        output.write(text.as_bytes()).map(|()| path)
    }

    /// Takes back the saving of the profile at `path`, and says whether that has brought an earlier one back.
    pub fn undo(path: &Path) -> Result<bool, Error> {
        match fs::rename(replaced_by(path), path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => remove_if_there(path).map(|()| false),
            renamed => renamed.map(|()| true).map_err(|cause| write_error(path, cause)),
        }
    }

    /// Deletes the profile at `path`, and any that it replaced.
    pub fn delete(path: &Path) -> Result<(), Error> {
        remove_if_there(&replaced_by(path)).and_then(|()| remove_if_there(path))
    }

    /// Makes `folder`, and fails unless profiles can be saved there.
    pub fn prepare_folder(folder: &Path) -> Result<(), Error> {
        files::create_folder_below(folder, Path::new(""))
    }

    /// Each profile in `folder` whose scheme's name starts with `prefix`, or why it cannot be read; newest first.
    pub fn read_all(folder: &Path, prefix: &str) -> Result<Vec<Stored>, Error> {
        let entries = match fs::read_dir(folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| read_error(folder, cause))?,
        };
        let is_wanted = |name: &str| name.starts_with(prefix) && name.ends_with(".json");
        let wanted = entries.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_wanted));
        let mut paths: Vec<_> = wanted.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        paths.sort_by_cached_key(|path| {
            std::cmp::Reverse((path.metadata().and_then(|about| about.modified()).ok(), path.clone()))
        });
        Ok(paths.into_iter().map(|path| (path.clone(), Self::read(&path))).collect())
    }

    fn read(path: &Path) -> Result<Self, String> {
        let bytes = files::read_regular(path, MAX_BYTES).map_err(|error| error.to_string())?;
        if bytes.len() > MAX_BYTES {
            return Err("it is over 64 KiB, too large for a profile".into());
        }
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
    }

    /// The profiles that are built into the program.
    pub fn shipped() -> impl Iterator<Item = Self> {
        hashgrove_assets::PROFILES.iter().map(|text| Self::parse(text).expect("a test reads each of them"))
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Label {
            format: String,
            version: u64,
        }
        let corrupt = |cause| format!("it is corrupt: {cause}");
        match serde_json::from_str(text).map_err(corrupt)? {
            Label { format, .. } if format != FORMAT => Err("it is not a profile".into()),
            Label { version, .. } if version > VERSION.into() => {
                Err(format!("it is of version {version}, and this hashgrove reads version {VERSION}"))
            }
            _ => serde_json::from_str(text).map_err(corrupt),
        }
    }
}

/// Where the profile is kept that the one at `path` replaced.
fn replaced_by(path: &Path) -> PathBuf {
    path.with_added_extension("replaced")
}

fn remove_if_there(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => {
            Err(input_error(format!("cannot delete {}: {cause}", path.display())))
        }
        _ => Ok(()),
    }
}

impl Tuned {
    fn is_of(&self, job: &impl Job) -> bool {
        let (scheme, operation) = job.identity();
        self.scheme == scheme && self.op == operation.name()
    }

    /// The batch that the settings were tuned for, in the job's items.
    fn items(&self, job: &impl Job) -> usize {
        self.size / job.units_per_item()
    }

    fn is_for(&self, device: &DeviceInfo) -> bool {
        self.backend == device.backend && self.device == device.name
    }

    /// The tuned settings, if they are for this very job and toolchain, and can run.
    fn settings(&self, job: &impl Job, device: &dyn Device) -> Result<Settings, String> {
        let now = &device.info().toolchain;
        if !self.is_of(job) {
            return Err(format!("it holds {} {}, not what its name says", self.scheme, self.op));
        }
        for (what, then, now) in [
            ("driver", &self.driver, &now.driver),
            ("compiler", &self.compiler, &now.compiler),
            ("kernel source", &self.source, &now.source),
        ] {
            if then != now {
                return Err(format!("it is stale: the {what} was {then}, and is now {now}"));
            }
        }
        self.runnable_settings(job, device)
    }

    fn runnable_settings(&self, job: &impl Job, device: &dyn Device) -> Result<Settings, String> {
        let settings =
            Settings::from_names(&KNOBS, &self.knobs).map_err(|error| format!("it is corrupt: {error}"))?;
        Target::new(job, self.items(job), device, &settings)
            .map(|_| settings)
            .map_err(|error| error.to_string())
    }
}

/// A good profile's items and settings.
type Usable = (usize, Settings);

/// A shipped profile outlives its driver and compiler: it is a better guess than the defaults, and claims no more.
fn shipped(job: &impl Job, device: &dyn Device) -> Vec<Usable> {
    let info = device.info();
    let fitting = Profile::shipped().map(|profile| profile.tuned).filter(|profile| {
        profile.is_of(job) && profile.backend == info.backend && profile.architecture == info.architecture
    });
    fitting
        .filter_map(|profile| Some((profile.items(job), profile.runnable_settings(job, device).ok()?)))
        .collect()
}

/// The profiles in a folder and then the shipped ones, each read and judged once.
pub(crate) struct Profiles {
    folder: Option<PathBuf>,
    /// The usable profiles, by device and job.
    usable: Mutex<HashMap<(String, String), Vec<Usable>>>,
}

impl Profiles {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, usable: Mutex::default() }
    }

    /// The settings for a batch of `count`. A profile serves the batches that have the same defaults as its own.
    pub fn settings(
        &self,
        job: &impl Job,
        count: usize,
        device: &dyn Device,
        tell: &dyn Fn(Event),
    ) -> Settings {
        let (info, (scheme, operation)) = (device.info(), job.identity());
        let defaults = job.default_settings(count, info);
        if !job.is_tunable() {
            return defaults;
        }
        let prefix = format!("{}.{}.", scheme, operation.name());
        let mut usable = self.usable.lock().unwrap_or_else(PoisonError::into_inner);
        let own = usable.entry((info.to_string(), prefix)).or_insert_with_key(|(_, prefix)| {
            [self.load(prefix, job, device, tell), shipped(job, device)].concat()
        });
        let fitting = own.iter().find(|(size, _)| job.default_settings(*size, info) == defaults);
        fitting.into_iter().fold(defaults, |defaults, (_, tuned)| defaults.overridden_by(tuned))
    }

    fn load(&self, prefix: &str, job: &impl Job, device: &dyn Device, tell: &dyn Fn(Event)) -> Vec<Usable> {
        let warn = |summary: String| tell(Event::Warning { summary: &summary });
        let Some(folder) = &self.folder else { return Vec::new() };
        let profiles = Profile::read_all(folder, prefix)
            .inspect_err(|error| warn(format!("no profiles are used: {error}")));
        let profiles = profiles.unwrap_or_default();
        // Where each device has been tuned, another's profile is no news.
        let has_own = profiles
            .iter()
            .any(|(_, profile)| profile.as_ref().is_ok_and(|profile| profile.tuned.is_for(device.info())));

        let judge = |Profile { tuned: profile, .. }| match profile.is_for(device.info()) {
            true => profile.settings(job, device).map(|settings| Some((profile.items(job), settings))),
            false if has_own => Ok(None),
            false => Err(format!("it is for another device, {} through {}", profile.device, profile.backend)),
        };
        let usable = |(path, profile): Stored| {
            profile
                .and_then(judge)
                .inspect_err(|cause| warn(format!("ignoring the profile {}: {cause}", path.display())))
                .ok()?
        };
        profiles.into_iter().filter_map(usable).collect()
    }
}
