//! Files that only their owner can read.

use std::fs::File;
use std::io;
use std::path::Path;

/// Makes a file at `path`, where nothing may be, to read and write. A private one is so from its first moment.
pub(super) fn create_new(path: &Path, is_private: bool) -> io::Result<File> {
    match is_private {
        true => create_private(path),
        false => File::create_new(path),
    }
}

/// Whether the permissions of the regular file at `path` let other users read it. Only Unix is asked.
pub fn is_readable_by_others(#[cfg_attr(not(unix), expect(unused))] path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|about| about.is_file() && std::os::unix::fs::MetadataExt::mode(&about) & 0o044 != 0);
    #[cfg(not(unix))]
    return false;
}

#[cfg(unix)]
pub(super) fn owner_only() -> std::fs::OpenOptions {
    let mut options = File::options();
    std::os::unix::fs::OpenOptionsExt::mode(options.read(true).write(true), 0o600);
    options
}

#[cfg(unix)]
fn create_private(path: &Path) -> io::Result<File> {
    owner_only().create_new(true).open(path)
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot create a file with an access list")]
fn create_private(path: &Path) -> io::Result<File> {
    use std::os::windows::ffi::OsStrExt;
    use std::os::windows::io::{HandleOrInvalid, OwnedHandle};
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE, LocalFree};
    use windows_sys::Win32::Security::Authorization::{
        ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
    };
    use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
    use windows_sys::Win32::Storage::FileSystem::{
        CREATE_NEW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE,
    };

    // Nothing is inherited from the folder, and the owner and the system have full access.
    let access_list = windows_sys::w!("D:P(A;;FA;;;OW)(A;;FA;;;SY)");
    // The canonical form of the folder lifts the limit of 260 characters.
    let folder = std::fs::canonicalize(super::identity::folder_of(path))?;
    let full = folder.join(path.file_name().ok_or(io::ErrorKind::InvalidFilename)?);
    let name = Vec::from_iter(full.as_os_str().encode_wide().chain([0]));

    let mut descriptor = null_mut();
    // SAFETY: both strings end with NUL and outlive their calls. The descriptor is freed once, after its only use, and
    // the handle is new, so nothing else owns it.
    unsafe {
        if ConvertStringSecurityDescriptorToSecurityDescriptorW(
            access_list,
            SDDL_REVISION_1,
            &mut descriptor,
            null_mut(),
        ) == 0
        {
            return Err(io::Error::last_os_error());
        }
        let attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: descriptor,
            bInheritHandle: 0,
        };
        let (access, sharing) =
            (GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
        let handle = CreateFileW(
            name.as_ptr(),
            access,
            sharing,
            &attributes,
            CREATE_NEW,
            FILE_ATTRIBUTE_NORMAL,
            null_mut(),
        );
        let created = OwnedHandle::try_from(HandleOrInvalid::from_raw_handle(handle))
            .map_err(|_| io::Error::last_os_error());
        LocalFree(descriptor);
        created.map(File::from)
    }
}
