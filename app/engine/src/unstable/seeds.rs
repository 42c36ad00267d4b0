//! What the commands and the jobs of GGM trees share.

use std::io::Write;

use hashgrove_io::files::{Output, Unwritten};
use zeroize::Zeroizing;

use crate::{Engine, Error, ExpandRequest, GgmScheme};

/// The bytes of the result, or what is wrong with the request.
pub fn result_bytes(request: &ExpandRequest) -> Result<u128, Error> {
    request.result_bytes()
}

/// Streams the leaves to `sink`. It should not be buffered, since nobody would wipe that copy.
pub fn write(engine: &Engine, request: ExpandRequest, sink: &mut dyn Write) -> Result<(), Unwritten> {
    engine.expand_in_chunks(request, |leaves| sink.write_all(leaves).map_err(Unwritten::Writing))?;
    sink.flush().map_err(Unwritten::Writing)
}

/// The same to `output`, unless its disk has no room.
pub fn write_file(engine: &Engine, request: ExpandRequest, output: &Output) -> Result<(), Unwritten> {
    output.check_room(request.result_bytes()?)?;
    let mut file = output.open()?;
    write(engine, request, &mut file)?;
    Ok(file.finish().map(drop)?)
}

/// A co-path's seeds side by side, if each is of the right length.
pub fn join_copath(scheme: GgmScheme, seeds: &[Zeroizing<Vec<u8>>]) -> Result<Zeroizing<Vec<u8>>, Error> {
    for (number, seed) in (1..).zip(seeds) {
        scheme.check_seed(format_args!("seed {number} of the co-path"), seed)?;
    }
    Ok(Zeroizing::new(Vec::from_iter(seeds.iter().map(|seed| &seed[..])).concat()))
}
