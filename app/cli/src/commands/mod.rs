//! One module for each command: its options, and what it does with them.

mod ablate;
pub mod batch;
pub mod bench;
pub mod doctor;
pub mod ggm;
pub mod gui;
pub mod key_indices;
pub mod key_info;
pub mod keygen;
pub mod list;
pub mod profiles;
pub mod sign;
mod signing;
pub mod tree;
pub mod tune;
pub mod verify;
pub mod worker;

use std::path::Path;

use hashgrove::{Error, Key, Passphrase, SchemeName};
use hashgrove_core::catalogue::{Entry, INSECURE_TREES};
use hashgrove_io::{files, read_error};

use crate::console::Console;
use crate::inputs::is_dash;

fn read_key(
    path: &Path,
    scheme: Option<SchemeName>,
    passphrase: Option<&Passphrase>,
    console: &Console,
) -> Result<Key, Error> {
    let (key, name) = if is_dash(path) {
        let name = Path::new("standard input");
        let stdin = files::stdin().map_err(|cause| read_error(name, cause))?;
        (Key::read_from(stdin, name, scheme, passphrase)?, name)
    } else {
        (Key::read(path, scheme, passphrase)?, path)
    };
    key.warning(name).into_iter().for_each(|warning| console.say(warning));
    Ok(key)
}

/// Warns of an insecure tree. The commands that time kernels need this, since the engine builds no tree for them.
fn warn_if_insecure(scheme: Entry, console: &Console) {
    if scheme.is_insecure() {
        console.say(INSECURE_TREES);
    }
}
