//! Where a job says that its leaves are.

use std::path::{Path, PathBuf};

use hashgrove::{Engine, Error, Leaves};
use hashgrove_core::merkle::Spec;
use hashgrove_io::{files, input_error};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::field_bytes::Bytes;
use crate::leaf_file::{Contents, Description, Format};
use crate::leaf_list::{LeafList, read_leaf_file};
use crate::values::{bytes, check_path, for_each_item};

/// Far above any digest. The start of a longer file is enough to show that it is none.
const MAX_DIGEST_FILE_BYTES: usize = 64 << 10;

/// `B` is a string of bytes: as it was written, and then with any file read.
pub enum Source<B> {
    List(LeafList),
    File(PathBuf, Format),
    /// The contents of such a file, which a submitter has read.
    Contents(B, Format),
}

impl Source<Bytes> {
    pub fn parse(value: &RawValue, spec: Spec) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct LeafFile {
            file: PathBuf,
            format: Option<String>,
            leaf_bytes: Option<usize>,
            types: Option<String>,
            header: Option<bool>,
            exact_amounts: Option<bool>,
        }
        if value.get().starts_with('[') {
            let mut leaves = LeafList::default();
            for_each_item(value, |item| bytes(item).map(|leaf| leaves.push(&leaf)))?;
            return Ok(Self::List(leaves));
        }
        let LeafFile { file, format, leaf_bytes, types, header, exact_amounts } =
            serde_json::from_str(value.get()).map_err(|cause| {
                let cause = if value.get().starts_with('{') { format!(": {cause}") } else { String::new() };
                input_error(format!(
                    r#"expected a list, or {{"file":"path"}} with any format, leaf_bytes and types{cause}"#
                ))
            })?;
        let description =
            Description { format, leaf_bytes, types, header, exact_amounts: exact_amounts.unwrap_or(false) };
        let format = description.format(spec, Some(&file))?;
        Ok(Self::File(check_path(file)?, format))
    }

    pub fn files_read(&self) -> Box<dyn Iterator<Item = &Path> + '_> {
        match self {
            Self::List(leaves) => Box::new(leaves.files()),
            Self::File(path, _) => Box::new([&**path].into_iter()),
            Self::Contents(bytes, _) => Box::new(bytes.file().into_iter()),
        }
    }

    pub fn load(self) -> Result<Source<Vec<u8>>, Error> {
        Ok(match self {
            Self::List(leaves) => Source::List(leaves),
            Self::File(path, format) => Source::File(path, format),
            Self::Contents(bytes, format) => Source::Contents(load_leaf(bytes)?, format),
        })
    }
}

impl Source<Vec<u8>> {
    /// About the length of all its leaves.
    pub fn bytes(&self) -> usize {
        match self {
            Self::List(leaves) => leaves.bytes(),
            Self::File(path, _) => path.metadata().map_or(0, |about| about.len() as usize),
            Self::Contents(bytes, _) => bytes.len(),
        }
    }

    pub fn leaves<'a>(&'a self, spec: Spec, engine: &'a Engine) -> Leaves<'a> {
        match self {
            Self::List(leaves) => Leaves::each(leaves.read()),
            Self::File(path, format) => format.leaves(spec, Contents::File(path), engine),
            Self::Contents(bytes, format) => format.leaves(spec, Contents::Bytes(bytes), engine),
        }
    }
}

/// One leaf, from its file if it has one.
pub fn load_leaf(bytes: Bytes) -> Result<Vec<u8>, Error> {
    match bytes {
        Bytes::Given(bytes) => Ok(bytes.into_public()),
        Bytes::File(path) => read_leaf_file(&path),
    }
}

/// One digest, from its file if it has one.
pub fn load_digest(bytes: Bytes) -> Result<Vec<u8>, Error> {
    match bytes {
        Bytes::File(path) => files::read_up_to(&path, MAX_DIGEST_FILE_BYTES),
        given => load_leaf(given),
    }
}
