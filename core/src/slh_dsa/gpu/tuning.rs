//! The SLH-DSA knobs as the tuner sees them.

use std::cmp::Reverse;

use super::Work;
use super::knobs::*;
use crate::gpu::{CHUNK, DeviceInfo, GRAPH, Group, Knob, Method, STREAMS, Settings, TURNS, Tuning};
use crate::slh_dsa::Params;

const WARP: usize = 32;

impl Work {
    pub(in crate::slh_dsa) fn tuning(
        self,
        params: &Params,
        defaults: &Settings,
        device: &DeviceInfo,
    ) -> Tuning {
        Tuning {
            naive: naive(params, defaults, device),
            groups: self.groups(params, device),
            methods: methods(params, defaults),
        }
    }

    fn groups(self, params: &Params, device: &DeviceInfo) -> Vec<Group> {
        let any = |knob| (knob, u32::MAX);
        let (in_every_kernel, in_every_fold) =
            ([&CONSTANT_MEMORY, &KECCAK_UNROLL, &INT64, &MIXED_ADDS], [&PADDING, &SHUFFLES]);
        let whole = Group {
            name: "whole job",
            grid: Some(&CHUNK),
            code: [&[&STREAMS, &GRAPH, &TURNS, &LAYERS_AT_ONCE, &WOTS_SPREAD], &in_every_kernel[..]].concat(),
            ..Group::default()
        };
        let mut fors = Group {
            name: "fors",
            kernels: Some("slh_dsa/fors_trees"),
            shape: vec![(&FORS_STRETCH, 1 << params.a), any(&FORS_TREES), any(&FORS_FUSION)],
            grid: Some(&FORS_GRID),
            code: [&[&FORS_PTX, &FORS_INLINE, &FORS_REGISTERS, &FORS_UNROLL], &in_every_fold[..]].concat(),
            seeds: [1, 2]
                .into_iter()
                .filter_map(|stretch| fewest_barriers(params, stretch, device))
                .collect(),
        };
        let wots = Group {
            name: "wots",
            kernels: Some("slh_dsa/wots_"),
            code: vec![&WOTS_THREADS, &WOTS_REGISTERS, &WOTS_PTX, &WOTS_INLINE],
            ..Group::default()
        };
        let xmss = Group {
            name: "xmss",
            kernels: Some("slh_dsa/xmss_trees"),
            shape: vec![(&XMSS_STRETCH, 1 << params.h_prime), any(&XMSS_TREES)],
            ..Group::default()
        };
        let verify = Group {
            name: "verify",
            kernels: Some("slh_dsa/"),
            shape: vec![any(&VERIFY_SLOTS), any(&VERIFY_THREADS)],
            code: vec![&VERIFY_SORT, &VERIFY_PTX],
            ..Group::default()
        };
        match self {
            Self::Keygen | Self::CacheTree(_) => {
                vec![whole, wots, Group { code: in_every_fold.into(), ..xmss }]
            }
            Self::Sign | Self::SignBelow(_) => vec![whole, wots, fors, xmss],
            Self::Verify => vec![whole, verify],
            Self::ForsRoot => vec![whole, fors],
            // As in the papers, FORS alone is timed without its copies.
            Self::Fors => {
                fors.code.extend(in_every_kernel);
                vec![Group { kernels: Some("slh_dsa/"), ..fors }]
            }
        }
    }
}

/// Each knob's first value, but for those that have no "off".
fn naive(params: &Params, defaults: &Settings, device: &DeviceInfo) -> Settings {
    let max_threads = device.limits.threads.min(512) as usize;
    let inline = device.features.compiler_hints.into();
    let chosen = with_values(&[
        (&FORS_STRETCH, (1 << params.a) / max_threads),
        (&XMSS_STRETCH, (1 << params.h_prime) / max_threads),
        (&FORS_INLINE, inline),
        (&WOTS_INLINE, inline),
    ]);
    let firsts: Settings = defaults.iter().map(|(knob, _)| (knob, knob.values[0])).collect();
    firsts.overridden_by(&defaults.only(&[&CHUNK, &WOTS_THREADS, &VERIFY_THREADS])).overridden_by(&chosen)
}

