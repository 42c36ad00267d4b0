//! The launches of each job, and their order.

use std::ops::{Range, RangeInclusive};

use super::Work;
use super::kernels::{Kernels, Tiled};
use super::knobs::{FORS_GRID, LAYERS_AT_ONCE, WOTS_SPREAD};
use crate::gpu::{Buffer, BufferId, Launch, LaunchId, Plan, Role, Settings};
use crate::slh_dsa::Params;

const ITEMS: BufferId = Plan::ITEMS;
const RESULTS: BufferId = Plan::RESULTS;

impl Work {
    pub(in crate::slh_dsa) fn plan(self, params: &Params, count: usize, settings: &Settings) -> Plan {
        let items = Buffer {
            role: Role::Input,
            words: count * self.item_words(params),
            secret: self != Self::Verify,
        };
        let results = Buffer { role: Role::Output, words: count * self.result_words(params), secret: false };
        let mut plan = Plan::new(items, results).scheduled_by(settings);
        let signs_layers = !matches!(self, Self::Keygen | Self::Fors | Self::ForsRoot);
        let messages = plan.scratch(if signs_layers { count * params.d } else { 1 } * params.n / 4);

        let mut planner = Planner {
            plan,
            kernels: Kernels::new(self, params, settings),
            params,
            settings,
            count,
            messages,
        };
        match self {
            Self::Keygen => planner.whole_trees(params.d - 1),
            Self::CacheTree(layer) => planner.whole_trees(layer),
            Self::Sign => planner.sign(params.d),
            Self::SignBelow(layer) => planner.sign(layer),
            Self::Fors => _ = planner.sign_fors(RESULTS),
            // It writes no signature, and so is given a buffer that is not in use.
            Self::ForsRoot => _ = planner.fold_fors(RESULTS, messages),
            Self::Verify => planner.verify(),
        }
        planner.plan
    }
}

struct Planner<'a> {
    plan: Plan,
    kernels: Kernels<'a>,
    params: &'a Params,
    settings: &'a Settings,
    count: usize,
    /// For each item and layer, the node that the layer signs: the FORS key, or the root of the layer below.
    messages: BufferId,
}

