//! The leaves that a job lists, packed so that millions of short ones take no more memory than their text.

use std::borrow::Cow;
use std::path::Path;

use hashgrove::Error;
use hashgrove_io::{files, input_error};

use crate::field_bytes::Bytes;

/// The most that a `{"file":…}` may hold where it stands for one leaf.
const MAX_LEAF_FILE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct LeafList {
    /// Each leaf, or the path of its file, end to end.
    bytes: Vec<u8>,
    ends: Vec<u32>,
    is_file: Vec<bool>,
}

pub enum Item<'a> {
    Given(&'a [u8]),
    File(&'a Path),
}

impl LeafList {
    pub fn push(&mut self, leaf: &Bytes) {
        self.bytes.extend_from_slice(match leaf {
            Bytes::Given(bytes) => bytes,
            Bytes::File(path) => path.as_os_str().as_encoded_bytes(),
        });
        self.ends.push(self.bytes.len().try_into().expect("a job is far below 4 GiB"));
        self.is_file.push(leaf.file().is_some());
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.bytes.len() + self.count() * (size_of::<u32>() + size_of::<bool>())
    }

    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        (0..self.count()).map(|at| {
            let start = if at == 0 { 0 } else { self.ends[at - 1] };
            let bytes = &self.bytes[start as usize..self.ends[at] as usize];
            match self.is_file[at] {
                true => Item::File(str::from_utf8(bytes).expect("the path was a JSON string").as_ref()),
                false => Item::Given(bytes),
            }
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.items().filter_map(|item| if let Item::File(path) = item { Some(path) } else { None })
    }

    /// Each leaf's bytes. A file is read only in its turn, so that one at most is in memory.
    pub fn read(&self) -> impl Iterator<Item = Result<Cow<'_, [u8]>, Error>> {
        self.items().map(|item| match item {
            Item::Given(bytes) => Ok(bytes.into()),
            Item::File(path) => read_leaf_file(path).map(Cow::from),
        })
    }
}

pub fn read_leaf_file(path: &Path) -> Result<Vec<u8>, Error> {
    match files::read_up_to(path, MAX_LEAF_FILE_BYTES)? {
        bytes if bytes.len() > MAX_LEAF_FILE_BYTES => {
            Err(input_error(format!("{} is over 64 MiB, too long for a leaf", path.display())))
        }
        bytes => Ok(bytes),
    }
}
