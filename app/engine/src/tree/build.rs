//! Building many trees at once, or one that is larger than memory.

use hashgrove_core::job::Executor;
use hashgrove_core::merkle::{
    self, Assembly, Edge, Finished, Folded, SortedHeap, Subtrees, Wanted, has_place, height_for, top,
};
use hashgrove_io::input_error;
use hashgrove_runtime::groups::in_groups;
use hashgrove_runtime::overlap::{IN_FLIGHT, Overlap, overlapped};
use hashgrove_runtime::{Runtime, WINDOW_BYTES};

use super::fold::{Cut, FoldedPiece, fold};
use super::gather::Seen;
use super::paths::Paths;
use super::pieces::{Piece, PieceSink};
use super::request::Asked;
use super::warning::warn_if_insecure;
use crate::{Digest, Error, Tree};

/// A tall subtree of wider leaves is too much for the CPU to compute beside a GPU, as its sample.
const WIDEST_STREAMED_TALL_LEAF: usize = 256;

type FoldedPieces = Vec<(usize, Result<FoldedPiece, Error>)>;

/// Trees under way, whose pieces are folded while more are read.
pub(super) struct TreeBatch<'s, 'p, 'a> {
    runtime: &'p Runtime,
    trees: Vec<Result<PartialTree<'a>, Error>>,
    /// Small pieces wait for others, to share their launches.
    waiting: Vec<Cut<'p>>,
    waiting_bytes: usize,
    folding: &'s mut dyn Overlap<Vec<Cut<'p>>, FoldedPieces>,
    /// Whether to drop the nodes inside tall subtrees even on a wanted path, because a GPU holds them.
    pub drops_tall_nodes: bool,
}

struct PartialTree<'a> {
    asked: Asked<'a>,
    assembly: Assembly,
    seen: Seen,
    has_duplicate_siblings: bool,
    /// The digests of the leaves that are in no subtree: the last few or, in a sparse or a sorted tree, all.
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
    pub paths: Paths,
    pub seen: Seen,
}

