//! Turns parameters and knobs into each kernel's compile-time constants.

use std::sync::Arc;

use super::Work;
use super::knobs::*;
use crate::cost::HashCalls;
use crate::gpu::{Fold, Folding, Kernel, Knob, LaneUse, Settings, WARP, resident_blocks};
use crate::slh_dsa::{HashFamily, Params, cost};

/// Threads in a block of the kernels that are too small a share of any job to have a knob for it.
const SMALL_BLOCK: u32 = 64;

/// A kernel, and the pieces of work that it takes: items, trees, leaves or chains.
pub struct Tiled {
    pub kernel: Arc<Kernel>,
    pub per_block: usize,
    /// The most hashing in a piece.
    pub piece: HashCalls,
    lane_use: LaneUse,
}

impl Tiled {
    /// How a launch of so many `pieces` keeps a warp's lanes at work.
    pub fn lane_use(&self, pieces: usize) -> LaneUse {
        let mut lane_use = self.lane_use;
        if let LaneUse::Folding(folding) = &mut lane_use {
            folding.trees = pieces;
        }
        lane_use
    }
}

/// A kernel, and the pieces that one of its blocks covers.
struct Block(Kernel, u32);

impl Block {
    fn costing(self, piece: HashCalls) -> Tiled {
        Tiled { kernel: Arc::new(self.0), per_block: self.1 as usize, piece, lane_use: LaneUse::FULL }
    }
}

/// The kernels of one job.
pub struct Kernels<'a> {
    params: &'a Params,
    settings: &'a Settings,
    common: Vec<(&'static str, u32)>,
}

impl<'a> Kernels<'a> {
    pub fn new(work: Work, params: &'a Params, settings: &'a Settings) -> Self {
        let is_shake = params.family == HashFamily::Shake;
        let scheme = [
            ("NODE_WORDS", params.n / 4),
            ("CHAINS", params.chains()),
            ("CHAIN_END", params.winternitz().steps() as usize),
            ("LG_W", params.lg_w as usize),
            ("DIGITS_STRADDLE_WORDS", (!params.lg_w.is_power_of_two()).into()),
            ("LAYERS", params.d),
            ("TALL", params.is_tall().into()),
            ("XMSS_HEIGHT", params.h_prime),
            ("FORS_HEIGHT", params.a),
            ("FORS_TREES", params.k),
            ("SHAKE", is_shake.into()),
            ("SHA512", params.uses_sha512().into()),
            ("SPHINCS_V3", (params.family == HashFamily::SphincsSha256).into()),
        ];
        let sizes = scheme.into_iter().chain(work.layout_constants(params));
        let mut common: Vec<_> = sizes.map(|(name, value)| (name, value as u32)).collect();
        common.push(("CONSTANT_MEMORY", settings[&CONSTANT_MEMORY]));
        common.push(match is_shake {
            true => ("KECCAK_UNROLL", settings[&KECCAK_UNROLL]),
            false => ("MIXED_ADDS", settings[&MIXED_ADDS]),
        });
        common.push(("INT64", if params.has_64_bit_hash() { settings[&INT64] } else { 0 }));
        Self { params, settings, common }
    }

    pub fn fors_trees(&self) -> Tiled {
        let [stretch, trees, fusion] =
            [&FORS_STRETCH, &FORS_TREES, &FORS_FUSION].map(|knob| self.settings[knob]);
        let shape =
            Fold { height: self.params.a, stretch, trees, fusion, unroll: self.settings[&FORS_UNROLL] };
        let own =
            self.code_knobs(shape.threads_per_tree() * trees, [&FORS_PTX, &FORS_REGISTERS, &FORS_INLINE]);
        let leaf_cost =
            cost::fors_leaf(self.params).work(1) as f64 / cost::compress(self.params, 2).work(1) as f64;
        Tiled {
            lane_use: LaneUse::Folding(Folding::new(shape, 1, leaf_cost)),
            ..self.fold("slh_dsa/fors_trees", shape, &own).costing(cost::fors_tree(self.params))
        }
    }

    pub fn xmss_trees(&self, signing: bool) -> Tiled {
        let [stretch, trees] = [&XMSS_STRETCH, &XMSS_TREES].map(|knob| self.settings[knob]);
        let shape = Fold { height: self.params.h_prime, stretch, trees, fusion: 1, unroll: 1 };
        Tiled {
            lane_use: LaneUse::Folding(Folding::new(shape, 1, 0.0)),
            ..self
                .fold("slh_dsa/xmss_trees", shape, &[("PTX", 0), ("SIGNING", signing.into())])
                .costing(cost::compress(self.params, 2) * f64::from(1 << self.params.h_prime))
        }
    }

