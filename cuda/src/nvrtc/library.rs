//! One copy of NVRTC, loaded, and its functions.

use std::ffi::{c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use libloading::Library;
use sha2::{Digest, Sha256};

use crate::Version;

/// 0 for success.
pub type Status = c_int;
pub type Handle = *mut c_void;
type Strings = *const *const c_char;
/// The pair of functions that size and copy one of a program's products.
pub type Product =
    (unsafe extern "C" fn(Handle, *mut usize) -> Status, unsafe extern "C" fn(Handle, *mut c_char) -> Status);

/// The functions that compile, with their types from `nvrtc.h`.
#[derive(Debug)]
pub struct Functions {
    pub create:
        unsafe extern "C" fn(*mut Handle, *const c_char, *const c_char, c_int, Strings, Strings) -> Status,
    pub compile: unsafe extern "C" fn(Handle, c_int, Strings) -> Status,
    pub destroy: unsafe extern "C" fn(*mut Handle) -> Status,
    pub log: Product,
    pub cubin: Product,
}

/// A library that says it is NVRTC. It is never unloaded.
#[derive(Debug)]
pub struct Loaded {
    library: &'static Library,
    pub version: Version,
    /// Its file, with links followed.
    pub path: PathBuf,
}

impl Loaded {
    pub fn open(name: &Path) -> Option<Self> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: loading NVRTC runs only its own initialisers. Every release has this function, and both pointers are valid.
        let (library, address) = unsafe {
            let library: &Library = Box::leak(Box::new(Library::new(name).ok()?));
            let version = *library
                .get::<unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status>("nvrtcVersion")
                .ok()?;
            (version(&mut major, &mut minor) == 0).then_some((library, version as *const c_void))?
        };
        let path = file_of(address).unwrap_or_else(|| name.into());
        let version = Version { major: major as u32, minor: minor as u32 };
        let loaded = Self { library, version, path: path.canonicalize().unwrap_or(path) };
        loaded.load_builtins();
        Some(loaded)
    }

    /// NVRTC asks the system's loader for this companion by name, which finds it only on the search path, or loaded.
    fn load_builtins(&self) {
        let Version { major, minor } = self.version;
        let name = match cfg!(windows) {
            true => format!("nvrtc-builtins64_{major}{minor}.dll"),
            false => format!("libnvrtc-builtins.so.{major}.{minor}"),
        };
        // SAFETY: it is part of NVRTC, and holds only data.
        std::mem::forget(unsafe { Library::new(self.path.with_file_name(name)) });
    }

    /// The compute capabilities that it compiles for.
    pub fn architectures(&self) -> Option<Vec<u32>> {
        type Fill = unsafe extern "C" fn(*mut c_int) -> Status;
        let mut count = 0;
        // SAFETY: those are their types, and the second fills as many entries as the first counts.
        unsafe {
            (self.get::<Fill>("nvrtcGetNumSupportedArchs")?(&mut count) == 0).then_some(())?;
            let mut list = vec![0; count as usize];
            (self.get::<Fill>("nvrtcGetSupportedArchs")?(list.as_mut_ptr()) == 0).then_some(())?;
            Some(list.into_iter().map(|number| number as u32).collect())
        }
    }

    pub fn functions(&self) -> Option<Functions> {
        // SAFETY: each field has its function's type.
        unsafe {
            Some(Functions {
                create: self.get("nvrtcCreateProgram")?,
                compile: self.get("nvrtcCompileProgram")?,
                destroy: self.get("nvrtcDestroyProgram")?,
                log: (self.get("nvrtcGetProgramLogSize")?, self.get("nvrtcGetProgramLog")?),
                cubin: (self.get("nvrtcGetCUBINSize")?, self.get("nvrtcGetCUBIN")?),
            })
        }
    }

    /// What tells this build from every other. NVRTC gives only two parts of its version, and a wheel's file name only
    /// one, but the file's length and headers differ: they hold the linker's build id or time.
    pub fn build(&self) -> io::Result<String> {
        let (file, mut headers) = (File::open(&self.path)?, Vec::new());
        let length = file.metadata()?.len();
        file.take(4096).read_to_end(&mut headers)?;
        Ok(format!("{length}-{}", hex::encode(&Sha256::digest(headers)[..8])))
    }

    /// `F` must be the type of the function of that `name`.
    unsafe fn get<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller has promised the type, and the library stays loaded.
        unsafe { self.library.get::<F>(name) }.ok().map(|symbol| *symbol)
    }
}

/// The file in which the system's loader found the function at `address`.
#[cfg(unix)]
fn file_of(address: *const c_void) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: the structure is plain data. On success its name is a string of the loader's, for a library that stays loaded.
    unsafe {
        let mut about: libc::Dl_info = std::mem::zeroed();
        let name =
            (libc::dladdr(address, &mut about) != 0).then(|| std::ffi::CStr::from_ptr(about.dli_fname))?;
        Some(std::ffi::OsStr::from_bytes(name.to_bytes()).into())
    }
}

/// On Windows every candidate is a whole path already.
#[cfg(not(unix))]
fn file_of(_: *const c_void) -> Option<PathBuf> {
    None
}
