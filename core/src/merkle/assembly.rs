//! From scattered nodes to a root, level by level: the top of a tree, its ragged edge, and all of a sparse one.

use super::{Digest, Edge, Folded, MAX_HEIGHT, TreeKind};

/// A node's index within its level, and its digest.
type Placed = (u64, Digest);

/// The leaves whose paths will be asked for.
#[derive(Clone)]
pub enum Wanted {
    /// Every leaf.
    All,
    /// The leaves at these indices, which ascend.
    Only(Vec<u64>),
}

impl Wanted {
    /// Those of the leaves in `range` that are wanted.
    pub fn among(&self, range: std::ops::Range<u64>) -> Box<dyn Iterator<Item = u64> + '_> {
        let Self::Only(leaves) = self else { return Box::new(range) };
        let place = |bound| leaves.partition_point(|&leaf| leaf < bound);
        Box::new(leaves[place(range.start)..place(range.end)].iter().copied())
    }

    /// Whether a wanted leaf lies below node `index` of `level`.
    pub fn is_below(&self, level: u32, index: u64) -> bool {
        let Self::Only(leaves) = self else { return true };
        leaves.binary_search_by_key(&index, |leaf| leaf.unbounded_shr(level)).is_ok()
    }
}

/// Some of a tree's nodes: for each level, by ascending index.
pub struct Nodes(Vec<Vec<Placed>>);

impl Default for Nodes {
    fn default() -> Self {
        Self(vec![Vec::new(); MAX_HEIGHT as usize + 1])
    }
}

impl Nodes {
    /// Node `index` of `level`, if it is among them.
    pub fn get(&self, level: u32, index: u64) -> Option<Digest> {
        let nodes = &self.0[level as usize];
        nodes.binary_search_by_key(&index, |node| node.0).ok().map(|at| nodes[at].1)
    }

    /// The siblings of `leaf` on these `levels`. It must have been [`Wanted`].
    pub fn path(
        &self,
        kind: &TreeKind,
        leaf: u64,
        levels: std::ops::Range<u32>,
    ) -> impl Iterator<Item = Digest> {
        levels.filter_map(move |level| {
            let own = || self.get(level, leaf >> level).expect("the ancestors of a wanted leaf are kept");
            self.get(level, leaf >> level ^ 1).or_else(|| kind.stand_in(level, own))
        })
    }
}

/// A tree that is being put together, from left to right.
pub struct Assembly {
    kind: &'static TreeKind,
    wanted: Wanted,
    /// The nodes that have no parent yet.
    given: Nodes,
    /// The nodes that a wanted authentication path needs.
    kept: Nodes,
    has_duplicate_siblings: bool,
}

/// A finished tree.
pub struct Finished {
    /// The root, unless there are no leaves and the kind has no empty tree.
    pub root: Option<Digest>,
    /// Whether its edge duplicates, and two real siblings among the given nodes or above them are equal.
    pub has_duplicate_siblings: bool,
    /// The nodes of the wanted paths.
    pub nodes: Nodes,
}

impl Assembly {
    /// A tree with no nodes yet.
    pub fn new(kind: &'static TreeKind, wanted: Wanted) -> Self {
        Self { kind, wanted, given: Nodes::default(), kept: Nodes::default(), has_duplicate_siblings: false }
    }

    /// The leaves whose paths will be asked for.
    pub fn wanted(&self) -> &Wanted {
        &self.wanted
    }

    /// Adds a subtree whose root is node `index` of `level`. It lies right of all so far, and is no taller than any.
    pub fn add(&mut self, level: u32, index: u64, subtree: &Folded) {
        self.given.0[level as usize].push((index, subtree.root));
        for (depth, nodes) in (1..).zip(subtree.levels()) {
            self.keep(level - depth, (index << depth..).zip(nodes.iter().copied()));
        }
    }

    fn keep(&mut self, level: u32, nodes: impl Iterator<Item = Placed>) {
        self.kept.0[level as usize]
            .extend(nodes.filter(|&(index, _)| self.wanted.is_below(level + 1, index / 2)));
    }

