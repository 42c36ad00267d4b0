//! What changes in a key file with each signing: two checksummed copies of the state, each in disk blocks of its own.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use hashgrove_core::stateful::{Link, Node};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::file::{Checksum, Header, corrupt};
use crate::Error;

/// A write that is torn may spoil all of its block.
pub const BLOCK_BYTES: usize = 4096;

#[derive(Clone, PartialEq)]
pub struct State {
    /// The lowest index that has never been handed out.
    pub next: u64,
    /// A link for each tree below the top that [`linked`](Self::linked) goes through.
    pub links: Vec<Link>,
}

/// A state as it was found.
pub struct Stored {
    pub state: State,
    /// A copy that holds it. That one is replaced last, so that a torn write leaves a good copy.
    good_copy: usize,
}

/// The storage behind a key file: a real file, or in tests one that fails.
pub trait Disk {
    /// Returns once the bytes would outlive a loss of power.
    fn write_durably(&mut self, at: usize, bytes: &[u8]) -> io::Result<()>;
}

impl Disk for &File {
    fn write_durably(&mut self, at: usize, bytes: &[u8]) -> io::Result<()> {
        self.seek(SeekFrom::Start(at as u64))?;
        self.write_all(bytes)?;
        self.sync_all()
    }
}

impl State {
    /// The last index that was handed out, or the first if none was.
    pub fn linked(&self) -> u64 {
        self.next.saturating_sub(1)
    }

    fn encode(&self, header: &Header) -> Vec<u8> {
        let mut bytes = self.next.to_be_bytes().to_vec();
        self.links.iter().for_each(|link| bytes.extend(link.root.iter().chain(&link.part)));
        let checksum = Sha256::new().chain_update(header.checksum).chain_update(&bytes).finalize();
        [&bytes[..], &checksum].concat()
    }

    fn decode(header: &Header, copy: &[u8]) -> Option<Self> {
        let (next, mut rest) = copy.split_first_chunk()?;
        let link = |(root, part)| {
            Some(Link { root: Node::new(rest.split_off(..root)?), part: rest.split_off(..part)?.to_vec() })
        };
        let links = link_sizes(header).map(link).collect::<Option<_>>()?;
        Some(Self { next: u64::from_be_bytes(*next), links })
            .filter(|own| copy.starts_with(&own.encode(header)))
    }

    /// The whole file of a new key.
    pub fn new_file(&self, header: &Header) -> Zeroizing<Vec<u8>> {
        let (start, copy) = (header.encode(), self.encode(header));
        let mut contents = Zeroizing::new(vec![0; place_of(header, 1) + copy.len()]);
        for (at, bytes) in [(0, &*start), (place_of(header, 0), &copy), (place_of(header, 1), &copy)] {
            contents[at..][..bytes.len()].copy_from_slice(bytes);
        }
        contents
    }
}

/// The bytes of each link's root and part.
fn link_sizes(header: &Header) -> impl Iterator<Item = (usize, usize)> {
    let scheme = header.key.scheme;
    (1..scheme.levels()).map(move |level| (scheme.set(level).n, scheme.set(level - 1).part_bytes()))
}

/// Where that `copy` of the state starts. With 2, it is where whatever follows them does.
pub fn place_of(header: &Header, copy: usize) -> usize {
    let links: usize = link_sizes(header).map(|(root, part)| root + part).sum();
    BLOCK_BYTES + copy * (size_of::<u64>() + links + size_of::<Checksum>()).next_multiple_of(BLOCK_BYTES)
}

impl Stored {
    /// The higher of the good copies in a key file's `contents`.
    pub fn find(header: &Header, contents: &[u8]) -> Result<Self, Error> {
        let read = |copy| {
            Some(Self {
                state: State::decode(header, contents.get(place_of(header, copy)..)?)?,
                good_copy: copy,
            })
        };
        let highest = (0..2).filter_map(read).max_by_key(|stored| stored.state.next);
        highest.ok_or_else(|| corrupt("neither copy of its state is intact"))
    }

