//! Leaves that come one by one: checking each, and keeping them side by side.

use hashgrove_core::merkle::Spec;

/// Neighbouring leaves that have been checked.
#[derive(Default)]
pub struct Block {
    /// The leaves, and then any bytes of one that is being made.
    pub bytes: Vec<u8>,
    /// Where each leaf ends.
    ends: Vec<usize>,
}

/// What each leaf of a tree must meet.
#[derive(Clone, Copy)]
pub struct Rules {
    spec: Spec,
    /// The length of the leaves so far, where they must all have one.
    pub length: Option<usize>,
}

impl Block {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn leaf(&self, index: usize) -> &[u8] {
        &self.bytes[self.start_of(index)..self.ends[index]]
    }

    pub fn leaves(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count()).map(|index| self.leaf(index))
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    /// Drops the bytes that have been added since the last leaf.
    pub fn abandon_leaf(&mut self) {
        self.bytes.truncate(self.start_of(self.count()));
    }

    /// Makes a leaf of the bytes that have been added since the last, if they meet the `rules`.
    pub fn end_leaf(&mut self, rules: &mut Rules) -> Result<(), String> {
        rules.check(&self.bytes[self.start_of(self.count())..])?;
        self.ends.push(self.bytes.len());
        Ok(())
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

impl Rules {
    pub fn new(spec: Spec) -> Self {
        Self { spec, length: None }
    }

    pub fn takes_any_length(&self) -> bool {
        self.spec.takes_any_length()
    }

    fn check(&mut self, leaf: &[u8]) -> Result<(), String> {
        let kind = self.spec.kind;
        if self.length == Some(leaf.len()) {
            return kind.suite.field().map_or(Ok(()), |field| field.check_canonical(leaf));
        }
        self.spec.check_leaf(leaf)?;
        if let Some(length) = self.length {
            return Err(format!(
                "it has {}, and those before it have {}",
                kind.amount(leaf.len()),
                kind.amount(length)
            ));
        }
        self.length = (!self.spec.takes_any_length()).then_some(leaf.len());
        Ok(())
    }
}
