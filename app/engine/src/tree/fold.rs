//! Folding the complete subtrees of some pieces, of one tree or of many.

use std::ops::Range;

use hashgrove_core::gpu::{Sink, Source};
use hashgrove_core::job::{Executor, FlatJob, RunOptions};
use hashgrove_core::merkle::{self, Digest, Edge, Folded, Subtrees, top};
use hashgrove_io::device_error;
use hashgrove_runtime::Runtime;
use hashgrove_runtime::groups::{in_groups, result_for_each};

use super::pieces::Piece;
use crate::Error;

/// A run of at least so many bytes is a batch by itself, where it lies. Shorter ones are staged together.
const ALONE_BYTES: usize = 4 << 20;

/// A piece, cut into runs of complete subtrees and the leaves that are left after them.
pub struct Cut<'a> {
    /// The number of its tree in the batch.
    pub tree: usize,
    piece: Piece<'a>,
    runs: Vec<Run>,
}

/// Neighbouring subtrees that one job folds.
struct Run {
    job: Subtrees,
    /// Where they are in their piece.
    bytes: Range<usize>,
}

/// What a piece comes to.
pub struct FoldedPiece {
    /// Each subtree, with the level and the index of its root.
    pub subtrees: Vec<(u32, u64, Folded)>,
    /// The digests of the leaves that are in no subtree.
    pub remaining_leaves: Vec<Digest>,
    pub has_duplicate_siblings: bool,
}

impl<'a> Cut<'a> {
    /// Cuts `piece` into subtrees of each of these `heights` in turn. `keeps_nodes` is asked of each root's level and index.
    pub fn new(
        tree: usize,
        piece: Piece<'a>,
        heights: &[u32],
        keeps_nodes: impl Fn(u32, u64) -> bool,
    ) -> Self {
        let (mut runs, mut start, row_bytes) = (Vec::<Run>::new(), 0, piece.job.row_bytes());
        for &height in heights {
            while start + (row_bytes << height) <= piece.bytes.source().bytes() {
                let index = (piece.first + (start / row_bytes) as u64) >> height;
                let job = Subtrees { height, keeps_nodes: keeps_nodes(height, index), ..piece.job };
                let end = start + job.item_bytes();
                match runs.last_mut() {
                    Some(run) if run.job == job => run.bytes.end = end,
                    _ => runs.push(Run { job, bytes: start..end }),
                }
                start = end;
            }
        }
        Self { tree, piece, runs }
    }

    /// Puts the `folded` subtrees of each run in their places, and does what is left to the CPU.
    fn finish(
        &self,
        runtime: &Runtime,
        folded: Vec<Result<Vec<Folded>, Error>>,
    ) -> Result<FoldedPiece, Error> {
        let (&Piece { first, job, .. }, leaves, workers) =
            (&self.piece, self.piece.bytes.source(), runtime.workers());
        let (mut subtrees, mut has_duplicate_siblings) = (Vec::new(), false);
        for (run, folded) in self.runs.iter().zip(folded) {
            let indices = (first + (run.bytes.start / job.row_bytes()) as u64) >> run.job.height..;
            subtrees.extend(
                folded?.into_iter().zip(indices).map(|(subtree, index)| (run.job.height, index, subtree)),
            );
            if job.kind.edge == Edge::Duplicate {
                let search = |leaves: &[u8]| {
                    let items = Vec::from_iter(leaves.chunks(run.job.item_bytes()));
                    workers
                        .map_owned(items, 4, |_, item| merkle::has_duplicate_siblings(item))
                        .contains(&true)
                };
                has_duplicate_siblings |=
                    leaves.part(run.bytes.clone()).on_host(search).map_err(device_error)?;
            }
        }

        let rest = leaves.part(self.runs.last().map_or(0, |run| run.bytes.end)..leaves.bytes());
        let mut remaining_leaves = vec![Digest::default(); rest.bytes() / job.row_bytes()];
        let share = top::grain(&Subtrees { height: 1, ..job }).next_multiple_of(16);
        let hash = |rest: &[u8]| {
            workers.for_each_row(&mut remaining_leaves, share, 1, |at, digests| {
                let own = &rest[at * share * job.row_bytes()..][..digests.len() * job.row_bytes()];
                job.leaves(runtime.simd(), own, digests);
            });
        };
        rest.on_host(hash).map_err(device_error)?;
        Ok(FoldedPiece { subtrees, remaining_leaves, has_duplicate_siblings })
    }
}

/// What each of `cuts` comes to, with the number of its tree.
pub fn fold(runtime: &Runtime, cuts: Vec<Cut>) -> Vec<(usize, Result<FoldedPiece, Error>)> {
    let runs = cuts.iter().flat_map(|cut| cut.runs.iter().map(move |run| (cut, run)));
    let grouped = runs.map(|(cut, run)| match cut.piece.bytes.source().part(run.bytes.clone()) {
        Source::Host(leaves) if leaves.len() < ALONE_BYTES => ((run.job, false), Source::Host(leaves)),
        _ => ((run.job, true), cut.piece.bytes.pinned(runtime).part(run.bytes.clone())),
    });
    let folded = in_groups(grouped, |(job, are_alone), runs| match are_alone {
        true => runs.into_iter().map(|leaves| fold_alone(runtime, &job, leaves)).collect(),
        false => fold_together(runtime, &job, &runs),
    });
    let mut folded = folded.into_iter();
    let each =
        Vec::from_iter(cuts.iter().map(|cut| (cut, Vec::from_iter(folded.by_ref().take(cut.runs.len())))));
    runtime.workers().map_owned(each, 1, |_, (cut, folded)| (cut.tree, cut.finish(runtime, folded)))
}

fn fold_alone(runtime: &Runtime, job: &Subtrees, leaves: Source) -> Result<Vec<Folded>, Error> {
    let mut rows = vec![0; leaves.bytes() / job.item_bytes() * job.result_bytes()];
    runtime.run_flat(job, leaves, Sink::Host(&mut rows), RunOptions::REQUESTED)?;
    let grain = if job.keeps_nodes { 1 } else { usize::MAX };
    Ok(runtime
        .workers()
        .map_owned(Vec::from_iter(rows.chunks(job.result_bytes())), grain, |_, row| job.folded(row)))
}

/// Folds `runs` that are all on the host.
fn fold_together(runtime: &Runtime, job: &Subtrees, runs: &[Source]) -> Vec<Result<Vec<Folded>, Error>> {
    let on_host =
        runs.iter().filter_map(|run| if let Source::Host(leaves) = run { Some(leaves) } else { None });
    let items = Vec::from_iter(on_host.flat_map(|leaves| leaves.chunks(job.item_bytes())));
    let of_each_run = runtime.run(job, &Vec::from_iter(&items)).map(|folded| {
        let mut folded = folded.into_iter();
        runs.iter().map(|run| folded.by_ref().take(run.bytes() / job.item_bytes()).collect()).collect()
    });
    result_for_each(of_each_run, runs.len())
}