    /// Replaces both copies. Only then may anything be released that `state` has used up.
    pub fn replace(self, header: &Header, state: &State, mut disk: impl Disk) -> io::Result<()> {
        let (bytes, in_turn) = (state.encode(header), [1 - self.good_copy, self.good_copy]);
        in_turn.into_iter().try_for_each(|copy| disk.write_durably(place_of(header, copy), &bytes))
    }
}

#[cfg(test)]
mod tests {
    use hashgrove_core::stateful::{PrivateKey, Scheme};

    use super::*;

    /// Loses power after so many bytes, and leaves rubbish in the next.
    struct Failing<'a>(&'a mut [u8], usize);

    impl Disk for Failing<'_> {
        fn write_durably(&mut self, at: usize, bytes: &[u8]) -> io::Result<()> {
            for (place, &byte) in self.0[at..].iter_mut().zip(bytes) {
                *place = if self.1 == 0 { !byte } else { byte };
                self.1 = self.1.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
            }
            Ok(())
        }
    }

    fn header(name: &str, seed: u8) -> Header {
        Header::new(PrivateKey::new(Scheme::named(name).unwrap(), &[seed; 40]).unwrap(), Node::new(&[1; 24]))
    }

    fn state(header: &Header, next: u8) -> State {
        let link = |(root, part)| Link { root: Node::new(&vec![next; root]), part: vec![next; part] };
        State { next: next.into(), links: link_sizes(header).map(link).collect() }
    }

    /// The state after a write that gets so many `bytes` far. That is the new one if the write said so.
    fn write(header: &Header, file: &mut [u8], next: u8, bytes: usize) -> u64 {
        let (old, new) = (Stored::find(header, file).unwrap(), state(header, next));
        let before = old.state.clone();
        let written = old.replace(header, &new, Failing(file, bytes));
        assert_eq!(written.is_ok(), bytes >= 2 * new.encode(header).len());
        let after = Stored::find(header, file).unwrap().state;
        assert!(after == new || after == before && written.is_err());
        after.next
    }

    #[test]
    fn a_write_that_is_torn_at_any_byte_leaves_the_old_state_or_the_new() {
        let header = header("hss-sha256-m24-h5-w8-h5-w8", 7);
        let copy = state(&header, 0).encode(&header).len();
        for bytes in 0..=2 * copy {
            let mut file = state(&header, 30).new_file(&header);
            assert_eq!(write(&header, &mut file, 40, bytes), if bytes < copy { 30 } else { 40 });
        }
    }

    #[test]
    fn so_does_a_second_torn_write_after_the_first() {
        let header = header("lms-sha256-m24-h10-w8", 7);
        let tears = || 0..=2 * state(&header, 0).encode(&header).len();
        for (first, second) in tears().flat_map(|first| tears().map(move |second| (first, second))) {
            let mut file = state(&header, 1).new_file(&header);
            assert!(write(&header, &mut file, 2, first) <= write(&header, &mut file, 3, second));
        }
    }

    #[test]
    fn no_damage_to_one_byte_takes_a_key_back() {
        let header = header("lms-sha256-m24-h10-w8", 7);
        let mut file = state(&header, 1).new_file(&header);
        write(&header, &mut file, 2, usize::MAX);
        for at in 0..file.len() {
            file[at] ^= 1;
            let found = Header::decode(&file).and_then(|header| Stored::find(&header, &file));
            let expected = (at >= header.encode().len()).then_some(2);
            assert_eq!(found.ok().map(|stored| stored.state.next), expected, "{at}");
            file[at] ^= 1;
        }
    }

    #[test]
    fn another_keys_state_is_refused() {
        let [own, other] = [7, 8].map(|seed| header("lms-sha256-m24-h10-w8", seed));
        assert!(Stored::find(&own, &state(&other, 0).new_file(&other)).is_err());
    }
}
