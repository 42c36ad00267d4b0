//! The places where people have NVRTC.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Names the one library to take, so that none is searched for.
const CHOSEN: &str = "HASHGROVE_NVRTC";
const FILES: &[&str] =
    if cfg!(windows) { &["nvrtc64_1??_0.dll"] } else { &["libnvrtc.so.1?", "libnvrtc.so"] };
/// Below a toolkit's root or a conda prefix.
const IN_TOOLKIT: &[&str] = if cfg!(windows) {
    &["bin/x64", "bin", "Library/bin/x64", "Library/bin"]
} else {
    &["lib64", "lib", "targets/*/lib"]
};
/// Below a Python prefix. The wheels of version 12 and of version 13 differ.
const IN_WHEELS: &[&str] = if cfg!(windows) {
    &["Lib/site-packages/nvidia/*/bin/x86_64", "Lib/site-packages/nvidia/*/bin"]
} else {
    &["lib/python3*/*-packages/nvidia/*/lib"]
};

/// Below a folder of Python's packages.
const IN_PACKAGES: &[&str] =
    if cfg!(windows) { &["nvidia/*/bin/x86_64", "nvidia/*/bin"] } else { &["nvidia/*/lib"] };

static PYTHON_PATH: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Names the `folders` from which this process imports Python's packages, so that NVIDIA's wheel is found there.
pub fn set_python_path(folders: Vec<PathBuf>) {
    _ = PYTHON_PATH.set(folders);
}

/// Each file that may be NVRTC, with what the user has named first. A bare name is for the system's loader to find.
pub fn candidates() -> Box<dyn Iterator<Item = PathBuf>> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    if let Some(chosen) = variable(CHOSEN) {
        return Box::new([chosen.into()].into_iter());
    }
    let folders = |names: &[&'static str]| {
        Vec::from_iter(names.iter().flat_map(|&name| variable(name)).map(PathBuf::from))
    };
    let search_path = variable(if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" }).unwrap_or_default();
    let search_path =
        env::split_paths(&search_path).filter(|folder| !folder.as_os_str().is_empty()).collect();
    let system =
        ["libnvrtc.so.13", "libnvrtc.so.12"].into_iter().filter(|_| !cfg!(windows)).map(PathBuf::from);
    let toolkits =
        ["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"].into_iter().filter(|_| !cfg!(windows));
    let mut prefixes = Vec::from_iter(env::home_dir().map(|home| home.join(".local")));
    prefixes.extend(["/usr/local", "/usr"].into_iter().filter(|_| !cfg!(windows)).map(PathBuf::from));
    Box::new(
        below(search_path, &["."])
            .chain(below(PYTHON_PATH.get().cloned().unwrap_or_default(), IN_PACKAGES))
            .chain(below(folders(&["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"]), IN_TOOLKIT))
            .chain(below(folders(&["VIRTUAL_ENV", "CONDA_PREFIX"]), IN_WHEELS))
            .chain(system)
            .chain(below(toolkits.flat_map(matches).collect(), IN_TOOLKIT))
            .chain(below(prefixes, IN_WHEELS)),
    )
}

/// The libraries in the folders that match these `patterns` below each of `roots`.
fn below(roots: Vec<PathBuf>, patterns: &'static [&str]) -> impl Iterator<Item = PathBuf> {
    let escaped = |root: &Path| glob::Pattern::escape(&root.to_string_lossy());
    roots.into_iter().flat_map(move |root| {
        let root = escaped(&root);
        let files =
            patterns.iter().flat_map(|folder| FILES.iter().map(move |file| format!("{folder}/{file}")));
        files.flat_map(move |file| matches(&format!("{root}/{file}")))
    })
}

/// The paths that match `pattern`, with the latest version first.
fn matches(pattern: &str) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(glob::glob(pattern).into_iter().flatten().flatten());
    paths.reverse();
    paths
}
