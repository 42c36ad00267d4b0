//! Standard input and output without the standard library's buffers, which nobody would wipe.

use std::fs::File;
use std::io;

use same_file::Handle;

/// Standard input, unbuffered.
pub fn stdin() -> io::Result<File> {
    Handle::stdin()?.as_file().try_clone()
}

/// Standard output, unbuffered.
pub fn stdout() -> io::Result<File> {
    Handle::stdout()?.as_file().try_clone()
}
