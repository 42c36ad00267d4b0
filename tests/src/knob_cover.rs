//! A few configurations that between them have every value of every knob.

use std::collections::BTreeSet;

use hashgrove_core::catalogue::{SCHEMES, Scheme};
use hashgrove_core::gpu::{DeviceInfo, Knob, Plan, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::slh_dsa::gpu::knobs::KNOBS;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, Verify};
use rand::seq::IndexedRandom;

/// A scheme, and a value for every knob that it has.
pub struct Configuration {
    /// The scheme.
    pub scheme: &'static Scheme,
    /// Each `name=value`.
    pub settings: Vec<String>,
    /// The plans of key generation, signing and verification for one item.
    pub plans: [Plan; 3],
}

/// Configurations for `device`, on the nine fast sets in turn. They are
/// drawn at random from a fixed seed, favouring values that have not come up yet.
pub fn cover(device: &DeviceInfo) -> Vec<Configuration> {
    let can_fit = |setting: &String| {
        let roomy = ["fors.stretch=512", "fors.trees=1", "xmss.stretch=16", "xmss.trees=1", setting];
        configure(&SCHEMES[1], &roomy.map(String::from), device).is_some()
    };
    let offered = |knob: &&Knob| {
        knob.offered(&device.features)
            .iter()
            .map(|value| format!("{}={value}", knob.name))
            .filter(can_fit)
            .collect()
    };
    let choices: Vec<Vec<String>> = KNOBS.iter().map(offered).collect();
    let mut uncovered: BTreeSet<_> = choices.iter().flatten().cloned().collect();
    // These are many, change no kernel, and are all alike to a batch that is smaller.
    uncovered.retain(|setting| !setting.starts_with("chunk="));
    let mut rng = crate::seeded(205);
    let mut cover = Vec::new();

    for &scheme in
        SCHEMES.iter().filter(|scheme| scheme.params.h_prime < 8).collect::<Vec<_>>().iter().cycle()
    {
        if uncovered.is_empty() {
            break;
        }
        assert!(cover.len() < 100, "no configuration has {uncovered:?}");
        let mut draw = || {
            let weight = |setting: &String| if uncovered.contains(setting) { 50 } else { 1 };
            let drawn =
                choices.iter().map(|values| values.choose_weighted(&mut rng, weight).unwrap().clone());
            configure(scheme, &drawn.collect::<Vec<_>>(), device)
        };
        let configuration = std::iter::repeat_with(&mut draw).flatten().next().expect("it never ends");
        uncovered.retain(|setting| !configuration.settings.contains(setting));
        cover.push(configuration);
    }
    cover
}

/// `None` if a block would be too large for the device.
fn configure(scheme: &'static Scheme, drawn: &[String], device: &DeviceInfo) -> Option<Configuration> {
    let overrides = Settings::parse(KNOBS, drawn).expect("the values are the knobs' own");
    let mut used = BTreeSet::new();
    let mut plan = |defaults: Settings, plan: &dyn Fn(&Settings) -> Plan| {
        let settings = defaults.overridden_by(&overrides);
        used.extend(settings.iter().map(|(knob, value)| format!("{}={value}", knob.name)));
        plan(&settings)
    };
    let plans = [
        plan(Keygen(scheme).default_settings(1, device), &|settings| Keygen(scheme).plan(1, settings)),
        plan(Sign(scheme).default_settings(1, device), &|settings| Sign(scheme).plan(1, settings)),
        plan(Verify(scheme).default_settings(1, device), &|settings| Verify(scheme).plan(1, settings)),
    ];
    let fits = plans.iter().all(|plan| device.limits.oversized_block(plan).is_none());
    fits.then(|| Configuration { scheme, settings: used.into_iter().collect(), plans })
}
