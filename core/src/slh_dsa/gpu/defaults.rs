//! Settings that are good without tuning. They were measured on an H200, and scale with a device's size.

use super::Work;
use super::knobs::*;
use crate::gpu::{CHUNK, DeviceInfo, GRAPH, Knob, STREAMS, Settings, TURNS};
use crate::slh_dsa::{HashFamily, Params};

const BLOCK: usize = 128;
/// The threads in a block whose warps keep in step, to share the fetching of their instructions.
const BLOCK_IN_STEP: usize = 256;
/// Threads on each multiprocessor below which a launch is bound by latency, so that spreading it thinner pays.
const BUSY: usize = 256;
/// Threads on each multiprocessor in a launch that fills the device several times over.
const SATURATED: usize = 2048;
/// Building all layers at once is slower by about one part in this many.
const AT_ONCE_COST: usize = 16;

impl Work {
    pub(in crate::slh_dsa) fn default_settings(
        self,
        params: &Params,
        count: usize,
        device: &DeviceInfo,
    ) -> Settings {
        // A key's layers have from one tree to very many, and should not each compile kernels of their own.
        let count = if matches!(self, Self::CacheTree(_)) { usize::MAX } else { count };
        let mut defaults = Defaults { params, count, device, settings: Settings::default() };
        defaults.set(&[(&STREAMS, 4), (&GRAPH, 1), (&TURNS, 0), (&CONSTANT_MEMORY, 1)]);
        if params.family == HashFamily::Shake {
            defaults.set(&[(&KECCAK_UNROLL, 2)]);
        }
        defaults.set_for_sha2(&MIXED_ADDS, device.features.separate_multiplier.into());
        if params.has_64_bit_hash() {
            // NVIDIA's compiler does better with the pairs.
            defaults.set(&[(&INT64, 0)]);
        }
        let chunk = match self {
            Self::Keygen | Self::CacheTree(_) => defaults.keygen(),
            Self::Sign | Self::SignBelow(_) => defaults.sign(),
            Self::Fors | Self::ForsRoot => defaults.fors(),
            Self::Verify => defaults.verify(),
        };
        defaults.set(&[(&CHUNK, chunk)]);
        defaults.settings
    }
}

/// Each method that is named after a job sets that job's knobs, and returns a chunk size.
struct Defaults<'a> {
    params: &'a Params,
    count: usize,
    device: &'a DeviceInfo,
    settings: Settings,
}

