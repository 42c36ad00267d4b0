//! Which of a key's indices a key file may use. A key that has never been split has them all, and no record of that.

use std::io;

use hashgrove_core::stateful::Scheme;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::file::{Header, SPLIT_VERSION, VERSION_AT, corrupt};
use super::state::{BLOCK_BYTES, Disk, State, place_of};
use crate::Error;

/// What a part keeps for life, and shares only with its copies. A part that was split off sorts after its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId {
    /// The part's lowest index.
    pub first: u64,
    /// How many splits lie between it and the key as it was made. A part may take every index of its source.
    pub generation: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub id: PartId,
    /// One past its highest index. Splitting lowers it.
    pub end: u64,
}

impl Part {
    pub fn whole(scheme: Scheme) -> Self {
        Self::up_to(scheme.capacity())
    }

    /// All the indices of a key that has so many.
    pub fn up_to(end: u64) -> Self {
        Self { id: PartId { first: 0, generation: 0 }, end }
    }

    /// The part that a key file with these `contents` holds: the shorter of its intact copies.
    pub fn find(header: &Header, contents: &[u8]) -> Result<Self, Error> {
        let good = places(header).into_iter().filter_map(|at| Self::decode(header, contents.get(at..)?));
        match good.min_by_key(|part| part.end) {
            Some(part) => Ok(part),
            None if contents[VERSION_AT] == SPLIT_VERSION => {
                Err(corrupt("neither copy of its range of indices is intact"))
            }
            None => Ok(Self::whole(header.key.scheme)),
        }
    }

    /// Writes both copies, and then marks the file as split.
    pub fn store(&self, header: &Header, mut disk: impl Disk) -> io::Result<()> {
        places(header).into_iter().try_for_each(|at| disk.write_durably(at, &self.encode(header)))?;
        disk.write_durably(VERSION_AT, &[SPLIT_VERSION])
    }

    /// The whole file of a new key that has this part, and starts from its source's `state`.
    pub fn new_file(&self, header: &Header, state: &State) -> Zeroizing<Vec<u8>> {
        let (start, record, places) = (state.new_file(header), self.encode(header), places(header));
        let mut contents = Zeroizing::new(vec![0; places[1] + record.len()]);
        for (at, bytes) in
            [(0, &start[..]), (VERSION_AT, &[SPLIT_VERSION]), (places[0], &record), (places[1], &record)]
        {
            contents[at..][..bytes.len()].copy_from_slice(bytes);
        }
        contents
    }

    fn encode(&self, header: &Header) -> Vec<u8> {
        let fields =
            [&self.id.first.to_be_bytes()[..], &self.id.generation.to_be_bytes(), &self.end.to_be_bytes()]
                .concat();
        let checksum = Sha256::new().chain_update(header.checksum).chain_update(&fields).finalize();
        [&fields[..], &checksum].concat()
    }

    fn decode(header: &Header, record: &[u8]) -> Option<Self> {
        let (first, rest) = record.split_first_chunk()?;
        let (generation, rest) = rest.split_first_chunk()?;
        let id = PartId { first: u64::from_be_bytes(*first), generation: u32::from_be_bytes(*generation) };
        let part = Self { id, end: u64::from_be_bytes(*rest.first_chunk()?) };
        (record.starts_with(&part.encode(header))
            && (id.first..=header.key.scheme.capacity()).contains(&part.end))
        .then_some(part)
    }
}

/// Each copy has a block of its own, after those of the state.
fn places(header: &Header) -> [usize; 2] {
    [0, BLOCK_BYTES].map(|offset| place_of(header, 2) + offset)
}
