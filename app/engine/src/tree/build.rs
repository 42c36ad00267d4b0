//! Building many trees at once, or one that is larger than memory.

use std::collections::HashMap;

use hashgrove_core::merkle::{
    self, Assembly, Edge, Folded, Nodes, Subtrees, Summit, Wanted, has_place, height_for,
};
use hashgrove_io::input_error;

use super::leaves::{PIECE_BYTES, Piece, Seen};
use super::prover::Prover;
use super::request::Asked;
use super::top::{self, grain};
use crate::dispatch::Dispatcher;
use crate::{Engine, Error, Tree, TreeRequest};

impl Engine {
    /// A tree for each request, in order. Small trees share their launches, and a large one streams through in
    /// pieces. One that fails does not stop the others.
    ///
    /// ```
    /// use hashgrove::{Engine, Leaves, ProofRequest, TreeRequest, TreeScheme};
    ///
    /// let (engine, scheme) = (Engine::new()?, "rfc6962".parse::<TreeScheme>()?);
    /// let entries = ["alice", "bob", "carol"];
    /// let tree = engine.build_tree(TreeRequest::new(scheme, Leaves::list(&entries)).prove(&[1]))?;
    ///
    /// let claim = |leaf| ProofRequest::new(scheme, &tree.root, tree.size, 1, leaf, &tree.proofs[0].path);
    /// let verdicts = engine.verify_proofs(&[claim("bob"), claim("eve")]);
    /// assert!(verdicts[0].is_ok() && verdicts[1].is_err());
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn build_trees<'a>(
        &self,
        requests: impl IntoIterator<Item = TreeRequest<'a>>,
    ) -> Vec<Result<Tree, Error>> {
        self.build_each(requests, |built| {
            let indices = built.asked.proofs;
            Prover::new(built).map(|prover| prover.into_tree(indices))
        })
    }

    /// The same, for proofs that are written one at a time.
    #[cfg(feature = "unstable-jobs")]
    pub(crate) fn build_provers<'a>(
        &self,
        requests: impl IntoIterator<Item = TreeRequest<'a>>,
    ) -> Vec<Result<Prover, Error>> {
        self.build_each(requests, Prover::new)
    }

    fn build_each<'a, T: Send>(
        &self,
        requests: impl IntoIterator<Item = TreeRequest<'a>>,
        conclude: impl Fn(Built<'a>) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let mut forest = Forest::new(&self.dispatcher);
        for TreeRequest { leaves, asked } in requests {
            let last_old_leaf = Vec::from_iter(asked.old_size.and_then(|size| size.checked_sub(1)));
            let mut wanted = [asked.proofs, &last_old_leaf].concat();
            wanted.sort_unstable();
            wanted.dedup();
            let held = if asked.holds_leaves { wanted.clone() } else { last_old_leaf };
            forest.plant(asked, Wanted::Only(wanted), |sink| {
                leaves.read(asked.spec, &held, &self.dispatcher, sink)
            });
        }
        forest.finish(conclude)
    }

    /// The same for one tree.
    pub fn build_tree(&self, request: TreeRequest) -> Result<Tree, Error> {
        self.build_trees([request]).swap_remove(0)
    }
}

/// Trees under way, and the pieces of them that wait to be folded together.
pub(super) struct Forest<'e, 'a> {
    host: &'e Dispatcher,
    trees: Vec<Result<Growing<'a>, Error>>,
    waiting: Vec<(usize, Piece<'a>)>,
    waiting_bytes: usize,
    /// Whether the nodes inside tall subtrees are to be had elsewhere.
    pub has_tall_nodes_elsewhere: bool,
}

struct Growing<'a> {
    asked: Asked<'a>,
    assembly: Assembly,
    seen: Seen,
    has_twins: bool,
    /// The digests of the leaves that are in no subtree: the last few or, in a sparse tree, all.
    loose: Vec<merkle::Digest>,
}

/// A finished tree, with the nodes that its wanted paths need.
pub(super) struct Built<'a> {
    pub asked: Asked<'a>,
    /// Without proofs.
    pub tree: Tree,
    /// Before any length is mixed in.
    pub top: merkle::Digest,
    pub height: u32,
    pub nodes: Nodes,
    pub seen: Seen,
}

