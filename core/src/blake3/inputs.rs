//! Cutting inputs into pieces, and joining what the pieces give.

use std::collections::BTreeMap;

use ::blake3::hazmat::{Mode, merge_subtrees_non_root, merge_subtrees_root};

use super::{CHUNK_BYTES, PIECE_BYTES, Piece, Pieces};
use crate::gpu::Source;
use crate::job::Executor;
use crate::primitive::Digest;

/// The chaining values that are worth a thread to join. A power of two, so that they are a subtree's.
const JOINED_AT_ONCE: usize = 512;

/// The digest of each of `inputs`, unless one of them is on a device that cannot be read.
pub fn hash_each<E: Executor>(executor: &E, inputs: &[Source]) -> Result<Option<Vec<Digest>>, E::Error> {
    let mut pieces = Vec::new();
    let places = Vec::from_iter(inputs.iter().map(|&input| {
        let first = pieces.len();
        pieces.extend(cut(input, 0, input.bytes() <= PIECE_BYTES));
        first..pieces.len()
    }));
    let Some(values) = hash_pieces(executor, &pieces)? else { return Ok(None) };
    let digest_of = |own: &[Digest]| match own {
        [digest] => *digest,
        _ if own.len() <= JOINED_AT_ONCE => root(own),
        _ => {
            let groups = Vec::from_iter(own.chunks(JOINED_AT_ONCE));
            root(&executor.workers().map(groups.len(), |group| join(groups[group])))
        }
    };
    let grain = (JOINED_AT_ONCE * inputs.len()).div_ceil(pieces.len().max(1));
    Ok(Some(executor.workers().map_short(inputs.len(), grain, |at| digest_of(&values[places[at].clone()]))))
}

/// The hash of an input that comes in windows. Each but the last is of one length, which is a power of two of pieces.
#[derive(Default)]
pub struct Incremental {
    /// A chaining value for each window before the last.
    earlier: Vec<Digest>,
    /// One for each piece of the last, which may turn out to be the root's.
    last: Vec<Digest>,
}

impl Incremental {
    /// The chaining values of a `window` that starts at `offset`, in an input of more than one piece.
    pub fn hash_window<E: Executor>(
        executor: &E,
        window: &[u8],
        offset: u64,
    ) -> Result<Vec<Digest>, E::Error> {
        let pieces = Vec::from_iter(cut(Source::Host(window), offset, false));
        Ok(hash_pieces(executor, &pieces)?.expect("the host can be read"))
    }

    /// Takes those of the next window.
    pub fn push(&mut self, values: Vec<Digest>) {
        let before = std::mem::replace(&mut self.last, values);
        self.earlier.extend((!before.is_empty()).then(|| join(&before)));
    }

    /// The input's digest.
    pub fn finish(mut self) -> Digest {
        if self.earlier.is_empty() {
            return root(&self.last);
        }
        self.push(Vec::new());
        root(&self.earlier)
    }
}

/// The pieces of `bytes` that start at `offset` in their input. No bytes are one empty piece.
fn cut(bytes: Source<'_>, offset: u64, is_root: bool) -> impl Iterator<Item = Piece<'_>> {
    (0..bytes.bytes().max(1)).step_by(PIECE_BYTES).map(move |at| Piece {
        bytes: bytes.part(at..bytes.bytes().min(at + PIECE_BYTES)),
        first_chunk: (offset + at as u64) / CHUNK_BYTES as u64,
        is_root,
    })
}

/// Runs the pieces of each job together, whatever their inputs.
fn hash_pieces<E: Executor>(executor: &E, pieces: &[Piece]) -> Result<Option<Vec<Digest>>, E::Error> {
    let mut jobs = BTreeMap::<_, Vec<_>>::new();
    pieces
        .iter()
        .enumerate()
        .for_each(|(place, piece)| jobs.entry(Pieces::of(piece)).or_default().push(place));
    let mut values = vec![None; pieces.len()];
    for (job, places) in jobs {
        let results = executor.run(&job, &Vec::from_iter(places.iter().map(|&place| &pieces[place])))?;
        places.into_iter().zip(results).for_each(|(place, value)| values[place] = value);
    }
    Ok(values.into_iter().collect())
}

/// The digest above two or more subtrees, which are of one size but for the last.
fn root(values: &[Digest]) -> Digest {
    let (left, right) = children(values);
    merge_subtrees_root(&left, &right, Mode::Hash).into()
}

/// The chaining value above one or more such subtrees.
fn join(values: &[Digest]) -> Digest {
    if let [value] = values {
        return *value;
    }
    let (left, right) = children(values);
    merge_subtrees_non_root(&left, &right, Mode::Hash)
}

fn children(values: &[Digest]) -> (Digest, Digest) {
    let (left, right) = values.split_at(values.len().next_power_of_two() / 2);
    (join(left), join(right))
}
