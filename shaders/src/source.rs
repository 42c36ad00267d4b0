//! The kernel files, and the constants that go before each.

use std::fmt::Write;
use std::sync::LazyLock;

use hashgrove_core::catalogue::tables;
use hashgrove_core::gpu::{DeviceError, Kernel, Plan, source_files};
use include_dir::{Dir, include_dir};

use crate::assembler::Assembler;

static KERNELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

/// Each file under `kernels`: the path by which others include it, and its text.
pub static FILES: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| source_files(&KERNELS));

/// The whole of `kernel` as plain WGSL.
pub fn assemble(kernel: &Kernel) -> Result<String, DeviceError> {
    let mut assembler = Assembler::new(&FILES);
    for &(name, path) in &kernel.includes {
        assembler.name_file(name, format!("{path}.wgsl"));
    }
    let own =
        [("THREADS", kernel.threads), ("CUT_SHORT", Plan::CUT_SHORT), ("SPARSE_WARPS", Plan::SPARSE_WARPS)];
    for &(name, value) in own.iter().chain(&kernel.constants) {
        assembler.define(name, value);
    }
    let mut wide_entries = 0;
    for table in tables() {
        if table.is_uniform {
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
        tables().iter().filter(|table| table.is_uniform).flat_map(|table| table.values.iter().copied());
    let wide = entries.map(|value| [value as u32, (value >> 32) as u32, 0, 0]);
    wide.chain([[1; 4], [2, 0, 0, 0]]).collect()
}
