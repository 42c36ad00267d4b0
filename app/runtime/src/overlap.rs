//! Computing some pieces of a stream while the caller makes the next, and takes the last.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};

use hashgrove_core::job::Operation;

/// One piece is on its way to a GPU, one is computed there, and one is on its way back.
pub const IN_FLIGHT: usize = 3;

/// Pieces in flight. Their results come back in order, on the caller's thread.
pub trait Overlap<Piece, Done> {
    /// Starts on `piece`. If there is no room for it, this waits for the oldest in flight, and gives its result.
    #[must_use]
    fn submit(&mut self, piece: Piece) -> Option<Done>;

    /// Waits for the oldest in flight.
    fn oldest(&mut self) -> Option<Done>;
}

/// Lends `stream` an [`Overlap`] that does `compute` on up to `in_flight` pieces. That may wait for a GPU, so it runs on
/// threads that are no workers.
pub fn overlapped<Piece: Send, Done: Send, T>(
    in_flight: usize,
    compute: impl Fn(Piece) -> Done + Sync,
    stream: impl FnOnce(&mut dyn Overlap<Piece, Done>) -> T,
) -> T {
    thread::scope(|scope| {
        stream(&mut Threads { scope, compute: &compute, in_flight, alone: None, busy: VecDeque::new() })
    })
}

/// Hands `take` what `compute` makes of each of `pieces`, in order, until it fails.
pub fn stream<Piece: Send, Done: Send, E>(
    pieces: impl IntoIterator<Item = Piece>,
    compute: impl Fn(Piece) -> Done + Sync,
    mut take: impl FnMut(Done) -> Result<(), E>,
) -> Result<(), E> {
    overlapped(IN_FLIGHT, compute, |overlap| {
        pieces.into_iter().filter_map(|piece| overlap.submit(piece)).try_for_each(&mut take)?;
        std::iter::from_fn(|| overlap.oldest()).try_for_each(take)
    })
}

/// How many of `count` signatures, of so many `bytes` each, go in a piece. The pieces are of one size, so that the same
/// kernels serve them all, and just over a power of two, where a GPU's plans change for the better.
pub fn signatures_in_a_piece(operation: Operation, count: usize, bytes: usize) -> usize {
    const MAX_COUNT: usize = 16_384;
    // A GPU verifies faster than the host can feed it, and a small piece needs less memory mapped and pinned.
    let max_bytes: usize = if operation == Operation::Verify { 24 << 20 } else { 100 << 20 };
    let least = 1 << (max_bytes / bytes).clamp(1, MAX_COUNT).ilog2();
    count.div_ceil((count / least).max(1)).max(1)
}

/// The two ends of a thread that computes one piece at a time.
type Ends<Piece, Done> = (Sender<Piece>, Receiver<Done>);

struct Threads<'scope, 'env, Piece, Done> {
    scope: &'scope Scope<'scope, 'env>,
    compute: &'scope (dyn Fn(Piece) -> Done + Sync),
    in_flight: usize,
    /// The first piece, until there is a second. A stream of one piece needs no thread.
    alone: Option<Piece>,
    /// The threads, from that with the oldest piece on.
    busy: VecDeque<Ends<Piece, Done>>,
}

const PANICKED: &str = "the thread that computes a piece has panicked";

impl<'scope, Piece: Send + 'scope, Done: Send + 'scope> Threads<'scope, '_, Piece, Done> {
    fn spawn(&self) -> Ends<Piece, Done> {
        let ((to_thread, pieces), (results, from_thread)) = (mpsc::channel(), mpsc::channel());
        let compute = self.compute;
        self.scope
            .spawn(move || pieces.into_iter().try_for_each(|piece| results.send(compute(piece))).is_ok());
        (to_thread, from_thread)
    }

    fn start(&mut self, thread: Ends<Piece, Done>, piece: Piece) {
        thread.0.send(piece).expect(PANICKED);
        self.busy.push_back(thread);
    }
}

impl<'scope, Piece: Send + 'scope, Done: Send + 'scope> Overlap<Piece, Done>
    for Threads<'scope, '_, Piece, Done>
{
    fn submit(&mut self, piece: Piece) -> Option<Done> {
        match self.alone.take() {
            Some(first) => self.start(self.spawn(), first),
            None if self.busy.is_empty() => {
                self.alone = Some(piece);
                return None;
            }
            None => {}
        }
        let oldest = if self.busy.len() == self.in_flight { self.busy.pop_front() } else { None };
        let done = oldest.as_ref().map(|thread| thread.1.recv().expect(PANICKED));
        self.start(oldest.unwrap_or_else(|| self.spawn()), piece);
        done
    }

    fn oldest(&mut self) -> Option<Done> {
        self.alone.take().map(self.compute).or_else(|| Some(self.busy.pop_front()?.1.recv().expect(PANICKED)))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::time::Duration;

    use super::*;

    #[test]
    fn results_come_in_order_and_few_pieces_are_made_ahead() {
        for (count, failing) in [(0, 99), (1, 99), (2, 99), (20, 99), (20, 7)] {
            let (made, mut taken) = (Cell::new(0), Vec::new());
            let compute = |piece: usize| {
                thread::sleep(Duration::from_millis(2 - piece as u64 % 3));
                piece
            };
            let ended = stream((0..count).inspect(|_| made.set(made.get() + 1)), compute, |piece| {
                assert!(made.get() <= piece + IN_FLIGHT + 1);
                taken.push(piece);
                if piece == failing { Err(piece) } else { Ok(()) }
            });
            assert_eq!(taken, Vec::from_iter(0..count.min(failing + 1)));
            assert_eq!(ended.is_err(), failing < count);
        }
    }
}
