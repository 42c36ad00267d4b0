//! Pieces of one tree or of many, expanded together.

use hashgrove_core::Wiped;
use hashgrove_core::ggm::Expand;
use hashgrove_core::gpu::{Sink, Source};
use hashgrove_core::job::{Executor, RunOptions};
use hashgrove_io::device_error;
use hashgrove_runtime::groups::in_groups;
use hashgrove_runtime::input::BLOCK_BYTES;
use hashgrove_runtime::{Runtime, WINDOW_BYTES, Window};

use super::request::Piece;
use crate::{Error, GgmScheme};

/// What a part takes besides its leaves.
const PART_BYTES: usize = 128;
/// The most nodes above a window's subtrees. On a GPU each of their levels would take about as long as a wide one.
const MAX_NARROW_NODES: usize = 512;

/// A piece of a result. Its seed is on the heap, since a list that grew would leave copies behind that nobody wipes.
pub struct Part {
    scheme: GgmScheme,
    seed: Wiped,
    height: u32,
}

/// A window for secrets, which is wiped when dropped.
pub struct SecretWindow<'a> {
    runtime: &'a Runtime,
    pub bytes: Window<'a>,
}

impl Part {
    pub fn new(scheme: GgmScheme, piece: &Piece) -> Self {
        match piece {
            Piece::Whole(subtree) => Self { scheme, seed: Wiped::of(subtree.seed()), height: subtree.height },
            Piece::Hole => Self { scheme, seed: Wiped::zeros(scheme.seed_len()), height: 0 },
        }
    }

    /// The height of the subtree whose leaves fill a window.
    pub fn max_height(scheme: GgmScheme) -> u32 {
        (WINDOW_BYTES / scheme.seed_len()).ilog2()
    }

    /// The bytes of its leaves.
    pub fn bytes(&self) -> usize {
        self.seed.len() << self.height
    }
}

impl<'a> SecretWindow<'a> {
    pub fn new(runtime: &'a Runtime, bytes: usize) -> Self {
        Self { runtime, bytes: runtime.window(bytes) }
    }
}

impl Drop for SecretWindow<'_> {
    fn drop(&mut self) {
        self.runtime
            .workers()
            .for_each_row(&mut self.bytes, BLOCK_BYTES, 1, |_, block| hashgrove_core::wipe(block));
    }
}

/// Gathers neighbouring `parts`, of so many `bytes` each, as far as they fit in a window together.
pub fn in_windows<T>(
    parts: impl Iterator<Item = T>,
    bytes: impl Fn(&T) -> usize,
) -> impl Iterator<Item = Vec<T>> {
    let mut parts = parts.peekable();
    std::iter::from_fn(move || {
        let mut window = vec![parts.next()?];
        let mut taken = bytes(&window[0]);
        while let Some(part) = parts.next_if(|part| taken + PART_BYTES + bytes(part) <= WINDOW_BYTES) {
            taken += PART_BYTES + bytes(&part);
            window.push(part);
        }
        Some(window)
    })
}

/// Writes each part's leaves in its place. Parts of one scheme and height share their launches.
pub fn fill<'r>(runtime: &Runtime, parts: impl Iterator<Item = (Part, Sink<'r>)>) -> Result<(), Error> {
    let grouped = parts.map(|part| ((part.0.scheme, part.0.height), part));
    let filled = in_groups(grouped, |(scheme, height), alike| {
        let count = alike.len();
        vec![fill_alike(runtime, scheme, height, alike); count]
    });
    filled.into_iter().collect()
}

fn fill_alike(
    runtime: &Runtime,
    scheme: GgmScheme,
    height: u32,
    mut parts: Vec<(Part, Sink)>,
) -> Result<(), Error> {
    let seeds = Wiped::from(Vec::from_iter(parts.iter().map(|(part, _)| &part.seed[..])).concat());
    if parts.len() == 1 {
        return descend(runtime, scheme, &seeds, height, parts.remove(0).1, RunOptions::REQUESTED);
    }
    let mut all = SecretWindow::new(runtime, seeds.len() << height);
    runtime.pin(&all.bytes);
    descend(runtime, scheme, &seeds, height, Sink::Host(&mut all.bytes), RunOptions::REQUESTED)?;
    let each = Vec::from_iter(parts.into_iter().zip(all.bytes.chunks(scheme.seed_len() << height)));
    let grain = BLOCK_BYTES.div_ceil(scheme.seed_len() << height);
    let copied = runtime.workers().map_owned(each, grain, |_, ((_, place), leaves)| place.copy_from(leaves));
    copied.into_iter().collect::<Result<_, _>>().map_err(device_error)
}

/// Writes the nodes that lie `height` below `seeds`. The odd levels come first, where nodes are few.
fn descend(
    runtime: &Runtime,
    scheme: GgmScheme,
    seeds: &[u8],
    height: u32,
    nodes: Sink,
    options: RunOptions,
) -> Result<(), Error> {
    match height {
        0 => nodes.copy_from(seeds).map_err(device_error),
        1..=Expand::TALL => {
            runtime.run_flat(&Expand { kind: scheme.0, height }, Source::Host(seeds), nodes, options)
        }
        _ => {
            let mut above = Wiped::zeros(seeds.len() << (height - Expand::TALL));
            let is_narrow = above.len() <= MAX_NARROW_NODES * scheme.seed_len();
            let for_above = if is_narrow { RunOptions::NARROW } else { RunOptions::INTERMEDIATE };
            descend(runtime, scheme, seeds, height - Expand::TALL, Sink::Host(&mut above), for_above)?;
            descend(runtime, scheme, &above, Expand::TALL, nodes, options)
        }
    }
}
