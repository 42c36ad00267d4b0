//! Secrets in hex, from the command line or a file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use hashgrove::Error;
use hashgrove::unstable::{decode_hex, input_error};
use zeroize::Zeroizing;

use crate::inputs::is_dash;

/// Far above any seed or co-path in hex.
const MAX_FILE_BYTES: usize = 64 << 10;

type Secret = Zeroizing<Vec<u8>>;

/// From `--seed` or `--seed-file`, if either was given.
pub fn read_seed(hex: Option<&str>, file: Option<&Path>) -> Result<Option<Secret>, Error> {
    let joined = |text: Zeroizing<String>| Zeroizing::new(text.split_whitespace().collect::<String>());
    let from_file = file.map(read_text).transpose()?.map(joined);
    let seed = from_file.as_ref().map(|text| text.as_str()).or(hex).map(decode_hex);
    seed.transpose().map_err(|error| input_error(format!("the seed is {error}")))
}

/// A seed a line.
pub fn read_copath(file: &Path) -> Result<Vec<Secret>, Error> {
    let seed = |(number, hex)| {
        decode_hex(hex).map_err(|error| input_error(format!("seed {number} of the co-path is {error}")))
    };
    (1..).zip(read_text(file)?.split_whitespace()).map(seed).collect()
}

fn read_text(path: &Path) -> Result<Zeroizing<String>, Error> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_FILE_BYTES + 1));
    let mut read = |source: &mut dyn Read| source.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    let length = if is_dash(path) {
        read(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read(&mut file))
    };
    if length.map_err(|cause| input_error(format!("cannot read {}: {cause}", path.display())))?
        > MAX_FILE_BYTES
    {
        return Err(input_error(format!("{} is over 64 KiB, too large for seeds in hex", path.display())));
    }
    Ok(Zeroizing::new(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
