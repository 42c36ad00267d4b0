//! Goldilocks inputs, and the plans of the kernels that only tests run.

use std::sync::Arc;

use hashgrove_core::gpu::{Buffer, DeviceInfo, Kernel, Launch, Plan, Role, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::merkle::{Climbs, TreeKind};
use hashgrove_core::primitive::goldilocks::P;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

/// Where carries, borrows and limbs are at their extremes. Some are not below p.
pub const EDGES: [u64; 14] = [
    0,
    1,
    (1 << 22) - 1,
    (1 << 32) - 1,
    1 << 32,
    (1 << 32) + 1,
    (1 << 44) - 1,
    1 << 48,
    1 << 63,
    P - 2,
    P - 1,
    P,
    u64::MAX - 1,
    u64::MAX,
];
/// The results that `goldilocks_check` gives for each pair.
pub const OPERATIONS: usize = 10;

/// Any 64-bit number, and one time in four an edge.
pub fn any_number(rng: &mut ChaCha8Rng) -> u64 {
    if rng.random_ratio(1, 4) { *EDGES.choose(rng).expect("there are edges") } else { rng.random() }
}

/// `count` elements below p, as the bytes of a leaf.
pub fn random_elements(rng: &mut ChaCha8Rng, count: usize) -> Vec<u8> {
    (0..count).flat_map(|_| (any_number(rng) % P).to_le_bytes()).collect()
}

/// The two checks of the field that `kind` hashes in, each for `count` rows.
pub struct Checks {
    /// `checks/goldilocks_check`.
    pub arithmetic: Plan,
    /// `checks/permutation_check`.
    pub permutation: Plan,
}

impl Checks {
    /// With the constants that the tree's own kernels would have under `knobs`.
    pub fn new(kind: &'static TreeKind, count: usize, device: &DeviceInfo, knobs: &Settings) -> Self {
        let job = Climbs::new(kind, 1);
        let climb = job.plan(1, &job.default_settings(1, device).overridden_by(knobs)).launches.remove(0);
        let plan = |name, inputs: usize, outputs: usize| {
            let rows = |role, elements| Buffer { role, words: 2 * elements * count, secret: false };
            let mut plan = Plan::new(rows(Role::Input, inputs), rows(Role::Output, outputs));
            plan.launch(Launch {
                kernel: Arc::new(Kernel { name, ..(*climb.kernel).clone() }),
                blocks: (count as u32).div_ceil(climb.kernel.threads),
                arguments: vec![count as u32],
                ..climb.clone()
            });
            plan
        };
        let width = kind.suite.permutation().expect("it is a field tree").width;
        Self {
            arithmetic: plan("checks/goldilocks_check", 2, OPERATIONS),
            permutation: plan("checks/permutation_check", width, width),
        }
    }
}