/// Builds the trees that `add` adds to a batch, and gives what `convert` makes of each.
pub(super) fn build<'p, 'a, T: Send>(
    runtime: &'p Runtime,
    add: impl FnOnce(&mut TreeBatch<'_, 'p, 'a>),
    convert: impl Fn(Built<'a>) -> Result<T, Error> + Sync,
) -> Vec<Result<T, Error>> {
    // Windows that share a card also reach their last, small launches together. More must be ready to fill it then.
    let in_flight = if runtime.can_pin() { 2 * IN_FLIGHT } else { IN_FLIGHT };
    let trees = overlapped(
        in_flight,
        |cuts| fold(runtime, cuts),
        |folding| {
            let (trees, waiting) = Default::default();
            let mut batch =
                TreeBatch { runtime, trees, waiting, waiting_bytes: 0, folding, drops_tall_nodes: false };
            add(&mut batch);
            batch.fold_waiting();
            while let Some(folded) = batch.folding.oldest() {
                batch.take(folded);
            }
            batch.trees
        },
    );
    let finish = |tree: Result<PartialTree<'a>, Error>| convert(tree?.finish(runtime)?);
    let may_use_gpu = |tree: &PartialTree| match tree.asked.spec.kind.edge {
        Edge::SortedHeap => tree.remaining_leaves.len() >> Subtrees::SHORT > 0,
        _ => top::may_use_gpu(&tree.assembly, tree.remaining_leaves.len()),
    };
    // A tree that may wait for a GPU must not hold a worker, since the GPU's streams need the workers.
    let grouped = trees.into_iter().map(|tree| (tree.as_ref().is_ok_and(may_use_gpu), tree));
    in_groups(grouped, |may_use_gpu, trees| match may_use_gpu {
        true => trees.into_iter().map(finish).collect(),
        false => runtime.workers().map_owned(trees, 1, |_, tree| finish(tree)),
    })
}

impl<'p, 'a> TreeBatch<'_, 'p, 'a> {
    /// Adds a tree, whose pieces `read` hands over.
    pub fn add(
        &mut self,
        asked: Asked<'a>,
        wanted: Wanted,
        read: impl FnOnce(PieceSink<'_, 'p>) -> Result<Seen, Error>,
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

    fn add_piece(&mut self, number: usize, asked: &Asked, piece: Piece<'p>) -> Result<(), Error> {
        let end = piece.first + (piece.bytes.source().bytes() / piece.job.row_bytes()) as u64;
        if let Some(height) = asked.spec.height.filter(|&height| !has_place(height, end - 1)) {
            let room = 1u64 << height;
            return Err(input_error(format!(
                "a tree of height {height} has room for {room} leaves, and there are more"
            )));
        }
        if let Some(indices) = asked.indices.map(<[u64]>::len).filter(|&indices| end > indices as u64) {
            return Err(input_error(format!("the leaves number {end} or more, and the indices {indices}")));
        }
        let wanted = self.trees[number].as_ref().map_err(Error::clone)?.assembly.wanted();
        let heights: &[u32] = match piece.job.row_bytes() {
            _ if asked.indices.is_some() || asked.spec.kind.edge == Edge::SortedHeap => &[],
            bytes if bytes > WIDEST_STREAMED_TALL_LEAF && !self.drops_tall_nodes => &[Subtrees::SHORT],
            _ => &[piece.job.height, Subtrees::SHORT],
        };
        let keeps_nodes = |level, index| {
            !(self.drops_tall_nodes && level == Subtrees::TALL) && wanted.is_below(level, index)
        };
        self.waiting_bytes += piece.bytes.capacity();
        self.waiting.push(Cut::new(number, piece, heights, keeps_nodes));
        if self.waiting_bytes > WINDOW_BYTES / 2 {
            self.fold_waiting();
        }
        Ok(())
    }

    fn fold_waiting(&mut self) {
        self.waiting_bytes = 0;
        if !self.waiting.is_empty()
            && let Some(folded) = self.folding.submit(std::mem::take(&mut self.waiting))
        {
            self.take(folded);
        }
    }

    fn take(&mut self, folded: FoldedPieces) {
        for (number, piece) in folded {
            let Ok(tree) = &mut self.trees[number] else { continue };
            if let Err(error) = piece.and_then(|piece| tree.add(self.runtime, piece)) {
                self.trees[number] = Err(error);
            }
        }
    }
}

impl<'a> PartialTree<'a> {
    fn add(&mut self, runtime: &Runtime, piece: FoldedPiece) -> Result<(), Error> {
        piece.subtrees.iter().for_each(|(level, index, subtree)| self.assembly.add(*level, *index, subtree));
        self.remaining_leaves.extend(piece.remaining_leaves);
        self.has_duplicate_siblings |= piece.has_duplicate_siblings;
        top::compact(runtime, self.asked.spec.kind, &mut self.assembly)
    }

    fn finish(mut self, runtime: &Runtime) -> Result<Built<'a>, Error> {
        let (asked, size, kind) = (self.asked, self.seen.size, self.asked.spec.kind);
        if kind.edge == Edge::SortedHeap {
            let heap = SortedHeap::build(runtime, kind, self.remaining_leaves)?;
            return Built::new(
                asked,
                self.seen,
                heap.nodes().first().copied(),
                height_for(size),
                Paths::Heap(heap),
            );
        }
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
        let mut built = Built::new(asked, self.seen, root, height, Paths::Levels(nodes, height))?;
        built.tree.mutated = has_duplicate_siblings || self.has_duplicate_siblings;
        Ok(built)
    }
}

impl<'a> Built<'a> {
    fn new(
        asked: Asked<'a>,
        seen: Seen,
        top: Option<merkle::Digest>,
        height: u32,
        paths: Paths,
    ) -> Result<Self, Error> {
        let kind = asked.spec.kind;
        let top = top.ok_or_else(|| {
            input_error(format!("there are no leaves, and a tree of {} needs one", kind.name))
        })?;
        let root =
            Digest::new(kind, asked.spec.mix_length.map_or(top, |length| kind.mix_in_length(&top, length)));
        let tree = Tree { root, size: seen.size, mutated: false, proofs: Vec::new(), consistency: None };
        Ok(Self { asked, tree, top, height, paths, seen })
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