impl Defaults<'_> {
    fn keygen(&mut self) -> usize {
        let leaves = 1 << self.params.h_prime;
        self.xmss(!self.fills(leaves, BUSY / 2));
        self.set(&[(&TURNS, if self.fills(leaves, SATURATED) { 2 } else { 0 })]);
        self.items_for(leaves, SATURATED)
    }

    fn sign(&mut self) -> usize {
        let layer_leaves = 1 << self.params.h_prime;
        let all_leaves = self.params.d * layer_leaves;
        // Signing apart from building repeats half of one leaf's work in each tree, which a tall tree does not feel.
        let is_tall = self.params.h_prime >= 8;
        let at_once = is_tall || !self.fills(layer_leaves, BUSY) || self.ends_short(layer_leaves);
        self.fors();
        // A thread to a leaf runs for long, so it takes several waves of blocks to leave no multiprocessor idle.
        self.xmss(!self.fills(all_leaves, 4 * BUSY));
        self.set(&[(&LAYERS_AT_ONCE, at_once.into())]);
        // Where FORS is a large share, a batch that fills the device runs one kernel at a time, for the
        // instruction cache's sake. Otherwise it pays more to have two chunks fill each other's tails.
        if self.params.a > 6 && self.fills(all_leaves, SATURATED) {
            self.set(&[(&STREAMS, 2), (&TURNS, 1), (&GRAPH, (!at_once).into())]);
        } else if !at_once {
            self.set(&[(&TURNS, 2)]);
        } else if !is_tall && self.device.features.concurrency && self.fills(all_leaves, 4 * BUSY) {
            // One chunk comes back while the next is computed.
            self.set(&[(&TURNS, 2)]);
            return self.items_for(all_leaves, 4 * BUSY);
        }
        if is_tall { self.items_for(all_leaves, 4 * SATURATED) } else { self.items_for(layer_leaves, BUSY) }
    }

    fn fors(&mut self) -> usize {
        let leaves: usize = 1 << self.params.a;
        let busy = self.fills(self.params.k * leaves / 64, BUSY / 2);
        let stretch = if busy { 64 } else { 1 }.max(leaves / (2 * BLOCK));
        let threads_per_tree = leaves / stretch;
        let block = if busy && self.params.uses_sha512() { self.block_in_step() } else { BLOCK };
        self.set(&[(&FORS_STRETCH, stretch), (&FORS_TREES, block / threads_per_tree), (&FORS_FUSION, 1)]);
        self.set(&[(&FORS_UNROLL, 1), (&FORS_GRID, 0), (&FORS_PTX, 1), (&FORS_REGISTERS, 0)]);
        self.set(&[(&PADDING, 1), (&SHUFFLES, 0)]);
        self.set_for_sha2(&FORS_INLINE, 0);
        self.items_for(self.params.k * threads_per_tree, SATURATED)
    }

    fn verify(&mut self) -> usize {
        const SLOTS: usize = 16;
        // A block takes longer over more slots, which pays only once every multiprocessor has such a block.
        let slots = if self.fills(1, SLOTS) { SLOTS } else { 1 };
        self.set(&[(&VERIFY_SLOTS, slots), (&VERIFY_SORT, self.fills(self.params.chains(), BUSY).into())]);
        self.set(&[(&VERIFY_THREADS, BLOCK), (&VERIFY_PTX, 1)]);
        // A thread climbs a whole tree. Where no other chunk can run beside so few, it takes more.
        self.items_for(1, if self.device.features.concurrency { 32 } else { 64 })
    }

    fn xmss(&mut self, spread: bool) {
        let stretch = if spread || self.params.h_prime <= 4 { 2 } else { 8 };
        let threads_per_tree = (1 << self.params.h_prime) / stretch;
        let block = if self.is_sha2() && !spread { self.block_in_step() } else { BLOCK };
        self.set(&[(&WOTS_SPREAD, spread.into()), (&WOTS_THREADS, block), (&WOTS_PTX, 1)]);
        self.set(&[(&WOTS_REGISTERS, 0), (&XMSS_STRETCH, stretch), (&XMSS_TREES, BLOCK / threads_per_tree)]);
        self.set(&[(&PADDING, 1), (&SHUFFLES, 0)]);
        self.set_for_sha2(&WOTS_INLINE, (!spread).into());
        self.set_for_sha2(&WOTS_REGISTERS, if spread { 96 } else { 128 });
    }

    /// Whether the batch gives each multiprocessor `wanted` threads.
    fn fills(&self, threads_per_item: usize, wanted: usize) -> bool {
        self.count >= CHUNK.at_most(self.items_for(threads_per_item, wanted)) as usize
    }

    /// Whether the last chunk would leave the device idle for longer than building all layers at once costs. Layer by
    /// layer, a short chunk takes as long as a full one, and on some devices nothing runs beside it.
    fn ends_short(&self, layer_leaves: usize) -> bool {
        let chunk = self.items_for(layer_leaves, BUSY).max(1);
        let missing = (chunk - self.count % chunk) % chunk;
        !self.device.features.concurrency && missing > self.count / AT_ONCE_COST
    }

    fn items_for(&self, threads_per_item: usize, wanted: usize) -> usize {
        self.device.multiprocessors * wanted / threads_per_item
    }

    fn block_in_step(&self) -> usize {
        BLOCK_IN_STEP.min(self.device.limits.threads as usize)
    }

    fn is_sha2(&self) -> bool {
        self.params.family != HashFamily::Shake
    }

    fn set_for_sha2(&mut self, knob: &'static Knob, value: usize) {
        if self.is_sha2() {
            self.set(&[(knob, value)]);
        }
    }

    /// Each to the nearest value below that the device offers.
    fn set(&mut self, settings: &[(&'static Knob, usize)]) {
        for &(knob, value) in settings {
            self.settings.set(knob, knob.nearest_offered(value, &self.device.features));
        }
    }
}
