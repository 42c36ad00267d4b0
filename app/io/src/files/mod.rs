//! Users' files. [`Output`] writes every one, by one rule that is checked before any work is done:
//!
//! - It never replaces an input of the same run, or a file that holds a private key or a seed.
//! - A path that hashgrove derived is never written through a link, must be a regular file, and is replaced only if
//!   it looks like ours.
//! - A file appears complete or not at all, and an interrupt leaves nothing behind.

mod folder;
mod identity;
mod key_pair;
mod log;
mod output;
mod private;
mod read;
mod rule;
mod secrets;
mod streams;
pub(crate) mod temporary;

pub use self::folder::{create_folder_below, lock_file};
pub use self::identity::{FileSet, file_behind, is_same_file, is_stdout, stdout_is_redirected_to};
pub use self::key_pair::{KeyPairOutput, check_key_pair, public_key_path};
pub use self::output::{OpenOutput, Output, Unwritten};
pub use self::private::is_readable_by_others;
pub use self::read::{check_opens, decoded, open_regular, read_in_pieces, read_regular, read_up_to};
pub use self::rule::Ours;
pub use self::streams::{stdin, stdout};
pub use self::temporary::TemporaryFolder;
