//! Secrets in hex, from the command line or a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hashgrove::Error;
use hashgrove_io::{Secret, decode_secret_hex, files, input_error};
use zeroize::Zeroizing;

use crate::inputs::is_dash;

/// Far above any seed or co-path in hex.
const MAX_FILE_BYTES: usize = 64 << 10;

type Seed = Zeroizing<Vec<u8>>;

/// Reads the seed of `--seed` or `--seed-file`, if either was given.
pub fn read_seed(hex: Option<&str>, file: Option<&Path>) -> Result<Option<Seed>, Error> {
    let joined = |text: Zeroizing<String>| {
        let mut digits = Zeroizing::new(String::with_capacity(text.len()));
        digits.extend(text.split_whitespace());
        digits
    };
    let from_file = file.map(|file| read_text(file, Secret::Seed)).transpose()?.map(joined);
    let seed = from_file.as_ref().map(|text| text.as_str()).or(hex).map(decode_secret_hex);
    seed.transpose().map_err(|error| input_error(format!("the seed is {error}")))
}

/// A seed a line.
pub fn read_copath(file: &Path) -> Result<Vec<Seed>, Error> {
    let seed = |(number, hex)| {
        decode_secret_hex(hex)
            .map_err(|error| input_error(format!("seed {number} of the co-path is {error}")))
    };
    (1..).zip(read_text(file, Secret::Seed)?.split_whitespace()).map(seed).collect()
}

/// The text of a short file that holds that kind of `secret`, or of standard input for `-`.
pub fn read_text(path: &Path, secret: Secret) -> Result<Zeroizing<String>, Error> {
    Ok(Zeroizing::new(String::from_utf8_lossy(&read_bytes(path, secret)?).into_owned()))
}

/// As [`read_text`], with any bytes that are not UTF-8 left as they are.
pub fn read_bytes(path: &Path, secret: Secret) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_FILE_BYTES + 1));
    let file = if is_dash(path) { files::stdin() } else { File::open(path) };
    let read =
        file.and_then(|file| files::decoded(file).take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| secret.unreadable(path, cause))? > MAX_FILE_BYTES {
        return Err(input_error(format!(
            "{} is over 64 KiB, too large for a seed or a password",
            path.display()
        )));
    }
    Ok(bytes)
}
