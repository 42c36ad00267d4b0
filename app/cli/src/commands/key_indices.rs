//! `hashgrove key split` and `hashgrove key skip`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use hashgrove::{Error, Key, StatefulKey};
use hashgrove_batch::whole_number;
use hashgrove_io::{files, input_error};
use serde_json::json;

use crate::args::Global;
use crate::console::{Console, Stop, counted, one_line, shown};
use crate::inputs::is_dash;

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove key split boot.key --count 10000 --out spare.key   # then move spare.key to a safe, or another machine

Both files sign under the same public key, each with indices of its own.")]
pub struct Split {
    /// A stateful private key
    key: PathBuf,
    /// How many of its last unused indices to move
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    count: u64,
    /// Write the new key file here, and its public key to NEW.pub
    #[arg(long, short, value_name = "NEW")]
    out: PathBuf,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  hashgrove key skip boot.key --count 500   # a copy on another machine may have made up to 500 signatures")]
pub struct Skip {
    /// A stateful private key
    key: PathBuf,
    /// How many of its next unused indices to give up
    #[arg(long, value_name = "N", value_hint = ValueHint::Other)]
    count: u64,
}

pub fn split(
    Split { key: path, count, out }: &Split,
    global: &Global,
    console: &mut Console,
) -> Result<(), Stop> {
    if files::is_stdout(out) {
        return Err(
            input_error("a stateful key lives in a file, and cannot be printed; give --out NEW").into()
        );
    }
    let (mut key, engine) = (open(path, console)?, global.engine(console)?);
    engine.split_stateful_key(&mut key, *count, out)?;
    let left = engine.signatures_left(&key)?;
    let json = json!({
        "ok": true, "key_file": shown(path), "signatures_left": whole_number(left),
        "new_key_file": shown(out), "new_signatures_left": whole_number(*count),
    });
    console.print(|printer| {
        printer.result(format_args!("{}\n{}", has_left(path, left), has_left(out, *count)), json)
    })
}

pub fn skip(Skip { key: path, count }: &Skip, global: &Global, console: &mut Console) -> Result<(), Stop> {
    let (mut key, engine) = (open(path, console)?, global.engine(console)?);
    engine.skip_indices(&mut key, *count)?;
    let left = engine.signatures_left(&key)?;
    let json = json!({"ok": true, "key_file": shown(path), "signatures_left": whole_number(left)});
    console.print(|printer| printer.result(has_left(path, left), json))
}

fn open(path: &Path, console: &Console) -> Result<StatefulKey, Error> {
    if is_dash(path) {
        return Err(input_error("a stateful key's indices are in its own file; name that"));
    }
    match super::read_key(path, None, None, console)? {
        Key::Stateful(_) => StatefulKey::open(path),
        _ => Err(input_error(format!(
            "{}: only the private key of a stateful scheme has indices",
            shown(path)
        ))),
    }
}

fn has_left(path: &Path, signatures: u64) -> String {
    one_line(format_args!("{}: {} left", shown(path), counted(signatures as usize, "signature")))
}
