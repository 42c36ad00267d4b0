//! What the commands and the jobs of GGM trees share.

use std::io::Write;

use hashgrove::{Engine, Error, ExpandRequest, GgmScheme};
use hashgrove_core::text::counted;
use hashgrove_io::files::{Output, Unwritten};
use hashgrove_io::input_error;
use zeroize::Zeroizing;

/// Streams the leaves to `sink`. It should not be buffered, since nobody would wipe that copy.
pub fn write(engine: &Engine, request: ExpandRequest, sink: &mut dyn Write) -> Result<(), Unwritten> {
    engine.expand_in_chunks(request, |leaves| sink.write_all(leaves).map_err(Unwritten::Writing))?;
    sink.flush().map_err(Unwritten::Writing)
}

/// Streams the leaves to `output`, unless its disk has no room.
pub fn write_file(engine: &Engine, request: ExpandRequest, output: &Output) -> Result<(), Unwritten> {
    output.check_room(request.result_bytes()?)?;
    let mut file = output.open()?;
    write(engine, request, &mut file)?;
    Ok(file.finish().map(drop)?)
}

/// A co-path's seeds side by side, if each is of the right length.
pub fn join_copath(scheme: GgmScheme, seeds: &[impl AsRef<[u8]>]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let seeds = Vec::from_iter(seeds.iter().map(AsRef::as_ref));
    for (number, seed) in (1..).zip(&seeds) {
        if seed.len() != scheme.seed_len() {
            let (given, needed) = (counted(seed.len(), "byte"), scheme.seed_len());
            return Err(input_error(format!(
                "seed {number} of the co-path is {given}, and a seed of {scheme} is {needed}"
            )));
        }
    }
    Ok(Zeroizing::new(seeds.concat()))
}
