//! A few configurations that between them have every value of every knob.

use std::collections::BTreeSet;

use hashgrove_core::blake3::Blake3;
use hashgrove_core::catalogue::{self, Entry, GGM_TREES, KNOBS, SCHEMES, TREES};
use hashgrove_core::family::JobVisitor;
use hashgrove_core::ggm::gpu::copy_kernel;
use hashgrove_core::gpu::{
    DeviceInfo, Kernel, Knob, Plan, SHARED_KNOBS, Settings, memory_kernel, rate_kernels, second_pass_kernels,
};
use hashgrove_core::job::Job;
use hashgrove_core::merkle::gpu::gather_paths;
use rand::seq::IndexedRandom;

/// A scheme, and a value for every knob that it has.
pub struct Configuration {
    /// The scheme's name.
    pub scheme: String,
    /// Each `name=value`.
    pub settings: Vec<String>,
    /// The plan of each of its jobs, for one item.
    pub plans: Vec<Plan>,
}

/// For signatures on `device`, on the nine fast sets in turn.
pub fn cover(device: &DeviceInfo) -> Vec<Configuration> {
    let fast = SCHEMES.iter().filter(|scheme| scheme.params.h_prime < 8).map(Entry::Signature);
    let roomy = ["fors.stretch=512", "fors.trees=1", "xmss.stretch=16", "xmss.trees=1"];
    draw(&Vec::from_iter(fast), &roomy, device)
}

/// For Merkle trees on `device`, on each kind in turn.
pub fn tree_cover(device: &DeviceInfo) -> Vec<Configuration> {
    draw(
        &Vec::from_iter(TREES.iter().map(Entry::Tree)),
        &["tree.block_levels=0", "tree.top_levels=1"],
        device,
    )
}

/// For GGM trees on `device`, on each kind in turn.
pub fn ggm_cover(device: &DeviceInfo) -> Vec<Configuration> {
    draw(&Vec::from_iter(GGM_TREES.iter().map(Entry::Ggm)), &[], device)
}

/// For BLAKE3 on `device`.
pub fn blake3_cover(device: &DeviceInfo) -> Vec<Configuration> {
    draw(&[Entry::Blake3(Blake3)], &[], device)
}

/// For the stateful schemes on `device`, on short trees of each function in turn.
pub fn stateful_cover(device: &DeviceInfo) -> Vec<Configuration> {
    let names = [
        "lms-sha256-m24-h5-w2",
        "xmssmt-sha2-20-4-192",
        "xmssmt-sha2-20-4-512",
        "lms-shake-m32-h5-w4",
        "xmssmt-shake-20-4-256",
    ];
    draw(&names.map(|name| catalogue::find(name).expect("it is in the catalogue")), &[], device)
}

/// Those of every family.
pub fn all(device: &DeviceInfo) -> impl Iterator<Item = Configuration> {
    [cover, tree_cover, blake3_cover, ggm_cover, stateful_cover].into_iter().flat_map(|family| family(device))
}

/// Draws at random from a fixed seed, favouring values that have not come up yet. A value is left out if no scheme
/// has its knob, or if a block would be too large even with the `roomy` settings.
fn draw(schemes: &[Entry], roomy: &[&str], device: &DeviceInfo) -> Vec<Configuration> {
    let own_knobs = schemes[0].family().knobs;
    let configure = |scheme, drawn: &[String]| configure(scheme, drawn, device);
    let is_usable = |setting: &String| {
        let settings = Vec::from_iter(roomy.iter().map(|&own| own.into()).chain([setting.clone()]));
        schemes
            .iter()
            .filter_map(|&scheme| configure(scheme, &settings))
            .any(|own| own.settings.contains(setting))
    };
    let offered = |knob: &&Knob| {
        knob.offered(&device.features)
            .iter()
            .map(|value| format!("{}={value}", knob.name))
            .filter(is_usable)
            .collect()
    };
    let mut choices: Vec<Vec<String>> = SHARED_KNOBS.iter().chain(own_knobs).map(offered).collect();
    choices.retain(|values| !values.is_empty());
    let mut uncovered: BTreeSet<_> = choices.iter().flatten().cloned().collect();
    // These are many, change no kernel, and are all alike to a batch that is smaller.
    uncovered.retain(|setting| !setting.starts_with("chunk="));
    let mut rng = crate::seeded(205);
    let mut cover = Vec::new();

    for &scheme in schemes.iter().cycle() {
        if uncovered.is_empty() && cover.len() >= schemes.len() {
            break;
        }
        assert!(cover.len() < 100, "no configuration has {uncovered:?}");
        let mut draw = || {
            let weight = |setting: &String| if uncovered.contains(setting) { 50 } else { 1 };
            let drawn =
                choices.iter().map(|values| values.choose_weighted(&mut rng, weight).unwrap().clone());
            configure(scheme, &drawn.collect::<Vec<_>>())
        };
        let configuration = std::iter::repeat_with(&mut draw).flatten().next().expect("it never ends");
        uncovered.retain(|setting| !configuration.settings.contains(setting));
        cover.push(configuration);
    }
    cover
}

/// `scheme` under the `drawn` settings, unless a block would be too large for `device`.
fn configure(scheme: Entry, drawn: &[String], device: &DeviceInfo) -> Option<Configuration> {
    let overrides = &Settings::parse(&KNOBS, drawn).expect("the values are the knobs' own");
    let (settings, plans): (Vec<_>, Vec<_>) =
        scheme.visit_every_job(Planner { device, count: 1, overrides }).into_iter().unzip();
    let used = settings.iter().flat_map(Settings::iter).map(|(knob, value)| format!("{}={value}", knob.name));
    let settings = Vec::from_iter(BTreeSet::from_iter(used));
    let fits = plans.iter().all(|plan| device.limits.oversized_block(plan).is_none());
    fits.then(|| Configuration { scheme: scheme.name(), settings, plans })
}

/// Gives a job's settings for a batch of `count` on `device`, and with those its plan for one item.
#[derive(Clone, Copy)]
struct Planner<'a> {
    device: &'a DeviceInfo,
    count: usize,
    overrides: &'a Settings,
}

impl JobVisitor for Planner<'_> {
    type Output = (Settings, Plan);

    fn visit<J: Job>(self, job: &J) -> Self::Output {
        let settings = job.default_settings(self.count, self.device).overridden_by(self.overrides);
        let plan = job.plan(1, &settings);
        (settings, plan)
    }
}

/// The plan of each of the jobs of `scheme`, with the default settings of a batch of `count`.
pub fn default_plans(scheme: Entry, count: usize, device: &DeviceInfo) -> Vec<Plan> {
    let planner = Planner { device, count, overrides: &Settings::default() };
    scheme.visit_every_job(planner).into_iter().map(|(_, plan)| plan).collect()
}

/// The kernels that no job's plan has: those that measure a device, those of a second pass, the one that injects faults, and those that read what is resident on it.
pub fn other_kernels(device: &DeviceInfo) -> Vec<Kernel> {
    let rates = catalogue::primitives()
        .into_iter()
        .flat_map(|primitive| rate_kernels(primitive, &device.features, 128));
    rates
        .chain([memory_kernel(), gather_paths(TREES[0].suite), copy_kernel(GGM_TREES[0].suite)])
        .chain(second_pass_kernels())
        .chain([crate::faults::flip_kernel()])
        .collect()
}
