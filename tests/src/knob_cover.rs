//! A few configurations that between them have every value of every knob.

use std::collections::BTreeSet;

use hashgrove_core::catalogue::{GGM_TREES, KNOBS, SCHEMES, Scheme, TREES};
use hashgrove_core::ggm::{self, Expand, GgmKind};
use hashgrove_core::gpu::{DeviceInfo, Knob, Plan, SHARED_KNOBS, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::merkle::{self, Climbs, Subtrees, TreeKind};
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, Verify};
use hashgrove_core::{slh_dsa, stateful};
use rand::seq::IndexedRandom;

/// A scheme, and a value for every knob that it has.
pub struct Configuration {
    /// The scheme's name.
    pub scheme: &'static str,
    /// Each `name=value`.
    pub settings: Vec<String>,
    /// The plan of each of its jobs, for one item.
    pub plans: Vec<Plan>,
}

/// For signatures on `device`, on the nine fast sets in turn.
pub fn cover(device: &DeviceInfo) -> Vec<Configuration> {
    let configure = |scheme: &'static Scheme, drawn: &[String]| {
        let draft = Draft::new(scheme.name, drawn, device);
        draft.with(&Keygen(scheme)).with(&Sign(scheme)).with(&Verify(scheme)).if_it_fits()
    };
    let roomy = ["fors.stretch=512", "fors.trees=1", "xmss.stretch=16", "xmss.trees=1"];
    let fast: Vec<_> = SCHEMES.iter().filter(|scheme| scheme.params.h_prime < 8).collect();
    draw(&fast, slh_dsa::gpu::knobs::KNOBS, &roomy, device, configure)
}

/// For Merkle trees on `device`, on each kind in turn.
pub fn tree_cover(device: &DeviceInfo) -> Vec<Configuration> {
    let configure = |kind: &'static TreeKind, drawn: &[String]| {
        Draft::new(kind.name, drawn, device)
            .with(&Subtrees::usual(kind))
            .with(&Climbs::new(kind, 1))
            .if_it_fits()
    };
    draw(
        &Vec::from_iter(&TREES),
        merkle::gpu::knobs::KNOBS,
        &["tree.block_levels=0", "tree.top_levels=1"],
        device,
        configure,
    )
}

/// For GGM trees on `device`, on each kind in turn.
pub fn ggm_cover(device: &DeviceInfo) -> Vec<Configuration> {
    let configure = |kind: &'static GgmKind, drawn: &[String]| {
        Draft::new(kind.name, drawn, device).with(&Expand::usual(kind)).if_it_fits()
    };
    draw(&Vec::from_iter(&GGM_TREES), ggm::gpu::KNOBS, &[], device, configure)
}

/// For the stateful schemes on `device`, on short trees of each function in turn.
pub fn stateful_cover(device: &DeviceInfo) -> Vec<Configuration> {
    use stateful::jobs::{SignOnce, Subtrees, Verify};
    let configure = |set: &'static stateful::Set, drawn: &[String]| {
        let draft = Draft::new(&set.name, drawn, device);
        draft.with(&Subtrees::usual(set)).with(&SignOnce(set)).with(&Verify(set)).if_it_fits()
    };
    let names = [
        "lms-sha256-m24-h5-w2",
        "xmssmt-sha2-20-4-192",
        "xmssmt-sha2-20-4-512",
        "lms-shake-m32-h5-w4",
        "xmssmt-shake-20-4-256",
    ];
    let sets = names.map(|name| stateful::Scheme::named(name).expect("it is in the catalogue").set(0));
    draw(&sets, stateful::gpu::knobs::KNOBS, &[], device, configure)
}

/// Those of every family.
pub fn all(device: &DeviceInfo) -> impl Iterator<Item = Configuration> {
    [cover, tree_cover, ggm_cover, stateful_cover].into_iter().flat_map(|family| family(device))
}

/// Draws at random from a fixed seed, favouring values that have not come up yet. A value is left out if no scheme
/// has its knob, or if a block would be too large even with the `roomy` settings.
fn draw<S: Copy>(
    schemes: &[S],
    own_knobs: &[&'static Knob],
    roomy: &[&str],
    device: &DeviceInfo,
    configure: impl Fn(S, &[String]) -> Option<Configuration>,
) -> Vec<Configuration> {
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

/// A configuration that is gaining its jobs.
struct Draft<'a> {
    scheme: &'static str,
    device: &'a DeviceInfo,
    overrides: Settings,
    used: BTreeSet<String>,
    plans: Vec<Plan>,
}

impl<'a> Draft<'a> {
    fn new(scheme: &'static str, drawn: &[String], device: &'a DeviceInfo) -> Self {
        let overrides = Settings::parse(&KNOBS, drawn).expect("the values are the knobs' own");
        Self { scheme, device, overrides, used: BTreeSet::new(), plans: Vec::new() }
    }

    fn with(mut self, job: &impl Job) -> Self {
        let settings = job.default_settings(1, self.device).overridden_by(&self.overrides);
        self.used.extend(settings.iter().map(|(knob, value)| format!("{}={value}", knob.name)));
        self.plans.push(job.plan(1, &settings));
        self
    }

    /// `None` if a block would be too large for the device.
    fn if_it_fits(self) -> Option<Configuration> {
        let Self { scheme, device, used, plans, .. } = self;
        let fits = plans.iter().all(|plan| device.limits.oversized_block(plan).is_none());
        fits.then(|| Configuration { scheme, settings: used.into_iter().collect(), plans })
    }
}
