//! A job's knobs as a space to search, and back.

use hashgrove::Error;
use hashgrove_core::catalogue::KNOBS;
use hashgrove_core::gpu::{CHUNK, Device, Group, Knob, Settings, Tuning};
use hashgrove_core::job::{Job, Target};
use hashgrove_io::{device_error, input_error};
use hashgrove_tuner::{Axis, Config, Role, Space, Stage};

use super::{Request, Vary};

/// The ends of a batch of this many chunks no longer count.
const MAX_SAMPLE_CHUNKS: usize = 32;

/// The knobs of one job, at one size, on one device.
pub struct Knobs {
    pub size: usize,
    /// The items in a sample of the whole job: the batch, or as much of it as is worth the time.
    pub sample_size: usize,
    pub space: Space,
    /// For each stage, what the names of its kernels start with, unless it times the whole job with its copies.
    pub kernels: Vec<Option<&'static str>>,
    pub tuning: Tuning,
    present: Settings,
}

impl Knobs {
    /// The knobs in `given` are fixed, and have their values in `present` already.
    pub fn new(
        job: &impl Job,
        size: usize,
        device: &dyn Device,
        present: Settings,
        given: &Settings,
        request: &Request,
    ) -> Result<Self, Error> {
        let defaults = job.default_settings(size, device.info());
        let tuning = job.tuning(&defaults, device.info());
        let usual = Target::new(job, size, device, &defaults).map_err(device_error)?;
        Target::new(job, size, device, &present).map_err(device_error)?;

        let mut axes: Vec<_> = tuning
            .groups
            .iter()
            .enumerate()
            .flat_map(|(stage, group)| axes_of(group, stage, &defaults, &present, device))
            .collect();
        let names: Vec<_> = axes.iter().map(|axis| axis.name.clone()).collect();
        if let Vary::Named(named) = &request.vary
            && let Some(unknown) = named.iter().find(|name| !names.contains(name))
        {
            return Err(input_error(format!(
                "knob {unknown:?} cannot vary here; those that can are {}",
                names.join(", ")
            )));
        }
        let given = given.by_name();
        axes.retain(|axis| {
            let is_chosen = match &request.vary {
                Vary::All => true,
                Vary::Shapes => axis.role != Role::Code && tuning.groups[axis.stage].kernels.is_some(),
                Vary::Named(named) => named.contains(&axis.name),
            };
            is_chosen && !given.contains_key(&axis.name)
        });

        let varying = |settings: &Settings| {
            settings
                .by_name()
                .into_iter()
                .filter(|(name, _)| axes.iter().any(|axis| axis.name == *name))
                .collect::<Config>()
        };
        let (mut stages, mut kernels, mut staged) = (Vec::new(), Vec::new(), Vec::new());
        for (index, group) in tuning.groups.iter().enumerate() {
            let own = axes.iter().filter(|axis| axis.stage == index);
            if index == Space::WHOLE || own.clone().next().is_some() {
                staged.extend(own.map(|axis| Axis { stage: stages.len(), ..axis.clone() }));
                stages.push(Stage {
                    name: group.name.into(),
                    seeds: group.seeds.iter().map(varying).collect(),
                });
                kernels.push(group.kernels);
            }
        }
        let start = varying(if request.from_present { &present } else { &tuning.naive });
        let (default, naive) = (varying(&defaults), Some(varying(&tuning.naive)));
        let space = Space { axes: staged, stages, start, present: varying(&present), default, naive };
        let sample_size = size.min(MAX_SAMPLE_CHUNKS * usual.chunk);
        Ok(Self { size, sample_size, space, kernels, tuning, present })
    }

    /// The knobs that do not vary.
    pub fn fixed(&self) -> Config {
        self.present
            .by_name()
            .into_iter()
            .filter(|(name, _)| !self.space.present.contains_key(name))
            .collect()
    }

    /// Every knob's value, where those of `config` are as it says.
    pub fn settings(&self, config: &Config) -> Result<Settings, String> {
        let varied = Settings::from_names(&KNOBS, config).map_err(|error| error.to_string())?;
        Ok(self.present.clone().overridden_by(&varied))
    }
}

/// The group's knobs that the job has, and in which the device has a choice.
fn axes_of(
    group: &Group,
    stage: usize,
    defaults: &Settings,
    present: &Settings,
    device: &dyn Device,
) -> Vec<Axis> {
    let axis = |knob: &'static Knob, most: u32, role| {
        let (usual, now) = defaults.get(knob).zip(present.get(knob))?;
        // A chunk that is far from the usual one only takes long to time.
        let range = if knob.name == CHUNK.name { usual / 4..=usual * 4 } else { 0..=most };
        let mut values: Vec<_> = knob
            .offered(&device.info().features)
            .iter()
            .copied()
            .filter(|value| range.contains(value) || [usual, now].contains(value))
            .collect();
        values.sort_by_key(|&value| role == Role::Grid && value == 0);
        (values.len() > 1).then(|| Axis { name: knob.name.into(), values, role, stage })
    };
    let shapes = group.shape.iter().map(|&(knob, most)| axis(knob, most, Role::Shape));
    let grid = group.grid.map(|knob| axis(knob, u32::MAX, Role::Grid));
    shapes
        .chain(grid)
        .chain(group.code.iter().map(|knob| axis(knob, u32::MAX, Role::Code)))
        .flatten()
        .collect()
}