    pub fn wots_leaves(&self, signing: bool) -> Tiled {
        self.wots("slh_dsa/wots_leaves", &[("SIGNING", signing.into())]).costing(cost::wots_leaf(self.params))
    }

    pub fn wots_chains(&self) -> Tiled {
        self.wots("slh_dsa/wots_chains", &[]).costing(cost::chain(self.params))
    }

    pub fn wots_sign(&self) -> Tiled {
        self.wots("slh_dsa/wots_sign", &[]).costing(cost::chain(self.params))
    }

    pub fn wots_public(&self) -> Tiled {
        self.kernel("slh_dsa/wots_public", SMALL_BLOCK, SMALL_BLOCK, 0, &[("PTX", 0)])
            .costing(cost::compress(self.params, self.params.chains()))
    }

    pub fn fors_public(&self) -> Tiled {
        self.kernel("slh_dsa/fors_public", SMALL_BLOCK, SMALL_BLOCK, 0, &[("PTX", 0)])
            .costing(cost::compress(self.params, self.params.k))
    }

    pub fn fors_climb(&self) -> Tiled {
        let threads = self.settings[&VERIFY_THREADS];
        self.kernel("slh_dsa/fors_climb", threads, threads, 0, &[self.constant("PTX", &VERIFY_PTX)])
            .costing(cost::path(self.params, self.params.a + 1))
    }

    pub fn wots_finish(&self) -> Tiled {
        let [slots, sort, threads] =
            [&VERIFY_SLOTS, &VERIFY_SORT, &VERIFY_THREADS].map(|knob| self.settings[knob]);
        let shared_bytes = sort * 4 * ((2 << self.params.lg_w) + slots * self.params.chains() as u32);
        let own = [("SLOTS", slots), ("SORT", sort), self.constant("PTX", &VERIFY_PTX)];
        let chains = slots * self.params.chains() as u32;
        // Unsorted, a warp's lanes wait for its longest chain, which is twice the average.
        let lane_use = LaneUse::Steady(1000 * chains / chains.next_multiple_of(WARP) / (2 - sort));
        Tiled {
            lane_use,
            ..self
                .kernel("slh_dsa/wots_finish", threads, slots, shared_bytes, &own)
                .costing(cost::wots_leaf(self.params))
        }
    }

    pub fn xmss_climb(&self) -> Tiled {
        self.kernel("slh_dsa/xmss_climb", SMALL_BLOCK, SMALL_BLOCK, 0, &[self.constant("PTX", &VERIFY_PTX)])
            .costing(
                cost::compress(self.params, self.params.chains())
                    + cost::path(self.params, self.params.h_prime),
            )
    }

    fn wots(&self, name: &'static str, own: &[(&'static str, u32)]) -> Block {
        let threads = self.settings[&WOTS_THREADS];
        let tuned = self.code_knobs(threads, [&WOTS_PTX, &WOTS_REGISTERS, &WOTS_INLINE]);
        self.kernel(name, threads, threads, 0, &[own, &tuned].concat())
    }

    fn fold(&self, name: &'static str, shape: Fold, own: &[(&'static str, u32)]) -> Block {
        let Kernel { threads, shared_bytes, constants, .. } =
            shape.kernel(name, self.params.n / 4, self.settings);
        self.kernel(name, threads, shape.trees * shape.fusion, shared_bytes, &[own, &constants].concat())
    }

    fn kernel(
        &self,
        name: &'static str,
        threads: u32,
        per_block: u32,
        shared_bytes: u32,
        own: &[(&'static str, u32)],
    ) -> Block {
        Block(Kernel { shared_bytes, ..Kernel::new(name, threads, [&self.common, own].concat()) }, per_block)
    }

    fn code_knobs(&self, threads: u32, [ptx, registers, inline]: [&Knob; 3]) -> Vec<(&'static str, u32)> {
        let resident = resident_blocks(self.settings[registers], threads);
        let mut constants = vec![self.constant("PTX", ptx), ("RESIDENT_BLOCKS", resident)];
        constants.extend((self.params.family != HashFamily::Shake).then(|| self.constant("INLINE", inline)));
        constants
    }

    fn constant(&self, name: &'static str, knob: &Knob) -> (&'static str, u32) {
        (name, self.settings[knob])
    }
}
