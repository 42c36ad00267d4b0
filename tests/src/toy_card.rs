//! A made-up card for testing the tuner's logic. Its rates come from a formula, and say nothing of any real one.

use hashgrove_tuner::occupancy::Multiprocessor;
use hashgrove_tuner::{
    Axis, Candidate, Config, Effort, Failure, Header, Inspection, Kernel, Reading, Role, Runner, Space,
    Stage, Strategy, Workload,
};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

const MULTIPROCESSOR: Multiprocessor = Multiprocessor {
    warps: 64,
    blocks: 32,
    registers: 65_536,
    partitions: 4,
    shared_bytes: 228 << 10,
    reserved_shared_bytes: 1024,
    shared_unit_bytes: 128,
};
const LEAVES: u32 = 256;
const TREES: u32 = 40_000;

type Hook = dyn FnMut(&Candidate) -> Result<(), Failure>;

/// The card. Its job is a fold over `stretch`, `trees`, `fusion` and `grid`; a chain over `cap` and `asm`; and `streams`.
pub struct ToyCard {
    /// The stretch that the fold likes best, as a power of two.
    pub best_stretch: f64,
    /// The most by which a sample is off.
    pub noise: f64,
    /// Called before each timing, which fails if this does.
    pub before_timing: Box<Hook>,
    rng: ChaCha8Rng,
    has_parts: bool,
}

/// A [`Config`] from pairs.
pub fn config(values: &[(&str, u32)]) -> Config {
    values.iter().map(|&(name, value)| (name.into(), value)).collect()
}

impl ToyCard {
    /// With the whole job in three stages, or else the fold alone in one.
    pub fn new(seed: u64, has_parts: bool) -> Self {
        Self {
            best_stretch: 5.0,
            noise: 0.002,
            before_timing: Box::new(|_| Ok(())),
            rng: crate::seeded(seed),
            has_parts,
        }
    }

    /// A run on it without a budget, from the naive point.
    pub fn header(&self, strategy: Strategy) -> Header {
        let fold = usize::from(self.has_parts);
        let axis = |name: &str, values: &[u32], role, stage| Axis {
            name: name.into(),
            values: values.into(),
            role,
            stage,
        };
        let mut axes = vec![
            axis("stretch", &[1, 2, 4, 8, 16, 32, 64, 128, 256], Role::Shape, fold),
            axis("trees", &[1, 2, 3, 4, 6, 8, 11, 16, 32, 64, 128, 256], Role::Shape, fold),
            axis("fusion", &[1, 2, 3, 4], Role::Shape, fold),
            axis("grid", &[128, 256, 512, 1024, 2048, 0], Role::Grid, fold),
        ];
        let mut names = vec!["whole"];
        if self.has_parts {
            names.extend(["fold", "chain"]);
            axes.extend([
                axis("streams", &[1, 2, 4], Role::Code, 0),
                axis("cap", &[0, 64, 96], Role::Code, 2),
                axis("asm", &[0, 1], Role::Code, 2),
            ]);
        }
        let plainest =
            |axis: &Axis| (axis.name.clone(), if axis.role == Role::Grid { 0 } else { axis.values[0] });
        let start: Config = axes.iter().map(plainest).collect();
        let default: Config =
            start.clone().into_iter().chain(config(&[("stretch", 8), ("trees", 4)])).collect();
        let stages = names.into_iter().map(|name| Stage { name: name.into(), seeds: Vec::new() }).collect();
        let workload = Workload {
            check: hashgrove_tuner::no_check(),
            scheme: "toy".into(),
            op: "fold".into(),
            size: TREES as usize,
            backend: "formula".into(),
            device: "a toy card".into(),
            architecture: String::new(),
            driver: String::new(),
            compiler: String::new(),
            source: String::new(),
            multiprocessors: 100,
            multiprocessor: Some(MULTIPROCESSOR),
            limits: None,
            has_power_meter: true,
            fixed: config(&[("fixed", 7)]),
            space: Space {
                axes,
                stages,
                naive: Some(start.clone()),
                start,
                present: default.clone(),
                default,
            },
            warnings: Vec::new(),
        };
        Header::new(workload, strategy)
    }

