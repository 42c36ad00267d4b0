//! The kernel files, and the one header that is generated for each compilation.

use std::fmt::Write;

use hashgrove_core::gpu::{Kernel, tables};

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../kernels/", $path))),)*] };
}

/// Each file under `kernels`: the path by which others include it, and its text.
pub static FILES: &[(&str, &str)] = files![
    "checks/goldilocks_check.cu",
    "checks/permutation_check.cu",
    "ggm/copy_leaves.cu",
    "ggm/descendants.cu",
    "ggm/suite.cuh",
    "merkle/climb_paths.cu",
    "merkle/gather_paths.cu",
    "merkle/subtrees.cu",
    "merkle/suite.cuh",
    "merkle/suite/field.cuh",
    "merkle/suite/sha256.cuh",
    "platform.cuh",
    "primitive/bits.cuh",
    "primitive/chacha20.cuh",
    "primitive/circulant.cuh",
    "primitive/goldilocks.cuh",
    "primitive/keccak.cuh",
    "primitive/poseidon.cuh",
    "primitive/poseidon2.cuh",
    "primitive/rpo.cuh",
    "primitive/sha256.cuh",
    "primitive/sha512.cuh",
    "primitive/spongent.cuh",
    "primitive/t3.cuh",
    "rates/chacha20_rate.cu",
    "rates/goldilocks_rate.cu",
    "rates/keccak_rate.cu",
    "rates/memory_rate.cu",
    "rates/sha256_node_rate.cu",
    "rates/sha256_rate.cu",
    "rates/sha256_step_rate.cu",
    "rates/sha512_rate.cu",
    "rates/spongent_rate.cu",
    "shape/chain.cuh",
    "shape/climb.cuh",
    "shape/expand.cuh",
    "shape/fold.cuh",
    "shape/node.cuh",
    "slh_dsa/address.cuh",
    "slh_dsa/fors_climb.cu",
    "slh_dsa/fors_public.cu",
    "slh_dsa/fors_trees.cu",
    "slh_dsa/layout.cuh",
    "slh_dsa/suite/blocks.cuh",
    "slh_dsa/suite/sha2.cuh",
    "slh_dsa/suite/shake.cuh",
    "slh_dsa/wots.cuh",
    "slh_dsa/wots_chains.cu",
    "slh_dsa/wots_finish.cu",
    "slh_dsa/wots_leaves.cu",
    "slh_dsa/wots_public.cu",
    "slh_dsa/wots_sign.cu",
    "slh_dsa/xmss_climb.cu",
    "slh_dsa/xmss_trees.cu",
    "stateful/build_subtrees.cu",
    "stateful/climb_signatures.cu",
    "stateful/hash.cuh",
    "stateful/row.cuh",
    "stateful/suite.cuh",
    "stateful/suite/lms.cuh",
    "stateful/suite/xmss.cuh",
    "stateful/walk_chains.cu",
];

/// The path by which kernels include [`constants`].
pub const CONSTANTS_PATH: &str = "constants.cuh";

/// The header that gives `kernel` its constants, and the primitives their tables.
pub fn constants(kernel: &Kernel) -> String {
    let mut header = format!("#pragma once\n#define THREADS {}\n", kernel.threads);
    for (name, value) in &kernel.constants {
        _ = writeln!(header, "#define {name} {value}");
    }
    for table in tables() {
        let values: Vec<_> = table.values.iter().map(|value| format!("{value:#x}")).collect();
        _ = writeln!(header, "#define {} {}", table.name, values.join(", "));
    }
    header
}

/// The program to compile for `kernel`, given [`FILES`] and [`constants`] to include.
pub fn main_file(kernel: &Kernel) -> String {
    format!("#include \"{}.cu\"\n", kernel.name)
}