impl<'e, 'a> Forest<'e, 'a> {
    pub fn new(host: &'e Dispatcher) -> Self {
        Self {
            host,
            trees: Vec::new(),
            waiting: Vec::new(),
            waiting_bytes: 0,
            has_tall_nodes_elsewhere: false,
        }
    }

    /// Adds a tree, whose pieces `read` hands over.
    pub fn plant(
        &mut self,
        asked: Asked<'a>,
        wanted: Wanted,
        read: impl FnOnce(&mut dyn FnMut(Piece<'a>) -> Result<(), Error>) -> Result<Seen, Error>,
    ) {
        let (number, assembly) = (self.trees.len(), Assembly::new(asked.spec.scheme.0, wanted));
        self.trees.push(Ok(Growing {
            asked,
            assembly,
            seen: Seen::default(),
            has_twins: false,
            loose: Vec::new(),
        }));
        self.host.warn_if_insecure(asked.spec.scheme);
        let mut add = |piece: Piece<'a>| {
            let end = piece.first + (piece.bytes.len() / piece.job.row_bytes()) as u64;
            if let Some(height) = asked.spec.height.filter(|&height| !has_place(height, end - 1)) {
                return Err(input_error(format!(
                    "a tree of height {height} has room for {} leaves, and there are more",
                    1u64 << height
                )));
            }
            if let Some(indices) = asked.indices.filter(|indices| end > indices.len() as u64) {
                return Err(input_error(format!(
                    "the leaves number {end} or more, and the indices {}",
                    indices.len()
                )));
            }
            self.waiting_bytes += piece.bytes.len();
            self.waiting.push((number, piece));
            if self.waiting_bytes >= PIECE_BYTES {
                self.fold_waiting();
            }
            self.trees[number].as_ref().map(drop).map_err(Error::clone)
        };
        match (asked.check().and_then(|()| read(&mut add)), &mut self.trees[number]) {
            (Ok(seen), Ok(tree)) => tree.seen = seen,
            (Err(error), tree) => *tree = Err(error),
            _ => {}
        }
    }

    fn fold_waiting(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        let (mut batches, mut cuts, mut rests) = (HashMap::<_, Vec<&[u8]>>::new(), Vec::new(), Vec::new());
        for (number, piece) in &waiting {
            let Ok(tree) = &self.trees[*number] else { continue };
            let (mut rest, mut first) = (&*piece.bytes, piece.first);
            for height in
                [piece.job.height, Subtrees::SHORT].into_iter().filter(|_| tree.asked.indices.is_none())
            {
                let is_elsewhere = self.has_tall_nodes_elsewhere && height == Subtrees::TALL;
                while let Some(leaves) = rest.split_off(..piece.job.row_bytes() << height) {
                    let keeps_nodes =
                        !is_elsewhere && tree.assembly.wanted().is_below(height, first >> height);
                    let job = Subtrees { height, keeps_nodes, ..piece.job };
                    batches.entry(job).or_default().push(leaves);
                    cuts.push((*number, first >> height, job, leaves));
                    first += 1 << height;
                }
            }
            rests.push((*number, piece.job, rest));
        }

        let run = |(job, items): (Subtrees, Vec<&[u8]>)| {
            (job, self.host.run(&job, &Vec::from_iter(&items)).map(Vec::into_iter))
        };
        let mut folded: HashMap<_, _> = batches.into_iter().map(run).collect();
        let (host, workers) = (self.host, &self.host.workers);
        let twins = workers.map_short(cuts.len(), 16, |i| {
            cuts[i].2.kind.edge == Edge::Duplicate && merkle::has_twins(cuts[i].3)
        });
        for ((number, index, job, _), has_twins) in cuts.into_iter().zip(twins) {
            let subtree = folded.get_mut(&job).expect("every cut is in a batch").as_mut().map(Iterator::next);
            match (subtree, &mut self.trees[number]) {
                (Ok(Some(subtree)), Ok(tree)) => {
                    tree.assembly.add(job.height, index, &subtree);
                    tree.has_twins |= has_twins;
                }
                (Err(error), tree) => *tree = Err(error.clone()),
                _ => {}
            }
        }
        let digests = workers.map_short(rests.len(), 1, |i| {
            let (_, job, rest) = rests[i];
            let leaf = |at: usize| job.leaf(&rest[at * job.row_bytes()..][..job.row_bytes()]);
            host.workers.map_short(rest.len() / job.row_bytes(), grain(&Subtrees { height: 1, ..job }), leaf)
        });
        for ((number, ..), digests) in rests.into_iter().zip(digests) {
            self.trees[number].iter_mut().for_each(|tree| tree.loose.extend_from_slice(&digests));
        }
    }

    /// What `conclude` makes of each tree.
    pub fn finish<T: Send>(
        mut self,
        conclude: impl Fn(Built<'a>) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        self.fold_waiting();
        let host = self.host;
        let mut slots: Vec<_> = self.trees.into_iter().map(|tree| (Some(tree), None)).collect();
        let finish = |(tree, result): &mut (Option<Result<Growing<'a>, Error>>, _)| {
            *result = tree.take().map(|tree| conclude(tree?.finish(host)?));
        };
        // A broad tree may wait for a GPU, whose streams need the workers: so it must not hold one.
        let is_broad = |tree: &Growing| top::may_use_gpu(&tree.assembly, tree.loose.len());
        slots.iter_mut().filter(|slot| slot.0.iter().flatten().any(is_broad)).for_each(finish);
        host.workers.for_each_row(&mut slots, 1, 1, |_, slot| {
            slot.iter_mut().filter(|slot| slot.0.is_some()).for_each(finish)
        });
        slots.into_iter().filter_map(|slot| slot.1).collect()
    }
}

impl Asked<'_> {
    /// Before any leaf is read.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.spec.check()?;
        self.indices.map_or(Ok(()), |_| self.spec.check_is_padded("indices"))?;
        self.old_size.map_or(Ok(()), |_| self.spec.scheme.check_has_consistency())
    }

