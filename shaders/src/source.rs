//! The kernel files, and the constants that go before each.

use std::fmt::Write;

use hashgrove_core::gpu::{DeviceError, Kernel, Plan, Table, tables};

use crate::assembler::Assembler;

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../kernels/", $path))),)*] };
}

/// Each file under `kernels`: the path by which others include it, and its text.
pub static FILES: &[(&str, &str)] = files![
    "checks/goldilocks_check.wgsl",
    "checks/permutation_check.wgsl",
    "ggm/copy_leaves.wgsl",
    "ggm/descendants.wgsl",
    "ggm/suite.wgsl",
    "merkle/climb_paths.wgsl",
    "merkle/gather_paths.wgsl",
    "merkle/subtrees.wgsl",
    "merkle/suite.wgsl",
    "merkle/suite/field.wgsl",
    "merkle/suite/sha256.wgsl",
    "platform.wgsl",
    "primitive/bits.wgsl",
    "primitive/chacha20.wgsl",
    "primitive/circulant.wgsl",
    "primitive/goldilocks.wgsl",
    "primitive/keccak.wgsl",
    "primitive/poseidon.wgsl",
    "primitive/poseidon2.wgsl",
    "primitive/rpo.wgsl",
    "primitive/sha256.wgsl",
    "primitive/sha512.wgsl",
    "primitive/spongent.wgsl",
    "primitive/t3.wgsl",
    "rates/chacha20_rate.wgsl",
    "rates/goldilocks_rate.wgsl",
    "rates/keccak_rate.wgsl",
    "rates/memory_rate.wgsl",
    "rates/sha256_node_rate.wgsl",
    "rates/sha256_rate.wgsl",
    "rates/sha256_step_rate.wgsl",
    "rates/sha512_rate.wgsl",
    "rates/spongent_rate.wgsl",
    "shape/chain.wgsl",
    "shape/climb.wgsl",
    "shape/expand.wgsl",
    "shape/fold.wgsl",
    "shape/node.wgsl",
    "slh_dsa/address.wgsl",
    "slh_dsa/fors_climb.wgsl",
    "slh_dsa/fors_public.wgsl",
    "slh_dsa/fors_trees.wgsl",
    "slh_dsa/layout.wgsl",
    "slh_dsa/root.wgsl",
    "slh_dsa/suite/blocks.wgsl",
    "slh_dsa/suite/sha2.wgsl",
    "slh_dsa/suite/shake.wgsl",
    "slh_dsa/wots.wgsl",
    "slh_dsa/wots_chains.wgsl",
    "slh_dsa/wots_finish.wgsl",
    "slh_dsa/wots_leaves.wgsl",
    "slh_dsa/wots_public.wgsl",
    "slh_dsa/wots_sign.wgsl",
    "slh_dsa/xmss_climb.wgsl",
    "slh_dsa/xmss_trees.wgsl",
    "stateful/build_subtrees.wgsl",
    "stateful/climb_signatures.wgsl",
    "stateful/hash.wgsl",
    "stateful/row.wgsl",
    "stateful/suite.wgsl",
    "stateful/suite/lms.wgsl",
    "stateful/suite/xmss.wgsl",
    "stateful/walk_chains.wgsl",
];

/// The whole of `kernel` as plain WGSL.
pub fn assemble(kernel: &Kernel) -> Result<String, DeviceError> {
    let mut assembler = Assembler::new(FILES);
    let own = [("THREADS", kernel.threads), ("CUT_SHORT", Plan::CUT_SHORT)];
    for &(name, value) in own.iter().chain(&kernel.constants) {
        assembler.define(name, value);
    }
    let mut wide_entries = 0;
    for table in tables() {
        if is_wide(table) {
            assembler.define(table.name, wide_entries);
            wide_entries += table.values.len() as u32;
        } else {
            let values: Vec<_> = table.values.iter().map(|value| format!("{value:#x}u")).collect();
            _ = writeln!(assembler.text, "const {} = array({});", table.name, values.join(", "));
        }
    }
    assembler.define("WIDE_ENTRIES", wide_entries);
    assembler
        .include(&format!("{}.wgsl", kernel.name))
        .map_err(|cause| DeviceError::new(format!("cannot assemble {}: {cause}", kernel.name)))?;
    Ok(assembler.text)
}

/// The contents of `Constants` in `platform.wgsl`.
pub(crate) fn run_time_constants() -> Vec<[u32; 4]> {
    let entries =
        tables().iter().filter(|table| is_wide(table)).flat_map(|table| table.values.iter().copied());
    let wide = entries.map(|value| [value as u32, (value >> 32) as u32, 0, 0]);
    wide.chain([[1; 4], [2, 0, 0, 0]]).collect()
}

fn is_wide(table: &Table) -> bool {
    table.values.iter().any(|&value| value > u32::MAX.into())
}
