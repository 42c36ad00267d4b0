//! Expanding many small trees at once, or streaming one of any size.

use std::cell::RefCell;
use std::convert::Infallible;

use hashgrove_core::gpu::Sink;
use hashgrove_core::job::Executor;
use hashgrove_io::input_error;
use hashgrove_runtime::WINDOW_BYTES;
use hashgrove_runtime::overlap::stream;
use zeroize::Zeroizing;

use super::scheme::check_index;
use super::window::{Part, SecretWindow, fill, in_windows};
use crate::{DeviceBuffer, Engine, Error, ExpandRequest, GgmScheme};

/// A part of a result on a device needs no window, and only the seeds of its last levels are on the host.
const MAX_HEIGHT_ON_DEVICE: u32 = 28;
/// The largest result that is returned whole.
const MAX_RESULT_BYTES: u128 = 16 << 30;

type Secret = Zeroizing<Vec<u8>>;

impl Engine {
    /// The leaves of each request, side by side, and at most 16 GiB of them. Small trees share their launches. One
    /// that fails does not stop the others.
    ///
    /// ```
    /// use hashgrove::{Engine, ExpandRequest};
    ///
    /// let (engine, scheme, seed) = (Engine::new()?, "ggm-chacha20".parse()?, [7; 32]);
    /// let copath = engine.puncture(scheme, &seed, 10, 0)?;
    /// let both = engine.expand(&[ExpandRequest::new(scheme, &seed, 10), ExpandRequest::punctured(scheme, &copath, 10, 0)]);
    /// let (all, all_but_one) = (both[0].clone()?, both[1].clone()?);
    /// assert_eq!((&all_but_one[..32], &all_but_one[32..]), (&[0; 32][..], &all[32..]));
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn expand(&self, requests: &[ExpandRequest]) -> Vec<Result<Secret, Error>> {
        let mut results: Vec<_> = requests.iter().map(room_for).collect();
        let rooms = results.iter_mut().zip(requests).enumerate();
        let parts = rooms.filter_map(|(owner, (room, request))| {
            let parts = self
                .parts_in(request, Part::max_height(request.scheme), Sink::Host(room.as_mut().ok()?))
                .ok()?;
            Some(parts.map(move |part| (owner, part)))
        });
        let expand = |window: Vec<(usize, _)>| {
            let (owners, parts): (Vec<_>, Vec<_>) = window.into_iter().unzip();
            fill(&self.runtime, parts.into_iter()).err().map(|error| (owners, error))
        };
        let mut failures = Vec::new();
        let Ok(()) = stream(in_windows(parts.flatten(), |(_, (part, _))| part.bytes()), expand, |failure| {
            failures.extend(failure);
            Ok::<_, Infallible>(())
        });
        for (owners, error) in failures {
            owners.into_iter().for_each(|owner| results[owner] = Err(error.clone()));
        }
        results
    }

    /// As [`expand`](Self::expand), into the caller's own `leaves`, which must be of the
    /// [result's length](ExpandRequest::result_bytes). After an error they may hold anything.
    ///
    /// ```
    /// use hashgrove::{Engine, ExpandRequest};
    ///
    /// let mut leaves = vec![0; 32 << 10];
    /// Engine::new()?.expand_into(ExpandRequest::new("ggm-chacha20".parse()?, &[7; 32], 10), &mut leaves)?;
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn expand_into(&self, request: ExpandRequest, leaves: &mut [u8]) -> Result<(), Error> {
        self.expand_to(&request, Part::max_height(request.scheme), Sink::Host(leaves))
    }

    /// As [`expand_into`](Self::expand_into), into a GPU's memory. Only the CPU's sample of the leaves crosses the bus.
    pub fn expand_to_device(&self, request: ExpandRequest, leaves: &mut DeviceBuffer) -> Result<(), Error> {
        self.expand_to(&request, MAX_HEIGHT_ON_DEVICE, Sink::Device(leaves.slice()))
    }

