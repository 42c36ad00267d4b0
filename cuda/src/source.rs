//! The kernel files, and the one header that is generated for each compilation.

use std::fmt::Write;
use std::sync::LazyLock;

use hashgrove_core::catalogue::tables;
use hashgrove_core::gpu::{Kernel, source_files};
use include_dir::{Dir, include_dir};

static KERNELS: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

/// Each file under `kernels`: the path by which others include it, and its text.
pub static FILES: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| source_files(&KERNELS));

/// The path by which kernels include [`constants`].
pub const CONSTANTS_PATH: &str = "constants.cuh";

/// The header that gives `kernel` its constants, and the primitives their tables.
pub fn constants(kernel: &Kernel) -> String {
    let mut header = format!("#pragma once\n#define THREADS {}\n", kernel.threads);
    for (name, value) in &kernel.constants {
        _ = writeln!(header, "#define {name} {value}");
    }
    for (name, path) in &kernel.includes {
        _ = writeln!(header, "#define {name} \"{path}.cuh\"");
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
