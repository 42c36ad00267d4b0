//! The launches of the stateful jobs. Each starts with a thread to every chain.
//!
//! Only the hash and the length of a node are compiled in, so that one kernel serves every height and digit.

use std::sync::Arc;

use super::knobs::*;
use super::layout::{self, layer_words, node_words, row_words};
use crate::cost::HashCalls;
use crate::gpu::{
    Buffer, BufferId, CONSTANT_MEMORY, Fold, Folding, INT64, KECCAK_UNROLL, Kernel, Knob, LaneUse, Launch,
    LaunchId, MIXED_ADDS, Plan, Role, Settings, resident_blocks,
};
use crate::stateful::suite::xmss;
use crate::stateful::{Function, Set, Subtrees};

/// How much of its chain a thread walks.
#[derive(Clone, Copy)]
enum Walk {
    /// A chain is walked from its secret to its end, for each leaf of a subtree.
    Whole,
    /// A chain is walked from its secret to a digit.
    ToDigit,
    /// A chain is walked from a signature's value to its end.
    FromDigit,
}

pub fn build(job: &Subtrees, count: usize, settings: &Settings) -> Plan {
    let (set, leaves) = (job.set, count << Subtrees::HEIGHT);
    let results = if job.gives_leaves { leaves } else { count };
    let mut builder = PlanBuilder::new(set, count, row_words(set), results, settings);
    builder.plan.buffers[Plan::ITEMS.0].secret = true;
    let ends = builder.plan.scratch(leaves * set.chains() * node_words(set));
    builder.walk(Walk::Whole, leaves, 0, [Plan::RESULTS, ends]);

    let height = Subtrees::HEIGHT as usize;
    let fold = Fold { height, stretch: 1, trees: settings[&LEAF_THREADS] >> height, fusion: 1, unroll: 1 };
    let mut kernel = fold.kernel("stateful/build_subtrees", node_words(set), settings);
    kernel.constants.extend(builder.constants([&LEAF_PTX, &LEAF_INLINE]));
    let arguments = [count, set.chains(), set.height as usize, job.gives_leaves.into()];
    let calls = (set.leaf_calls() + set.node_calls()) * leaves as f64;
    let launch = builder.launch(kernel, leaves, calls, [ends, Plan::RESULTS], &arguments);
    let folding = Folding::new(fold, count, set.leaf_calls().total() / set.node_calls().total());
    builder.plan.launches[launch.0].lane_use = LaneUse::Folding(folding);
    builder.plan
}

pub fn sign(set: &'static Set, count: usize, settings: &Settings) -> Plan {
    let mut builder = PlanBuilder::new(set, count, row_words(set), count * set.chains(), settings);
    builder.plan.buffers[Plan::ITEMS.0].secret = true;
    // The kernel is given roots, whether or not it reads them.
    let unread = builder.plan.scratch(node_words(set));
    builder.walk(Walk::ToDigit, count, 0, [unread, Plan::RESULTS]);
    builder.plan
}

/// The plan that verifies signatures. Each layer's root is the next one's digest.
pub fn verify(set: &'static Set, count: usize, settings: &Settings) -> Plan {
    let mut builder = PlanBuilder::new(set, count, set.layers as usize * layer_words(set), count, settings);
    let ends = builder.plan.scratch(count * set.chains() * node_words(set));
    for layer_at in (0..builder.item_words).step_by(layer_words(set)) {
        builder.walk(Walk::FromDigit, count, layer_at, [Plan::RESULTS, ends]);
        let (threads, constants) = (settings[&LEAF_THREADS], builder.constants([&LEAF_PTX, &LEAF_INLINE]));
        let kernel = Kernel::new("stateful/climb_signatures", threads, constants);
        let arguments = [count, set.chains(), set.height as usize, builder.item_words, layer_at];
        let calls = (set.leaf_calls() + set.node_calls() * set.height.into()) * count as f64;
        builder.launch(kernel, count, calls, [ends, Plan::RESULTS], &arguments);
    }
    builder.plan
}

/// A plan whose launches run one after another.
struct PlanBuilder<'a> {
    plan: Plan,
    set: &'static Set,
    item_words: usize,
    settings: &'a Settings,
}

