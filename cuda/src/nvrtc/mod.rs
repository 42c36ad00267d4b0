//! NVIDIA's run-time compiler. It needs no GPU.

mod library;
pub mod search;

use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Arc;

use hashgrove_core::gpu::{DeviceError, Kernel, KernelReport, with_deep_stack};

use self::library::{Functions, Handle, Loaded, Product};
use crate::{MachineCode, Unusable, Version, source};

/// The first release that this crate's calls and the kernels' C++ are known to suit.
const OLDEST: Version = Version { major: 12, minor: 0 };

/// The first release with a cache of its own, from which a kernel comes without the assembler's report.
const WITH_OWN_CACHE: Version = Version { major: 12, minor: 9 };

/// The loaded library.
#[derive(Clone, Debug)]
pub struct Nvrtc {
    /// The library's release.
    pub version: Version,
    /// The compute capabilities that it compiles for, as 90 for 9.0.
    pub architectures: Vec<u32>,
    /// The library's file.
    pub path: PathBuf,
    /// What tells it from the other builds of its release.
    pub build: String,
    functions: Arc<Functions>,
}

impl Nvrtc {
    /// The first that is found, whatever it compiles for.
    pub fn load() -> Result<Self, Unusable> {
        Self::find(|_| Ok(()))
    }

    /// The first that `suits`. If none does, the error is that of the first that was found.
    pub fn find(suits: impl Fn(&Self) -> Result<(), Unusable>) -> Result<Self, Unusable> {
        let mut first_problem = None;
        for found in search::candidates().filter_map(|name| Self::open(&name)) {
            match found.and_then(|nvrtc| suits(&nvrtc).map(|()| nvrtc)) {
                Ok(nvrtc) => return Ok(nvrtc),
                Err(problem) => _ = first_problem.get_or_insert(problem),
            }
        }
        Err(first_problem.unwrap_or(Unusable::NoNvrtc))
    }

    /// `None` if what has that `name` is no NVRTC.
    fn open(name: &Path) -> Option<Result<Self, Unusable>> {
        let loaded = Loaded::open(name)?;
        if loaded.version < OLDEST {
            return Some(Err(Unusable::OldNvrtc(loaded.version)));
        }
        let (architectures, functions, build) =
            (loaded.architectures()?, loaded.functions()?.into(), loaded.build().ok()?);
        Some(Ok(Self { version: loaded.version, architectures, path: loaded.path, build, functions }))
    }

    /// The options that every kernel is compiled with.
    pub fn options(&self, architecture: u32) -> Vec<String> {
        let always = [
            format!("--gpu-architecture=sm_{architecture}"),
            "--std=c++17".into(),
            "--ptxas-options=-v".into(),
        ];
        always.into_iter().chain((self.version >= WITH_OWN_CACHE).then(|| "--no-cache".into())).collect()
    }

    /// Machine code for `kernel`. PTX would not do: a driver refuses PTX from any later release than its own.
    pub fn compile(&self, kernel: &Kernel, architecture: u32) -> Result<MachineCode, DeviceError> {
        let (image, log) = with_deep_stack(kernel, || self.image_and_log(kernel, architecture))?;
        Ok(MachineCode { image, spill_bytes: spill_bytes(&log) })
    }

    /// What `kernel` takes of a multiprocessor, as the assembler tells it. That needs no card.
    pub fn report(&self, kernel: &Kernel, architecture: u32) -> Result<KernelReport, DeviceError> {
        let (_, log) = with_deep_stack(kernel, || self.image_and_log(kernel, architecture))?;
        let used = |part: &str| part.rsplit_once("Used ")?.1.strip_suffix(" registers")?.parse().ok();
        let registers = log.split([',', '\n']).find_map(used);
        Ok(KernelReport { registers, spill_bytes: spill_bytes(&log), ..KernelReport::default() })
    }

    fn image_and_log(&self, kernel: &Kernel, architecture: u32) -> Result<(Vec<u8>, String), DeviceError> {
        let failed = |cause| {
            DeviceError::new(format!("NVRTC {} cannot compile {}: {cause}", self.version, kernel.name))
        };
        let functions = &*self.functions;
        let program = Program::new(functions, kernel).ok_or_else(|| failed("it takes no program".into()))?;
        let options = CStrings::new(self.options(architecture));
        // SAFETY: the program is live, and the options outlive the call.
        let status =
            unsafe { (functions.compile)(program.handle, options.count(), options.pointers.as_ptr()) };
        let log = program.read(functions.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        match program.read(functions.cubin).filter(|_| status == 0) {
            Some(image) => Ok((image, log.into())),
            None => Err(failed(format!("error {status}\n{}", log.trim_end_matches('\0')))),
        }
    }
}

/// The sum of each function's "24 bytes spill stores".
fn spill_bytes(log: &str) -> Option<u32> {
    let counts = log
        .split([',', '\n'])
        .filter_map(|part| part.trim().strip_suffix(" bytes spill stores")?.parse::<u32>().ok());
    counts.reduce(|sum, count| sum + count)
}

struct Program<'a> {
    functions: &'a Functions,
    handle: Handle,
}

impl<'a> Program<'a> {
    fn new(functions: &'a Functions, kernel: &Kernel) -> Option<Self> {
        let constants = source::constants(kernel);
        let files = source::FILES.iter().copied().chain([(source::CONSTANTS_PATH, constants.as_str())]);
        let (paths, texts) =
            (CStrings::new(files.clone().map(|file| file.0)), CStrings::new(files.map(|file| file.1)));
        let main = CStrings::new([source::main_file(kernel)]);
        let (mut handle, texts_at, paths_at) = (null_mut(), texts.pointers.as_ptr(), paths.pointers.as_ptr());
        // SAFETY: every string outlives the call, which copies them, and there are as many paths as texts.
        let status = unsafe {
            (functions.create)(
                &mut handle,
                main.pointers[0],
                c"main.cu".as_ptr(),
                texts.count(),
                texts_at,
                paths_at,
            )
        };
        (status == 0).then(|| Self { functions, handle })
    }

    fn read(&self, (size_of, copy): Product) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that NVRTC asked for.
        unsafe {
            (size_of(self.handle, &mut size) == 0).then_some(())?;
            let mut bytes = vec![0u8; size];
            (copy(self.handle, bytes.as_mut_ptr().cast()) == 0).then_some(bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live, and is not used again.
        unsafe { (self.functions.destroy)(&mut self.handle) };
    }
}

/// A list of strings as C takes it.
struct CStrings {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CStrings {
    fn new(strings: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        let owned: Vec<_> =
            strings.into_iter().map(|s| CString::new(s).expect("our sources hold no NUL")).collect();
        Self { pointers: owned.iter().map(|string| string.as_ptr()).collect(), _owned: owned }
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }
}
