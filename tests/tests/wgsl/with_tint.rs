//! Tint, the compiler in Chrome, accepts a kernel as baseline WebGPU. It runs in Dawn, under Node.js.

use std::fs;
use std::process::Command;

use hashgrove_core::gpu::Kernel;
use hashgrove_shaders::source;
use hashgrove_tests::trial::Missing;

use crate::with_naga::asks_for;

/// The folder in which `npm ci` has installed `tests/tint`.
const VARIABLE: &str = "HASHGROVE_TINT";

/// Panics with Tint's messages unless it accepts all of `kernels`.
pub fn check_kernels<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Result<(), Missing> {
    // WebGPU has no 64-bit integers, so only naga can judge the kernels whose knobs ask for them.
    let sources = kernels.into_iter().filter(|kernel| !asks_for(kernel, "INT64")).map(|kernel| {
        // naga turns subgroups on by a capability, and refuses this directive.
        let directive = if asks_for(kernel, "SHUFFLE_LEVELS") { "enable subgroups;\n" } else { "" };
        (kernel.entry_point(), format!("{directive}{}", source::assemble(kernel).unwrap()))
    });
    let refusals = refusals(sources)?;
    assert!(refusals.is_empty(), "{refusals}");
    Ok(())
}

/// The check can fail: this is the mistake that naga lets through.
pub fn tint_refuses_a_barrier_that_only_some_threads_reach() -> Result<(), Missing> {
    let source = "@compute @workgroup_size(64)
        fn main(@builtin(local_invocation_index) index: u32) { if index == 0 { workgroupBarrier(); } }";
    assert!(refusals([("main", source.into())])?.contains("uniform control flow"));
    Ok(())
}

/// What Tint says against these sources, each of which has a name.
fn refusals(sources: impl IntoIterator<Item = (&'static str, String)>) -> Result<String, Missing> {
    let installed = std::env::var_os(VARIABLE).ok_or(Missing::Tool(format!("{VARIABLE} is not set")))?;
    let folder = tempfile::tempdir().unwrap();
    let mut node = Command::new("node");
    node.current_dir(installed).arg("validate.mjs");
    for (index, (name, text)) in sources.into_iter().enumerate() {
        let path = folder.path().join(format!("{index}-{name}.wgsl"));
        fs::write(&path, text).unwrap();
        node.arg(path);
    }
    let output = node.output().map_err(|cause| Missing::Tool(format!("cannot run Node.js: {cause}")))?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
