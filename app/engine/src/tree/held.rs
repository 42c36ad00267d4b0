//! The leaves that are held for their proofs, since a stream cannot be read again.

/// Some leaves side by side, by ascending index.
#[derive(Default)]
pub struct HeldLeaves {
    bytes: Vec<u8>,
    /// Each one's index, and where it ends.
    ends: Vec<(u64, usize)>,
}

impl HeldLeaves {
    pub fn push(&mut self, index: u64, leaf: &[u8]) {
        self.bytes.extend_from_slice(leaf);
        self.ends.push((index, self.bytes.len()));
    }

    pub fn get(&self, index: u64) -> Option<&[u8]> {
        let at = self.ends.binary_search_by_key(&index, |end| end.0).ok()?;
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before].1);
        Some(&self.bytes[start..self.ends[at].1])
    }
}