    /// The most nodes that any level will have.
    pub fn breadth(&self) -> usize {
        self.given.0.iter().map(Vec::len).sum()
    }

    /// The lowest level that has 2<sup>`height`</sup> roots of subtrees or more.
    pub fn level_to_fold(&self, height: u32) -> Option<u32> {
        let is_full = |nodes: &[Placed]| nodes.len() >> height > 0 && nodes[0].0.trailing_zeros() >= height;
        (1..=MAX_HEIGHT).find(|&level| is_full(&self.given.0[level as usize]))
    }

    /// Replaces those by the subtrees of that `height` over them. `subtrees` makes these from their leaves' bytes, with
    /// their nodes if it is told that any are wanted.
    pub fn fold_level<E>(
        &mut self,
        level: u32,
        height: u32,
        subtrees: impl FnOnce(&[u8], bool) -> Result<Vec<Folded>, E>,
    ) -> Result<(), E> {
        let (nodes, length) = (&mut self.given.0[level as usize], self.kind.suite.digest_bytes());
        let (first, count) = (nodes[0].0 >> height, nodes.len() >> height);
        let mut leaves = Vec::with_capacity((count << height) * length);
        nodes.drain(..count << height).for_each(|node| leaves.extend_from_slice(&node.1[..length]));
        self.has_duplicate_siblings |=
            self.kind.edge == Edge::Duplicate && leaves.chunks(length << height).any(has_duplicate_siblings);
        let is_wanted =
            (first..first + count as u64).any(|index| self.wanted.is_below(level + height, index));
        for (index, subtree) in (first..).zip(subtrees(&leaves, is_wanted)?) {
            self.add(level + height, index, &subtree);
        }
        Ok(())
    }

    /// Climbs to `height`. `parents` hashes pairs of children, whose bytes it gets one after another.
    pub fn finish<E>(
        mut self,
        height: u32,
        parents: impl Fn(&[u8]) -> Result<Vec<Folded>, E>,
    ) -> Result<Finished, E> {
        let (kind, mut risen, mut has_duplicate_siblings) =
            (self.kind, Vec::new(), self.has_duplicate_siblings);
        for level in 0..height {
            let mut nodes = std::mem::take(&mut self.given.0[level as usize]);
            nodes.append(&mut risen);
            self.keep(level, nodes.iter().copied());

            let (mut indices, mut children, mut promoted) = (Vec::new(), Vec::new(), None);
            for family in nodes.chunk_by(|a, b| a.0 / 2 == b.0 / 2) {
                let (index, own) = family[0];
                has_duplicate_siblings |= family.get(1).is_some_and(|sibling| sibling.1 == own);
                match family.get(1).map(|sibling| sibling.1).or_else(|| kind.stand_in(level, || own)) {
                    Some(sibling) => {
                        let pair = if index % 2 == 0 { [own, sibling] } else { [sibling, own] };
                        pair.iter().for_each(|child| {
                            children.extend_from_slice(&child[..kind.suite.digest_bytes()])
                        });
                        indices.push(index / 2);
                    }
                    None => promoted = Some((index / 2, own)),
                }
            }
            risen.extend(
                indices.into_iter().zip(parents(&children)?.iter().map(|parent| parent.root)).chain(promoted),
            );
        }
        let top = self.given.0[height as usize].first().or(risen.first());
        let root = top.map(|node| node.1).or_else(|| kind.empty_root(height));
        Ok(Finished {
            root,
            has_duplicate_siblings: has_duplicate_siblings && kind.edge == Edge::Duplicate,
            nodes: self.kept,
        })
    }
}

/// Whether two siblings are equal in the complete subtree over these 32-byte leaves. That needs no hashing: equal
/// nodes have equal leaves.
pub fn has_duplicate_siblings(leaves: &[u8]) -> bool {
    let (digests, _) = leaves.as_chunks::<32>();
    // Each leaf but the first starts one right sibling, as wide as the lowest bit of its index. So one pass sees them all.
    (1..digests.len()).any(|right| {
        let width = 1 << right.trailing_zeros();
        digests[right] == digests[right - width]
            && digests[right..right + width] == digests[right - width..right]
    })
}
