//! What is asked of a GGM tree, and the complete subtrees that it comes to.

use std::ops::Range;

use hashgrove_core::ggm::Subtree;
use hashgrove_core::text::counted;
use hashgrove_io::input_error;

use super::scheme::{check_depth, check_index};
use crate::{Error, GgmScheme};

/// Some leaves of a GGM tree: by default, all.
#[derive(Clone, Copy)]
#[must_use]
pub struct ExpandRequest<'a> {
    pub(super) scheme: GgmScheme,
    depth: u32,
    /// The root or, in a punctured tree, the co-path.
    seeds: &'a [u8],
    punctured: Option<u64>,
    start: Option<u64>,
    count: Option<u64>,
    all_nodes: bool,
}

/// A part of a result.
#[derive(Clone)]
pub(super) enum Piece {
    /// A subtree, all of whose leaves are known.
    Whole(Subtree),
    /// The zeros in place of a node that a punctured tree does not have.
    Hole,
}

impl<'a> ExpandRequest<'a> {
    /// The 2<sup>`depth`</sup> leaves below `seed`. A depth is at most 64.
    pub fn new(scheme: GgmScheme, seed: &'a (impl AsRef<[u8]> + ?Sized), depth: u32) -> Self {
        Self {
            scheme,
            depth,
            seeds: seed.as_ref(),
            punctured: None,
            start: None,
            count: None,
            all_nodes: false,
        }
    }

    /// The leaves of a punctured PRF key, which [`Engine::puncture`](crate::Engine::puncture) gave. Leaf `index` is zeros.
    pub fn punctured(
        scheme: GgmScheme,
        copath: &'a (impl AsRef<[u8]> + ?Sized),
        depth: u32,
        index: u64,
    ) -> Self {
        Self { punctured: Some(index), ..Self::new(scheme, copath, depth) }
    }

    /// Gives only the leaves from `index` on.
    pub fn start(self, index: u64) -> Self {
        Self { start: Some(index), ..self }
    }

    /// Gives only `count` leaves. One leaf is the pseudorandom function's value at its index.
    pub fn count(self, count: u64) -> Self {
        Self { count: Some(count), ..self }
    }

    /// Every level of the whole tree, root first. In a punctured tree, the way to the missing leaf is zeros.
    pub fn all_nodes(self) -> Self {
        Self { all_nodes: true, ..self }
    }

    /// The bytes of the result, or what is wrong with the request.
    pub fn result_bytes(&self) -> Result<u128, Error> {
        let leaves = self.check().map(|range| range.end - range.start)?;
        Ok(if self.all_nodes { 2 * leaves - 1 } else { leaves } * self.scheme.seed_len() as u128)
    }

    /// Gives the leaves that are wanted.
    fn check(&self) -> Result<Range<u128>, Error> {
        let Self { scheme, depth, seeds, .. } = *self;
        check_depth(depth)?;
        self.punctured.map_or_else(|| scheme.check_seed(seeds), |index| check_index(index, depth))?;
        if self.punctured.is_some() && seeds.len() != depth as usize * scheme.seed_len() {
            let given = match seeds.len().is_multiple_of(scheme.seed_len()) {
                true => counted(seeds.len() / scheme.seed_len(), "seed"),
                false => counted(seeds.len(), "byte"),
            };
            let needed = format!("{} of {} bytes", counted(depth as usize, "seed"), scheme.seed_len());
            return Err(input_error(format!("the co-path is {given}, and at depth {depth} it is {needed}")));
        } else if self.all_nodes && self.start.or(self.count).is_some() {
            return Err(input_error(
                "all the nodes are those of the whole tree, so they take no start or count",
            ));
        }
        let (start, size) = (self.start.unwrap_or(0), 1u128 << depth);
        check_index(start, depth)?;
        let end = self.count.map_or(size, |count| u128::from(start) + u128::from(count));
        let outside = || format!("leaves {start} to {} end outside a tree of depth {depth}", end - 1);
        (end <= size).then_some(start.into()..end).ok_or_else(|| input_error(outside()))
    }

    /// The result, from left to right, in subtrees of at most `max_height`.
    pub(super) fn pieces(
        self,
        max_height: u32,
    ) -> Result<impl Iterator<Item = Piece> + Send + use<'a>, Error> {
        let wanted = self.check()?;
        let levels = if self.all_nodes { 0 } else { self.depth }..=self.depth;
        Ok(levels.flat_map(move |level| Walk { stack: self.tops(level), wanted: wanted.clone(), max_height }))
    }

    /// What is known of the tree down to `level`: each piece with the index of its first node there, rightmost first.
    fn tops(&self, level: u32) -> Vec<(u128, Piece)> {
        // Room for every level's waiting half, since growing would leave copies behind that nobody wipes.
        let mut tops = Vec::with_capacity(2 * level as usize + 2);
        let whole = |seed, height| Piece::Whole(Subtree::new(self.scheme.0.suite, seed, height));
        let Some(index) = self.punctured else {
            tops.push((0, whole(self.seeds, level)));
            return tops;
        };
        let hole = u128::from(index) >> (self.depth - level);
        tops.push((hole, Piece::Hole));
        for (height, seed) in (0..level).rev().zip(self.seeds.chunks(self.scheme.seed_len())) {
            tops.push(((hole >> height ^ 1) << height, whole(seed, height)));
        }
        tops.sort_unstable_by_key(|top| std::cmp::Reverse(top.0));
        tops
    }
}

/// Halves each subtree that is too tall or only partly wanted.
struct Walk {
    stack: Vec<(u128, Piece)>,
    wanted: Range<u128>,
    max_height: u32,
}

impl Iterator for Walk {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        loop {
            // A copy, so that the stack's own is wiped where it lies.
            let (first, piece) = self.stack.last().cloned()?;
            self.stack.truncate(self.stack.len() - 1);
            let end = first + if let Piece::Whole(subtree) = &piece { subtree.leaves() } else { 1 };
            let is_inside = self.wanted.start <= first && end <= self.wanted.end;
            match piece {
                _ if end.min(self.wanted.end) <= first.max(self.wanted.start) => {}
                Piece::Whole(subtree) if !is_inside || subtree.height > self.max_height => {
                    let [left, right] = subtree.halves();
                    self.stack.push((first + left.leaves(), Piece::Whole(right)));
                    self.stack.push((first, Piece::Whole(left)));
                }
                piece => return Some(piece),
            }
        }
    }
}