impl Planner<'_> {
    /// Each item's tree in `layer`. The layer above, if there is one, signs its root.
    fn whole_trees(&mut self, layer: usize) {
        let (leaves, built) = self.build_leaves(layer..layer + 1);
        let folded = self.fold_layers(&self.kernels.xmss_trees(false), layer..layer + 1, leaves, &[built]);
        self.sign_messages(layer + 1..=layer + 1, &[folded]);
    }

    /// Builds the trees of so many `layers`. The layer above, if there is one, signs the last root.
    fn sign(&mut self, layers: usize) {
        match self.settings[&LAYERS_AT_ONCE] {
            0 => self.sign_layer_by_layer(layers),
            _ => self.sign_layers_at_once(layers),
        }
    }

    /// Each layer's message is known before its leaves are built, so its WOTS+ signature comes with them.
    fn sign_layer_by_layer(&mut self, layers: usize) {
        let (wots_leaves, xmss_trees) = (self.kernels.wots_leaves(true), self.kernels.xmss_trees(true));
        let leaf_count = self.count << self.params.h_prime;
        let leaves = self.nodes(leaf_count);
        let mut last = self.sign_fors(self.messages);
        for layer in 0..layers {
            let buffers = [ITEMS, self.messages, leaves, RESULTS];
            let built = self.launch(&wots_leaves, leaf_count, &buffers, &[layer, 1], &[last]);
            last = self.fold_layers(&xmss_trees, layer..layer + 1, leaves, &[built]);
        }
        self.sign_messages(layers..=layers, &[last]);
    }

    /// No tree depends on a message, so all are built together, beside FORS, and the chains are walked again.
    fn sign_layers_at_once(&mut self, layers: usize) {
        let fors_key = self.sign_fors(self.messages);
        let (leaves, built) = self.build_leaves(0..layers);
        let roots = self.fold_layers(&self.kernels.xmss_trees(true), 0..layers, leaves, &[built]);
        self.sign_messages(0..=layers, &[fors_key, roots]);
    }

    /// Writes the WOTS+ signatures of those `layers` that exist.
    fn sign_messages(&mut self, layers: RangeInclusive<usize>, after: &[LaunchId]) {
        let layers = *layers.start()..self.params.d.min(layers.end() + 1);
        if !layers.is_empty() {
            let chains = self.count * layers.len() * self.params.chains();
            let buffers = [ITEMS, self.messages, RESULTS];
            self.launch(&self.kernels.wots_sign(), chains, &buffers, &[layers.start, layers.len()], after);
        }
    }

    fn verify(&mut self) {
        let trees = self.count * self.params.k;
        let roots = self.nodes(trees);
        let climbed = self.launch(&self.kernels.fors_climb(), trees, &[ITEMS, roots], &[], &[]);
        let mut last = self.compress_fors_roots(roots, self.messages, climbed);

        let (wots_finish, xmss_climb) = (self.kernels.wots_finish(), self.kernels.xmss_climb());
        let ends = self.nodes(self.count * self.params.chains());
        for layer in 0..self.params.d {
            let walked =
                self.launch(&wots_finish, self.count, &[ITEMS, self.messages, ends], &[layer], &[last]);
            last = self.launch(
                &xmss_climb,
                self.count,
                &[ITEMS, ends, self.messages, RESULTS],
                &[layer],
                &[walked],
            );
        }
    }

    /// Writes the FORS signatures, and puts each public key at the start of its item's row of `keys`.
    fn sign_fors(&mut self, keys: BufferId) -> LaunchId {
        let roots = self.nodes(self.count * self.params.k);
        let folded = self.fold_fors(roots, RESULTS);
        self.compress_fors_roots(roots, keys, folded)
    }

    fn fold_fors(&mut self, roots: BufferId, signatures: BufferId) -> LaunchId {
        let trees = self.count * self.params.k;
        let folded = self.launch(&self.kernels.fors_trees(), trees, &[ITEMS, roots, signatures], &[], &[]);
        if let limit @ 1.. = self.settings[&FORS_GRID] {
            let blocks = &mut self.plan.launches[folded.0].blocks;
            *blocks = limit.min(*blocks);
        }
        folded
    }

    fn compress_fors_roots(&mut self, roots: BufferId, keys: BufferId, after: LaunchId) -> LaunchId {
        let row_words = self.plan.words(keys) / self.count;
        self.launch(&self.kernels.fors_public(), self.count, &[ITEMS, roots, keys], &[row_words], &[after])
    }

    /// Builds the WOTS+ public keys of `layers`, without signing.
    fn build_leaves(&mut self, layers: Range<usize>) -> (BufferId, LaunchId) {
        let leaf_count = (self.count * layers.len()) << self.params.h_prime;
        let leaves = self.nodes(leaf_count);
        let layers = [layers.start, layers.len()];
        if self.settings[&WOTS_SPREAD] == 0 {
            let buffers = [ITEMS, self.messages, leaves, RESULTS];
            return (
                leaves,
                self.launch(&self.kernels.wots_leaves(false), leaf_count, &buffers, &layers, &[]),
            );
        }
        let chain_count = leaf_count * self.params.chains();
        let ends = self.nodes(chain_count);
        let walked = self.launch(&self.kernels.wots_chains(), chain_count, &[ITEMS, ends], &layers, &[]);
        (
            leaves,
            self.launch(&self.kernels.wots_public(), leaf_count, &[ITEMS, ends, leaves], &layers, &[walked]),
        )
    }

    fn fold_layers(
        &mut self,
        kernel: &Tiled,
        layers: Range<usize>,
        leaves: BufferId,
        after: &[LaunchId],
    ) -> LaunchId {
        let buffers = [ITEMS, leaves, self.messages, RESULTS];
        self.launch(kernel, self.count * layers.len(), &buffers, &[layers.start, layers.len()], after)
    }

    fn nodes(&mut self, count: usize) -> BufferId {
        self.plan.scratch(count * self.params.n / 4)
    }

    /// Launches enough blocks for `pieces` pieces of work. That number is the kernel's first argument.
    fn launch(
        &mut self,
        tiled: &Tiled,
        pieces: usize,
        buffers: &[BufferId],
        arguments: &[usize],
        after: &[LaunchId],
    ) -> LaunchId {
        self.plan.launch(Launch {
            kernel: tiled.kernel.clone(),
            blocks: Launch::narrow(pieces.div_ceil(tiled.per_block)),
            work: tiled.piece.work(pieces),
            lane_use: tiled.lane_use(pieces),
            buffers: buffers.to_vec(),
            arguments: [pieces].iter().chain(arguments).copied().map(Launch::narrow).collect(),
            after: after.to_vec(),
        })
    }
}