    /// Fails unless a tree of this `size` and `height` has each of `indices`.
    pub(super) fn check_inside(&self, indices: &[u64], size: u64, height: u32) -> Result<(), Error> {
        let has_gaps = self.spec.height.is_some() || self.indices.is_some();
        match indices.iter().find(|&&index| if has_gaps { !has_place(height, index) } else { index >= size })
        {
            Some(index) if has_gaps => {
                Err(input_error(format!("index {index} is outside a tree of height {height}")))
            }
            Some(index) => Err(input_error(format!("index {index} is outside a tree of size {size}"))),
            None => Ok(()),
        }
    }
}

impl<'a> Growing<'a> {
    fn finish(mut self, host: &Dispatcher) -> Result<Built<'a>, Error> {
        let (asked, size) = (self.asked, self.seen.size);
        let (scheme, kind) = (asked.spec.scheme, asked.spec.scheme.0);
        let places = match asked.indices {
            Some(indices) => in_order(indices, size)?,
            None => (size - self.loose.len() as u64..size).zip(0..).collect(),
        };
        let least_height =
            places.last().map_or(0, |&(index, _)| u64::BITS - index.leading_zeros()).max(height_for(size));
        let height = asked.spec.height.unwrap_or(least_height);
        asked.check_inside(asked.indices.unwrap_or_default(), size, height)?;
        asked.spec.check_length_covers(size)?;
        places.into_iter().for_each(|(index, at)| self.assembly.add(0, index, &Folded::bare(self.loose[at])));

        let Summit { root, has_twins, nodes } = host.finish_tree(kind, self.assembly, height)?;
        let top =
            root.ok_or_else(|| input_error(format!("there are no leaves, and a {scheme} tree needs one")))?;
        let root =
            scheme.public(asked.spec.mix_length.map_or(top, |length| kind.mix_in_length(&top, length)));
        let tree =
            Tree { root, size, mutated: has_twins || self.has_twins, proofs: Vec::new(), consistency: None };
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
