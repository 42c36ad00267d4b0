//! Copies of the messages that can be read only once, for when several keys must each read them.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use hashgrove::{Error, Message};
use hashgrove_io::files::{self, TemporaryFolder};
use hashgrove_io::{input_error, read_error};

use crate::inputs::{Input, is_dash};

#[derive(Default)]
pub struct Copies {
    _folder: Option<TemporaryFolder>,
    paths: HashMap<PathBuf, PathBuf>,
}

impl Copies {
    /// Copies each of `inputs` that is a pipe. A folder has none.
    pub fn of_pipes(inputs: &[Input]) -> Result<Self, Error> {
        let named = inputs.iter().filter(|input| input.listing.is_none() && input.message().is_ok());
        let pipes =
            named.map(|input| &input.file).filter(|file| is_dash(file) || file.exists() && !file.is_file());
        let pipes = Vec::from_iter(pipes);
        if pipes.is_empty() {
            return Ok(Self::default());
        }
        let folder =
            TemporaryFolder::create().map_err(|cause| input_error(format!("cannot copy a pipe: {cause}")))?;
        let mut paths = HashMap::new();
        for (number, pipe) in pipes.into_iter().enumerate() {
            let path = folder.path().join(number.to_string());
            let source = if is_dash(pipe) { files::stdin() } else { File::open(pipe) };
            source
                .and_then(|mut source| io::copy(&mut source, &mut File::create_new(&path)?))
                .map_err(|cause| read_error(pipe, cause))?;
            paths.insert(pipe.clone(), path);
        }
        Ok(Self { _folder: Some(folder), paths })
    }

    /// The contents of `input`, from its copy if it has one.
    pub fn message<'a>(&'a self, input: &'a Input) -> Result<Message<'a>, Error> {
        self.paths.get(&input.file).map_or_else(|| input.message(), |copy| Ok(Message::file(copy)))
    }
}
