//! Building many trees at once, or one that is larger than memory.

use hashgrove_core::job::Executor;
use hashgrove_core::merkle::{
    self, Assembly, Edge, Finished, Folded, Nodes, Subtrees, Wanted, has_place, height_for, top,
};
use hashgrove_io::input_error;
use hashgrove_runtime::Runtime;
use hashgrove_runtime::groups::{in_groups, result_for_each};

use super::leaves::{PIECE_BYTES, Piece, Seen};
use super::request::Asked;
use super::warning::warn_if_insecure;
use crate::{Digest, Error, Tree};

/// Trees under way, and the pieces of them that wait to be folded together.
pub(super) struct TreeBatch<'e, 'a> {
    runtime: &'e Runtime,
    trees: Vec<Result<PartialTree<'a>, Error>>,
    /// Each piece with the number of its tree.
    waiting: Vec<(usize, Piece<'a>)>,
    waiting_bytes: usize,
    /// Whether to drop the nodes inside tall subtrees even on a wanted path, because a GPU holds them.
    pub drops_tall_nodes: bool,
}

struct PartialTree<'a> {
    asked: Asked<'a>,
    assembly: Assembly,
    seen: Seen,
    has_duplicate_siblings: bool,
    /// The digests of the leaves that are in no subtree: the last few or, in a sparse tree, all.
    remaining_leaves: Vec<merkle::Digest>,
}

/// A finished tree, with the nodes that its wanted paths need.
pub(super) struct Built<'a> {
    pub asked: Asked<'a>,
    /// The result, without its proofs.
    pub tree: Tree,
    /// The root before any length is mixed in.
    pub top: merkle::Digest,
    pub height: u32,
    pub nodes: Nodes,
    pub seen: Seen,
}

/// Neighbouring leaves of one tree: a complete subtree, or the leaves that are left after the last.
struct Span<'p> {
    /// The number of the tree in its batch.
    tree: usize,
    first_leaf: u64,
    leaves: &'p [u8],
    job: Subtrees,
}

impl<'e, 'a> TreeBatch<'e, 'a> {
    pub fn new(runtime: &'e Runtime) -> Self {
        Self { runtime, trees: Vec::new(), waiting: Vec::new(), waiting_bytes: 0, drops_tall_nodes: false }
    }