    /// Hands `take` the leaves in order, a chunk of whole ones at a time, while the next are computed. Memory stays
    /// the same at any depth. It ends at the first error, the engine's or `take`'s.
    pub fn expand_in_chunks<E: From<Error>>(
        &self,
        request: ExpandRequest,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let runtime = &*self.runtime;
        let window_bytes = request.result_bytes()?.min(WINDOW_BYTES as u128) as usize;
        // A window is used again as it is, and wiped only at the end.
        let spare = RefCell::new(Vec::new());
        let windows =
            in_windows(self.parts(&request, Part::max_height(request.scheme))?, Part::bytes).map(|parts| {
                (parts, spare.borrow_mut().pop().unwrap_or_else(|| SecretWindow::new(runtime, window_bytes)))
            });
        stream(
            windows,
            |(parts, mut window)| {
                runtime.pin(&window.bytes);
                let bytes = parts.iter().map(Part::bytes).sum();
                let filled = fill(runtime, placed(parts.into_iter(), Sink::Host(&mut window.bytes)));
                filled.map(|()| (window, bytes))
            },
            |filled| {
                let (window, bytes) = filled?;
                take(&window.bytes[..bytes]).map(|()| spare.borrow_mut().push(window))
            },
        )
    }

    /// The co-path of leaf `index`: `depth` seeds side by side, the siblings of its way from the root down. They give
    /// [every leaf but that one](ExpandRequest::punctured).
    pub fn puncture(
        &self,
        scheme: GgmScheme,
        seed: &(impl AsRef<[u8]> + ?Sized),
        depth: u32,
        index: u64,
    ) -> Result<Secret, Error> {
        let tree = scheme.tree(seed.as_ref(), depth)?;
        check_index(index, depth)?;
        let (siblings, _) = tree.walk_to(index);
        Ok(Zeroizing::new(Vec::from_iter(siblings.iter().map(|sibling| sibling.seed())).concat()))
    }

    fn expand_to(&self, request: &ExpandRequest, max_height: u32, leaves: Sink) -> Result<(), Error> {
        let windows = in_windows(self.parts_in(request, max_height, leaves)?, |(part, _)| part.bytes());
        stream(windows, |parts| fill(&self.runtime, parts.into_iter()), |filled| filled)
    }

    /// The parts of the request's result, once their work has been announced.
    fn parts<'a>(
        &self,
        request: &ExpandRequest<'a>,
        max_height: u32,
    ) -> Result<impl Iterator<Item = Part> + use<'a>, Error> {
        let scheme = request.scheme;
        let nodes = request.result_bytes()? / scheme.seed_len() as u128;
        self.runtime.expect_work(&(scheme.0.suite.calls)(), nodes.try_into().unwrap_or(usize::MAX));
        Ok(request.pieces(max_height)?.map(move |piece| Part::new(scheme, &piece)))
    }

    /// The same, each with its place in `room`.
    fn parts_in<'a, 'r>(
        &self,
        request: &ExpandRequest<'a>,
        max_height: u32,
        room: Sink<'r>,
    ) -> Result<impl Iterator<Item = (Part, Sink<'r>)> + use<'a, 'r>, Error> {
        match (request.result_bytes()?, room.as_source().bytes()) {
            (needed, given) if needed == given as u128 => Ok(placed(self.parts(request, max_height)?, room)),
            (needed, given) => {
                Err(input_error(format!("the result is {needed} bytes, and the buffer {given}")))
            }
        }
    }
}

/// Each of `parts` with its place, from the start of `room` on.
fn placed<'r>(
    parts: impl Iterator<Item = Part>,
    mut room: Sink<'r>,
) -> impl Iterator<Item = (Part, Sink<'r>)> {
    parts.map(move |part| {
        let place = room.split_off(part.bytes());
        (part, place)
    })
}

/// Zeros that nothing has touched yet, so that all threads share the cost of their pages.
fn room_for(request: &ExpandRequest) -> Result<Secret, Error> {
    let bytes = request.result_bytes()?;
    let allowed = usize::try_from(bytes).ok().filter(|_| bytes <= MAX_RESULT_BYTES);
    allowed.and_then(|bytes| bytemuck::try_zeroed_vec(bytes).ok()).map(Zeroizing::new).ok_or_else(|| {
        input_error(format!(
            "the result is {bytes} bytes: over 16 GiB, or more than there is memory for; expand it in chunks"
        ))
    })
}
