//! The pieces that a tree's leaves are folded in.

use hashgrove_core::gpu::Source;
use hashgrove_core::job::{Executor, FlatJob};
use hashgrove_core::merkle::Subtrees;
use hashgrove_runtime::{Runtime, WINDOW_BYTES, Window};

use crate::Error;

/// Neighbouring leaves of one length. All pieces but a tree's last are whole subtrees.
pub struct Piece<'a> {
    /// The index of its first leaf.
    pub first: u64,
    pub bytes: Held<'a>,
    /// The job that folds its tallest subtrees.
    pub job: Subtrees,
}

/// Where some leaves are.
pub enum Held<'a> {
    /// In the caller's memory.
    Lent(Source<'a>),
    Window(Window<'a>),
}

pub type PieceSink<'s, 'a> = &'s mut dyn FnMut(Piece<'a>) -> Result<(), Error>;

/// Hands a tree's leaves on in pieces.
pub struct Pieces<'s, 'a> {
    runtime: &'a Runtime,
    sink: PieceSink<'s, 'a>,
    /// How many leaves have gone to the sink.
    sent: u64,
    /// The next piece's window, how far that is filled, and its job.
    filling: Option<(Window<'a>, usize, Subtrees)>,
}

impl Held<'_> {
    pub fn source(&self) -> Source<'_> {
        match self {
            Self::Lent(source) => *source,
            Self::Window(window) => Source::Host(window),
        }
    }

    /// As [`source`](Self::source), for a batch that is about to run.
    pub fn pinned(&self, runtime: &Runtime) -> Source<'_> {
        if let Self::Window(window) = self {
            runtime.pin(window);
        }
        self.source()
    }

    /// The memory that it stands for.
    pub fn capacity(&self) -> usize {
        if let Self::Window(window) = self { window.capacity() } else { self.source().bytes() }
    }
}

/// The bytes of as many of the job's items as fill a window.
pub fn window_bytes(job: &impl FlatJob) -> usize {
    WINDOW_BYTES / job.item_bytes().max(job.result_bytes()) * job.item_bytes()
}

impl<'s, 'a> Pieces<'s, 'a> {
    pub fn new(runtime: &'a Runtime, sink: PieceSink<'s, 'a>) -> Self {
        Self { runtime, sink, sent: 0, filling: None }
    }

    /// Hands on leaves that are a piece as they stand.
    pub fn send(&mut self, bytes: Held<'a>, job: Subtrees) -> Result<(), Error> {
        let first = self.sent;
        self.sent += (bytes.source().bytes() / job.row_bytes()) as u64;
        if self.sent == first { Ok(()) } else { (self.sink)(Piece { first, bytes, job }) }
    }

    /// Copies `parts` into windows on all threads, and hands on each that is full. `are_last` says that no more follow.
    pub fn append(&mut self, mut parts: &mut [&[u8]], job: Subtrees, are_last: bool) -> Result<(), Error> {
        let mut left: usize = parts.iter().map(|part| part.len()).sum();
        while left > 0 {
            let bytes = window_bytes(&job).min(if are_last { left } else { usize::MAX });
            let (window, filled, _) =
                self.filling.get_or_insert_with(|| (self.runtime.window(bytes), 0, job));
            let (mut room, mut copies) = (&mut window[*filled..], Vec::new());
            while let Some(part) = parts.first_mut().filter(|_| !room.is_empty()) {
                let length = part.len().min(room.len());
                copies.extend(part.split_off(..length).zip(room.split_off_mut(..length)));
                (*filled, left) = (*filled + length, left - length);
                if part.is_empty() {
                    parts = &mut parts[1..];
                }
            }
            self.runtime.workers().map_owned(copies, 1, |_, (from, to)| to.copy_from_slice(from));
            if *filled == window.len() {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Hands on the window that is being filled.
    pub fn flush(&mut self) -> Result<(), Error> {
        let Some((mut window, filled, job)) = self.filling.take() else { return Ok(()) };
        window.truncate(filled);
        self.send(Held::Window(window), job)
    }
}