/// HERO-Sign's algorithm 1: of the fusions that fit and use at least half of a block's threads, but not all of both
/// its threads and its memory, the one with the fewest barriers. A stretch of 2 is that paper's Relax-FORS.
fn fewest_barriers(params: &Params, stretch: usize, device: &DeviceInfo) -> Option<Settings> {
    let (max_threads, max_bytes) = (device.limits.threads as usize, device.limits.shared_bytes as usize);
    let values = |knob: &'static Knob| knob.values.iter().map(|&value| value as usize);
    let fusions =
        values(&FORS_TREES).flat_map(|trees| values(&FORS_FUSION).map(move |fusion| (trees, fusion)));
    let ranked = fusions.filter_map(|(trees, fusion)| {
        let threads = trees * (1 << params.a) / stretch;
        let bytes = fusion * threads * params.n;
        let fits = (max_threads / 2..=max_threads).contains(&threads)
            && bytes <= max_bytes
            && trees * fusion <= params.k;
        let barriers = (params.a * params.k.div_ceil(trees)).div_ceil(fusion);
        (fits && (threads, bytes) != (max_threads, max_bytes)).then_some((
            barriers,
            Reverse(threads),
            Reverse(bytes),
            trees,
            fusion,
        ))
    });
    let (.., trees, fusion) = ranked.min()?;
    Some(with_values(&[(&FORS_STRETCH, stretch), (&FORS_TREES, trees), (&FORS_FUSION, fusion)]))
}

fn methods(params: &Params, defaults: &Settings) -> Vec<Method> {
    let (fors_leaves, xmss_leaves) = (1usize << params.a, 1usize << params.h_prime);
    let (fors_stretch, xmss_stretch) =
        (FORS_STRETCH.at_most(fors_leaves / WARP), XMSS_STRETCH.at_most(xmss_leaves / WARP));
    let warp_to_a_tree = [(&FORS_STRETCH, fors_stretch as usize), (&XMSS_STRETCH, xmss_stretch as usize)];
    let four_warps = [(&FORS_TREES, 4), (&XMSS_TREES, 4 * WARP / xmss_leaves.min(WARP))];
    let on = |knobs: &[&'static Knob]| knobs.iter().map(|&knob| (knob, 1)).collect();
    let method = |name, source, settings| Method { name, source, settings };
    vec![
        method("load stretching, a warp to a tree", "MARS", with_values(&warp_to_a_tree)),
        method("several trees to a block", "MARS", with_values(&[warp_to_a_tree, four_warps].concat())),
        method("FORS fusion", "HERO-Sign", with_values(&[(&FORS_FUSION, 2)])),
        method("bank padding", "HERO-Sign", on(&[&PADDING])),
        method("shuffles", "MARS", with_values(&[(&SHUFFLES, WARP)])),
        method("unrolling", "MARS", with_values(&[(&FORS_UNROLL, 2), (&KECCAK_UNROLL, 2)])),
        method("constant memory", "HERO-Sign", on(&[&CONSTANT_MEMORY])),
        method("PTX", "HERO-Sign", on(&[&FORS_PTX, &WOTS_PTX, &VERIFY_PTX])),
        method("mixed additions", "HERO-Sign", on(&[&MIXED_ADDS])),
        method("several streams", "HERO-Sign", defaults.only(&[&STREAMS, &TURNS])),
        method("graphs", "HERO-Sign", on(&[&GRAPH])),
        method("all layers at once", "Kim et al.", on(&[&LAYERS_AT_ONCE])),
        method("verification in slots", "Kim et al.", defaults.only(&[&VERIFY_SLOTS])),
        method("chains sorted by length", "ours", on(&[&VERIFY_SORT])),
        method(
            "deeper stretching",
            "ours",
            defaults.only(&[&FORS_STRETCH, &FORS_TREES, &FORS_FUSION, &XMSS_STRETCH, &XMSS_TREES]),
        ),
        method("one called SHA-256", "ours", with_values(&[(&FORS_INLINE, 0), (&WOTS_INLINE, 0)])),
        method("a register cap", "ours", defaults.only(&[&WOTS_REGISTERS])),
    ]
}

fn with_values(settings: &[(&'static Knob, usize)]) -> Settings {
    settings.iter().map(|&(knob, value)| (knob, knob.at_most(value))).collect()
}
