//! Pieces of one tree or of many, expanded together.

use hashgrove_core::ggm::{Expand, Seeds};
use hashgrove_core::job::Executor;
use hashgrove_runtime::Runtime;
use hashgrove_runtime::groups::in_groups;

use super::request::Piece;
use crate::{Error, GgmScheme};

/// About the most leaves that are computed at once. A stream holds two windows, and a GPU's buffers as much again.
const WINDOW_BYTES: usize = 128 << 20;
/// What a piece takes besides its leaves.
const PIECE_BYTES: usize = 128;

#[derive(Default)]
pub(super) struct Window {
    parts: Vec<Part>,
    bytes: usize,
}

/// A piece on its way down.
pub(super) struct Part {
    /// The number of the request that it belongs to.
    pub owner: usize,
    /// One level of it, from left to right.
    pub nodes: Vec<Seeds>,
    scheme: GgmScheme,
    /// The levels below those.
    height: u32,
}

impl Window {
    /// The height of the subtree whose leaves fill a window.
    pub fn max_height(scheme: GgmScheme) -> u32 {
        (WINDOW_BYTES / scheme.seed_len()).ilog2()
    }

    /// Adds `piece`. If that has no room, returns what was there before it.
    #[must_use]
    pub fn add(&mut self, owner: usize, scheme: GgmScheme, piece: &Piece) -> Option<Self> {
        let (seed, height) = match piece {
            Piece::Whole(subtree) => (Seeds::of(subtree.seed()), subtree.height),
            Piece::Hole => (Seeds::zeros(scheme.seed_len()), 0),
        };
        let bytes = PIECE_BYTES + (scheme.seed_len() << height);
        let full = (self.bytes > 0 && self.bytes + bytes > WINDOW_BYTES).then(|| std::mem::take(self));
        self.parts.push(Part { owner, nodes: vec![seed], scheme, height });
        self.bytes += bytes;
        full
    }

    /// The numbers of the requests that have a part in it.
    pub fn owners(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.owner).collect()
    }

    /// Every part's leaves, in the order in which they were added. The odd levels come first, where nodes are few.
    pub fn expand(mut self, runtime: &Runtime) -> Result<Vec<Part>, Error> {
        while let Some(height) = self.parts.iter().map(|part| part.height).max().filter(|&height| height > 0)
        {
            let tallest = self.parts.iter_mut().filter(|part| part.height == height);
            let job_of =
                |part: &Part| Expand { kind: part.scheme.0, height: (height - 1) % Expand::TALL + 1 };
            let done = in_groups(tallest.map(|part| (job_of(part), part)), |job, mut parts| {
                vec![descend(runtime, &job, &mut parts); parts.len()]
            });
            done.into_iter().collect::<Result<(), _>>()?;
        }
        Ok(self.parts)
    }
}

/// Replaces the nodes of each of `parts` by their descendants, the job's height further down.
fn descend(runtime: &Runtime, job: &Expand, parts: &mut [&mut Part]) -> Result<(), Error> {
    let length = job.kind.suite.seed_bytes;
    let seeds = parts.iter().flat_map(|part| &part.nodes).flat_map(|nodes| nodes.bytes().chunks(length));
    let mut expanded = runtime.run(job, &Vec::from_iter(&Vec::from_iter(seeds)))?.into_iter();
    for part in parts {
        let count = part.nodes.iter().map(|nodes| nodes.bytes().len() / length).sum();
        part.nodes = expanded.by_ref().take(count).collect();
        part.height -= job.height;
    }
    Ok(())
}
