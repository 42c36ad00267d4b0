//! Field elements as inputs, and the plans of the kernels that only tests run.

use std::sync::Arc;

use hashgrove::TreeScheme;
use hashgrove_core::gpu::{Buffer, DeviceInfo, Kernel, Launch, Plan, Role, Settings};
use hashgrove_core::job::Job;
use hashgrove_core::merkle::{Subtrees, TreeKind};
use hashgrove_core::primitive::goldilocks::P;
use hashgrove_core::primitive::{Field, Permutation};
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
/// The results that a check of arithmetic gives for each pair.
pub const OPERATIONS: usize = 10;

/// Any 64-bit number, and one time in four an edge.
pub fn any_number(rng: &mut ChaCha8Rng) -> u64 {
    if rng.random_ratio(1, 4) { *EDGES.choose(rng).expect("there are edges") } else { rng.random() }
}

/// An element of `field`, and one time in four one of its edge cases.
pub fn any_element(field: &Field, rng: &mut ChaCha8Rng) -> u64 {
    let edge = *field.edge_cases.choose(rng).expect("there are edges");
    if rng.random_ratio(1, 4) { edge } else { rng.random_range(0..field.modulus) }
}

/// `count` elements of `field`, as the bytes of a leaf.
pub fn random_elements(field: &Field, rng: &mut ChaCha8Rng, count: usize) -> Vec<u8> {
    (0..count).flat_map(|_| field.bytes_of(any_element(field, rng))).collect()
}

/// The permutation that hashes the leaves of `kind`, if one does.
pub fn leaf_permutation(kind: &TreeKind) -> Option<&'static Permutation> {
    kind.suite.sponge().map(|sponge| sponge.rows).or(kind.suite.permutation())
}

/// The two checks of the field that `kind` hashes in, each for `count` rows.
pub struct Checks {
    /// `checks/goldilocks_check` or `checks/monty31_check`.
    pub arithmetic: Plan,
    /// `checks/permutation_check`, of its [`leaf_permutation`].
    pub permutation: Plan,
}

impl Checks {
    /// With the constants that the tree's own kernels would have under `knobs`.
    pub fn new(kind: &'static TreeKind, count: usize, device: &DeviceInfo, knobs: &Settings) -> Self {
        let (job, permutation) = (Subtrees::usual(kind), leaf_permutation(kind).expect("it is a field tree"));
        let first = job.plan(1, &job.default_settings(1, device).overridden_by(knobs)).launches.remove(0);
        let plan = |name, inputs: usize, outputs: usize| {
            let words = |elements| elements * count * permutation.field.element_bytes / 4;
            let rows = |role, elements| Buffer { role, words: words(elements), secret: false };
            let mut plan = Plan::new(rows(Role::Input, inputs), rows(Role::Output, outputs));
            plan.launch(Launch {
                kernel: Arc::new(Kernel { name, shared_bytes: 0, ..(*first.kernel).clone() }),
                blocks: (count as u32).div_ceil(first.kernel.threads),
                buffers: vec![Plan::ITEMS, Plan::RESULTS],
                arguments: vec![count as u32],
                ..first.clone()
            });
            plan
        };
        let arithmetic = if permutation.field.has_montgomery_form {
            "checks/monty31_check"
        } else {
            "checks/goldilocks_check"
        };
        Self {
            arithmetic: plan(arithmetic, 2, OPERATIONS),
            permutation: plan("checks/permutation_check", permutation.width, permutation.width),
        }
    }

    /// The kernels of both checks, for a tree of each size of element.
    pub fn kernels(device: &DeviceInfo) -> Vec<Kernel> {
        let checks = ["poseidon-plonky2", "poseidon2-babybear-w24"].map(|name| {
            Self::new(
                name.parse::<TreeScheme>().expect("it is in the catalogue").into(),
                1,
                device,
                &Settings::default(),
            )
        });
        checks
            .iter()
            .flat_map(|own| [&own.arithmetic, &own.permutation])
            .flat_map(Plan::kernels)
            .cloned()
            .collect()
    }
}
