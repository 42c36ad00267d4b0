//! NVIDIA's run-time compiler. It needs no GPU.

use std::ffi::{CString, c_char, c_int};
use std::ptr::null_mut;

use cudarc::nvrtc::sys;
use hashgrove_core::gpu::{DeviceError, Kernel, KernelReport, with_deep_stack};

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
}

impl Nvrtc {
    /// Finds the library on the system's search path.
    pub fn load() -> Result<Self, Unusable> {
        // SAFETY: loading NVRTC runs only its own initialisers.
        if !unsafe { sys::is_culib_present() } {
            return Err(Unusable::NoNvrtc);
        }
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: the library is present, every release has this function, and both pointers are valid.
        unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(|_| Unusable::NoNvrtc)?;
        let version = Version { major: major as u32, minor: minor as u32 };
        if version < OLDEST {
            return Err(Unusable::OldNvrtc(version));
        }
        // SAFETY: both functions are in release 12, and the second fills as many entries as the first counts.
        let architectures = unsafe {
            sys::nvrtcGetNumSupportedArchs(&mut count).result().map_err(|_| Unusable::NoNvrtc)?;
            let mut architectures = vec![0; count as usize];
            sys::nvrtcGetSupportedArchs(architectures.as_mut_ptr())
                .result()
                .map_err(|_| Unusable::NoNvrtc)?;
            architectures
        };
        Ok(Self { version, architectures: architectures.into_iter().map(|number| number as u32).collect() })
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
        let program = Program::new(kernel).map_err(|error| failed(format!("{error:?}")))?;
        let options = CStrings::new(self.options(architecture));
        // SAFETY: the program is live, and the options outlive the call.
        let compiled =
            unsafe { sys::nvrtcCompileProgram(program.0, options.count(), options.pointers.as_ptr()) };
        let log = program.read(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        compiled
            .result()
            .map_err(|error| failed(format!("{:?}\n{}", error.0, log.trim_end_matches('\0'))))?;
        let image = program
            .read(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)
            .map_err(|error| failed(format!("{error:?}")))?;
        Ok((image, log.into()))
    }
}

/// The sum of each function's "24 bytes spill stores".
fn spill_bytes(log: &str) -> Option<u32> {
    let counts = log
        .split([',', '\n'])
        .filter_map(|part| part.trim().strip_suffix(" bytes spill stores")?.parse::<u32>().ok());
    counts.reduce(|sum, count| sum + count)
}

struct Program(sys::nvrtcProgram);

type NvrtcResult<T> = Result<T, cudarc::nvrtc::result::NvrtcError>;

impl Program {
    fn new(kernel: &Kernel) -> NvrtcResult<Self> {
        let constants = source::constants(kernel);
        let files = source::FILES.iter().copied().chain([(source::CONSTANTS_PATH, constants.as_str())]);
        let (paths, texts) =
            (CStrings::new(files.clone().map(|file| file.0)), CStrings::new(files.map(|file| file.1)));
        let main = CStrings::new([source::main_file(kernel)]);
        let mut program = null_mut();
        // SAFETY: every string outlives the call, which copies them, and there are as many paths as texts.
        unsafe {
            let (texts_at, paths_at) = (texts.pointers.as_ptr(), paths.pointers.as_ptr());
            sys::nvrtcCreateProgram(
                &mut program,
                main.pointers[0],
                c"main.cu".as_ptr(),
                texts.count(),
                texts_at,
                paths_at,
            )
        }
        .result()?;
        Ok(Self(program))
    }

    /// One of the program's products, through the pair of functions that size it and copy it.
    fn read(
        &self,
        size_of: unsafe fn(sys::nvrtcProgram, *mut usize) -> sys::nvrtcResult,
        copy: unsafe fn(sys::nvrtcProgram, *mut c_char) -> sys::nvrtcResult,
    ) -> NvrtcResult<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the size that NVRTC asked for.
        unsafe {
            size_of(self.0, &mut size).result()?;
            let mut bytes = vec![0u8; size];
            copy(self.0, bytes.as_mut_ptr().cast()).result()?;
            Ok(bytes)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is live, and is not used again.
        unsafe { sys::nvrtcDestroyProgram(&mut self.0) };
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