    /// Adds a tree, whose pieces `read` hands over.
    pub fn add(
        &mut self,
        asked: Asked<'a>,
        wanted: Wanted,
        read: impl FnOnce(&mut dyn FnMut(Piece<'a>) -> Result<(), Error>) -> Result<Seen, Error>,
    ) {
        let (number, assembly) = (self.trees.len(), Assembly::new(asked.spec.kind, wanted));
        self.trees.push(Ok(PartialTree {
            asked,
            assembly,
            seen: Seen::default(),
            has_duplicate_siblings: false,
            remaining_leaves: Vec::new(),
        }));
        warn_if_insecure(self.runtime, asked.spec.kind);
        let seen = asked
            .check()
            .map_err(input_error)
            .and_then(|()| read(&mut |piece| self.add_piece(number, &asked, piece)));
        match (seen, &mut self.trees[number]) {
            (Ok(seen), Ok(tree)) => tree.seen = seen,
            (Ok(_), Err(_)) => {}
            (Err(error), tree) => *tree = Err(error),
        }
    }

    fn add_piece(&mut self, number: usize, asked: &Asked, piece: Piece<'a>) -> Result<(), Error> {
        let end = piece.first + (piece.bytes.len() / piece.job.row_bytes()) as u64;
        if let Some(height) = asked.spec.height.filter(|&height| !has_place(height, end - 1)) {
            let room = 1u64 << height;
            return Err(input_error(format!(
                "a tree of height {height} has room for {room} leaves, and there are more"
            )));
        }
        if let Some(indices) = asked.indices.map(<[u64]>::len).filter(|&indices| end > indices as u64) {
            return Err(input_error(format!("the leaves number {end} or more, and the indices {indices}")));
        }
        self.waiting_bytes += piece.bytes.len();
        self.waiting.push((number, piece));
        if self.waiting_bytes >= PIECE_BYTES {
            self.fold_waiting();
        }
        self.trees[number].as_ref().map(drop).map_err(Error::clone)
    }

    fn fold_waiting(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let (mut subtrees, mut remainders) = (Vec::new(), Vec::new());
        for (number, piece) in &waiting {
            remainders.extend(self.cut(*number, piece, &mut subtrees));
        }
        self.fold_subtrees(&subtrees);
        self.hash_remainders(&remainders);
    }

    /// Adds the complete subtrees of `piece` to `subtrees`, and returns its other leaves, unless its tree has failed.
    fn cut<'p>(&self, number: usize, piece: &'p Piece, subtrees: &mut Vec<Span<'p>>) -> Option<Span<'p>> {
        let tree = self.trees[number].as_ref().ok()?;
        let mut rest = Span { tree: number, first_leaf: piece.first, leaves: &piece.bytes, job: piece.job };
        if tree.asked.indices.is_some() {
            return Some(rest);
        }
        for height in [piece.job.height, Subtrees::SHORT] {
            let drops_nodes = self.drops_tall_nodes && height == Subtrees::TALL;
            while let Some(leaves) = rest.leaves.split_off(..piece.job.row_bytes() << height) {
                let keeps_nodes =
                    !drops_nodes && tree.assembly.wanted().is_below(height, rest.first_leaf >> height);
                subtrees.push(Span { leaves, job: Subtrees { height, keeps_nodes, ..piece.job }, ..rest });
                rest.first_leaf += 1 << height;
            }
        }
        Some(rest)
    }

    fn fold_subtrees(&mut self, subtrees: &[Span]) {
        let folded = in_groups(subtrees.iter().map(|span| (span.job, &span.leaves)), |job, items| {
            result_for_each(self.runtime.run(&job, &items), items.len())
        });
        let duplicates = self.runtime.workers().map_short(subtrees.len(), 16, |i| {
            subtrees[i].job.kind.edge == Edge::Duplicate && merkle::has_duplicate_siblings(subtrees[i].leaves)
        });
        for ((span, folded), has_duplicate_siblings) in subtrees.iter().zip(folded).zip(duplicates) {
            match (folded, &mut self.trees[span.tree]) {
                (Ok(folded), Ok(tree)) => {
                    tree.assembly.add(span.job.height, span.first_leaf >> span.job.height, &folded);
                    tree.has_duplicate_siblings |= has_duplicate_siblings;
                }
                (Ok(_), Err(_)) => {}
                (Err(error), tree) => *tree = Err(error),
            }
        }
    }

    fn hash_remainders(&mut self, remainders: &[Span]) {
        let workers = self.runtime.workers();
        let digests = workers.map_short(remainders.len(), 1, |i| {
            let Span { leaves, job, .. } = remainders[i];
            let leaf = |at: usize| job.leaf(&leaves[at * job.row_bytes()..][..job.row_bytes()]);
            workers.map_short(
                leaves.len() / job.row_bytes(),
                top::grain(&Subtrees { height: 1, ..job }),
                leaf,
            )
        });
        for (span, digests) in remainders.iter().zip(digests) {
            if let Ok(tree) = &mut self.trees[span.tree] {
                tree.remaining_leaves.extend(digests);
            }
        }
    }

    /// What `convert` makes of each finished tree.
    pub fn finish<T: Send>(
        mut self,
        convert: impl Fn(Built<'a>) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        self.fold_waiting();
        let runtime = self.runtime;
        let finish = |tree: Result<PartialTree<'a>, Error>| convert(tree?.finish(runtime)?);
        let may_use_gpu = |tree: &PartialTree| top::may_use_gpu(&tree.assembly, tree.remaining_leaves.len());
        // A tree that may wait for a GPU must not hold a worker, since the GPU's streams need the workers.
        let grouped = self.trees.into_iter().map(|tree| (tree.as_ref().is_ok_and(may_use_gpu), tree));
        in_groups(grouped, |may_use_gpu, trees| match may_use_gpu {
            true => trees.into_iter().map(finish).collect(),
            false => runtime.workers().map_owned(trees, 1, |_, tree| finish(tree)),
        })
    }
}

impl<'a> PartialTree<'a> {
    fn finish(mut self, runtime: &Runtime) -> Result<Built<'a>, Error> {
        let (asked, size, kind) = (self.asked, self.seen.size, self.asked.spec.kind);
        let places = match asked.indices {
            Some(indices) => in_order(indices, size)?,
            None => (size - self.remaining_leaves.len() as u64..size).zip(0..).collect(),
        };
        let height_of_last = places.last().map_or(0, |&(index, _)| u64::BITS - index.leading_zeros());
        let height = asked.spec.height.unwrap_or(height_of_last.max(height_for(size)));
        asked.check_inside(asked.indices.unwrap_or_default(), size, height).map_err(input_error)?;
        asked.spec.check_length_covers(size).map_err(input_error)?;
        for (index, at) in places {
            self.assembly.add(0, index, &Folded::bare(self.remaining_leaves[at]));
        }

        let Finished { root, has_duplicate_siblings, nodes } =
            top::finish(runtime, kind, self.assembly, height)?;
        let top = root
            .ok_or_else(|| input_error(format!("there are no leaves, and a {} tree needs one", kind.name)))?;
        let root =
            Digest::new(kind, asked.spec.mix_length.map_or(top, |length| kind.mix_in_length(&top, length)));
        let tree = Tree {
            root,
            size,
            mutated: has_duplicate_siblings || self.has_duplicate_siblings,
            proofs: Vec::new(),
            consistency: None,
        };
        Ok(Built { asked, tree, top, height, nodes, seen: self.seen })
    }
}

/// Each of `indices` with its position, by ascending index.
fn in_order(indices: &[u64], size: u64) -> Result<Vec<(u64, usize)>, Error> {
    if indices.len() as u64 != size {
        return Err(input_error(format!("the leaves number {size}, and the indices {}", indices.len())));
    }
    let mut places: Vec<_> = indices.iter().copied().zip(0..).collect();
    places.sort_unstable();
    match places.array_windows().find(|[a, b]| a.0 == b.0) {
        Some([(index, a), (_, b)]) => {
            Err(input_error(format!("index {index} is given twice, for leaves {a} and {b}")))
        }
        None => Ok(places),
    }
}