impl<'a> PlanBuilder<'a> {
    fn new(
        set: &'static Set,
        count: usize,
        item_words: usize,
        result_nodes: usize,
        settings: &'a Settings,
    ) -> Self {
        let items = Buffer { role: Role::Input, words: count * item_words, secret: false };
        let results = Buffer { role: Role::Output, words: result_nodes * node_words(set), secret: false };
        Self { plan: Plan::new(items, results).scheduled_by(settings), set, item_words, settings }
    }

    /// The chains of so many one-time `keys`. `buffers` are the roots of the layer below, and where the chains end.
    fn walk(&mut self, walk: Walk, keys: usize, layer_at: usize, buffers: [BufferId; 2]) {
        let (set, threads) = (self.set, self.settings[&CHAIN_THREADS]);
        let mut constants = self.constants([&CHAIN_PTX, &CHAIN_INLINE]);
        constants.extend([
            ("RESIDENT_BLOCKS", resident_blocks(self.settings[&CHAIN_REGISTERS], threads)),
            ("SUBTREE_HEIGHT", Subtrees::HEIGHT),
            ("DIGITS_STRADDLE_WORDS", 0),
            ("WHOLE", Walk::Whole as u32),
            ("FROM_DIGIT", Walk::FromDigit as u32),
        ]);
        let kernel = Kernel::new("stateful/walk_chains", threads, constants);
        let count = keys * set.chains();
        let arguments =
            [count, set.chains(), set.digit_bits as usize, self.item_words, layer_at, walk as usize];
        let calls = (set.secret_calls() + set.chain_calls()) * keys as f64;
        let launch = self.launch(kernel, count, calls, buffers, &arguments);
        // A warp takes as long as its longest chain, and digits are spread evenly.
        self.plan.launches[launch.0].lane_use =
            LaneUse::Steady(if matches!(walk, Walk::Whole) { 1000 } else { 500 });
    }

    fn launch(
        &mut self,
        kernel: Kernel,
        threads: usize,
        calls: HashCalls,
        [first, second]: [BufferId; 2],
        arguments: &[usize],
    ) -> LaunchId {
        self.plan.launch(Launch {
            blocks: threads.div_ceil(kernel.threads as usize) as u32,
            kernel: Arc::new(kernel),
            work: calls.work(1),
            lane_use: LaneUse::FULL,
            buffers: vec![Plan::ITEMS, first, second],
            arguments: arguments.iter().map(|&number| number as u32).collect(),
            after: Vec::from_iter(self.plan.launches.len().checked_sub(1).map(LaunchId)),
        })
    }

    /// What `stateful/suite` needs.
    fn constants(&self, [ptx, inline]: [&Knob; 2]) -> Vec<(&'static str, u32)> {
        let (set, function) = (self.set, self.set.function);
        let of_set = [
            ("LMS", set.is_lms().into()),
            ("SHAKE", matches!(function, Function::Shake128 | Function::Shake256).into()),
            ("SHA512", (function == Function::Sha512).into()),
            ("NODE_WORDS", node_words(set)),
            ("BLOCK_WORDS", function.block_bytes() / 4),
            ("MESSAGE_WORDS", function.blocks(set.parent_bytes()) * function.block_bytes() / 4),
            ("PREFIX_BYTES", xmss::prefix_bytes(set)),
            ("KEY_FILLS_BLOCK", set.key_fills_block().into()),
            ("ROW_WORDS", row_words(set)),
        ];
        let knobs = [
            ("PTX", ptx),
            ("INLINE", inline),
            ("CONSTANT_MEMORY", &CONSTANT_MEMORY),
            ("INT64", &INT64),
            ("MIXED_ADDS", &MIXED_ADDS),
            ("KECCAK_UNROLL", &KECCAK_UNROLL),
        ];
        let fixed =
            of_set.into_iter().chain(layout::constants(set)).map(|(name, value)| (name, value as u32));
        fixed.chain(knobs.map(|(name, knob)| (name, self.settings.get(knob).unwrap_or(0)))).collect()
    }
}
