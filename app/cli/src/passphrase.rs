//! The passphrase of encrypted keys: from a file, or asked for on a terminal.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use hashgrove::{Error, Passphrase};
use hashgrove_io::{Secret, input_error};
use zeroize::Zeroizing;

use crate::console::{Console, one_line};
use crate::seeds::read_bytes;

#[derive(Args)]
#[group(skip)]
pub struct PassphraseFile {
    /// Read the key's passphrase from the first line of this file [default: ask, on a terminal]
    #[arg(long = "passphrase-file", id = "passphrase_file", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl PassphraseFile {
    /// The file's passphrase, if one is named.
    pub fn given(&self) -> Result<Option<Passphrase>, Error> {
        let Some(path) = &self.path else { return Ok(None) };
        let text = read_bytes(path, Secret::Credential)?;
        Ok(text.split(|byte| b"\r\n".contains(byte)).next().map(Passphrase::new))
    }

    /// What opens encrypted keys, if anything can.
    pub fn given_or_asked(&self, console: &Console) -> Result<Option<Passphrase>, Error> {
        let bar = console.bar();
        let ask = move |key: &str| bar.suspend(|| ask(&format!("Passphrase for {}: ", one_line(key))));
        Ok(self.given()?.or_else(|| io::stderr().is_terminal().then(|| Passphrase::asking(ask))))
    }
}

/// Asks twice, since a slip would lose the key.
pub fn ask_for_new() -> Result<Passphrase, Error> {
    if !io::stderr().is_terminal() {
        return Err(input_error("--encrypt asks on a terminal, and there is none; give --passphrase-file"));
    }
    let first = ask("Passphrase for the new key: ")?;
    if first != ask("The same again: ")? {
        return Err(input_error("the two passphrases differ, so no key was made"));
    }
    Ok(Passphrase::new(&*first))
}

fn ask(prompt: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let typed = rpassword::prompt_password(prompt).map(|text| Zeroizing::new(text.into_bytes()));
    typed
        .map_err(|cause| input_error(format!("cannot ask for a passphrase: {cause}; give --passphrase-file")))
}