    /// The rate without noise.
    pub fn true_rate(&self, stage: usize, knobs: &Config) -> f64 {
        let kernel = fold_kernel(knobs);
        let resident = MULTIPROCESSOR
            .occupancy(kernel.threads, 64, kernel.shared_bytes)
            .blocks
            .min(kernel.blocks.div_ceil(100));
        let busy = (f64::from(resident * kernel.threads.div_ceil(32)) / 24.0).min(1.0).sqrt();
        let off = f64::from(knobs["stretch"]).log2() - self.best_stretch;
        let fold = 1e6 * kernel.planned_lane_use * busy
            / (1.0 + 0.02 * off * off)
            / (1.0 + 0.004 * f64::from(knobs["fusion"]));
        if !self.has_parts || stage == 1 {
            return fold;
        }
        let chain =
            2e5 * (1.0 + 0.15 * f64::from(knobs["asm"])) * if knobs["cap"] == 96 { 1.05 } else { 1.0 };
        if stage == 2 {
            chain
        } else {
            (1.0 - 0.2 / f64::from(knobs["streams"])) / (1.0 / fold + 1.0 / chain)
        }
    }
}

fn fold_kernel(knobs: &Config) -> Kernel {
    let [stretch, trees, fusion, grid] = ["stretch", "trees", "fusion", "grid"].map(|name| knobs[name]);
    let fold =
        hashgrove_core::gpu::Fold { height: LEAVES.ilog2() as usize, stretch, trees, fusion, unroll: 1 };
    let threads = fold.threads_per_tree() * trees;
    Kernel {
        name: "fold".into(),
        threads,
        blocks: TREES.div_ceil(trees * fusion).min(if grid == 0 { u32::MAX } else { grid }),
        shared_bytes: if stretch == LEAVES { 0 } else { 24 * fusion * threads },
        planned_lane_use: fold.lane_use(2.0),
        ..Kernel::default()
    }
}

impl Runner for ToyCard {
    fn inspect(&mut self, Candidate { knobs, .. }: &Candidate) -> Result<Inspection, Failure> {
        let kernel = fold_kernel(knobs);
        Ok(if kernel.threads > 1024 || kernel.shared_bytes > 48 << 10 {
            Inspection::Unfit("the block is too large".into())
        } else if kernel.blocks < knobs["grid"] {
            Inspection::SameAs(knobs.clone().into_iter().chain(config(&[("grid", 0)])).collect())
        } else {
            Inspection::Fits(vec![kernel])
        })
    }

    fn compile(&mut self, Candidate { knobs, .. }: &Candidate) -> Result<Vec<Kernel>, Failure> {
        let kernel = fold_kernel(knobs);
        let spill_bytes = Some(if knobs.get("cap") == Some(&64) { 400 } else { 0 });
        let occupancy = Some(MULTIPROCESSOR.occupancy(kernel.threads, 64, kernel.shared_bytes));
        Ok(vec![Kernel { registers: Some(64), spill_bytes, occupancy, ..kernel }])
    }

    /// The assembly gains 15%, and takes 30% more power.
    fn measure(&mut self, candidate: &Candidate, effort: Effort) -> Result<Reading, Failure> {
        (self.before_timing)(candidate)?;
        let rate = self.true_rate(candidate.stage, &candidate.knobs);
        let samples = if rate < effort.give_up_below { 1 } else { effort.samples };
        let rates =
            (0..samples).map(|_| rate * (1.0 + self.noise * self.rng.random_range(-1.0..1.0))).collect();
        let watts = if candidate.knobs.get("asm") == Some(&1) { 390.0 } else { 300.0 };
        let is_long = effort.seconds * effort.samples as f64 > 1.0;
        Ok(Reading { rates, watts: is_long.then_some(watts), meter_watts: Some(watts) })
    }
}
