//! Expanding many small trees at once, or streaming one of any size.

use std::sync::mpsc;
use std::thread;

use hashgrove_io::input_error;
use zeroize::Zeroizing;

use super::scheme::check_index;
use super::window::{Part, Window};
use crate::{Engine, Error, ExpandRequest, GgmScheme};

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
        let mut window = Window::default();
        let finish = |window: Window, results: &mut [Result<Secret, Error>]| {
            let owners = window.owners();
            match window.expand(&*self.runtime) {
                Err(error) => owners.into_iter().for_each(|owner| results[owner] = Err(error.clone())),
                Ok(parts) => {
                    for Part { owner, nodes, .. } in parts {
                        let Ok(leaves) = &mut results[owner] else { continue };
                        nodes.iter().for_each(|nodes| leaves.extend_from_slice(nodes.bytes()));
                    }
                }
            }
        };
        for (owner, request) in requests.iter().enumerate() {
            let mut pieces = request.pieces(Window::max_height(request.scheme)).into_iter().flatten();
            while results[owner].is_ok()
                && let Some(piece) = pieces.next()
            {
                if let Some(full) = window.add(owner, request.scheme, &piece) {
                    finish(full, &mut results);
                }
            }
        }
        finish(window, &mut results);
        results
    }

    /// Hands `take` the leaves in order, a chunk of whole ones at a time, while the next are computed. Memory stays
    /// the same at any depth. It ends at the first error, the engine's or `take`'s.
    pub fn expand_in_chunks<E: From<Error>>(
        &self,
        request: ExpandRequest,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut pieces = request.pieces(Window::max_height(request.scheme))?;
        let mut rest = Some(Window::default());
        let windows = std::iter::from_fn(move || {
            let window = rest.as_mut()?;
            pieces.find_map(|piece| window.add(0, request.scheme, &piece)).or_else(|| rest.take())
        });
        let mut expanded = windows.map(|window| window.expand(&*self.runtime));
        let mut hand_over = |parts: Result<Vec<Part>, Error>| {
            parts?.into_iter().flat_map(|part| part.nodes).try_for_each(|leaves| take(leaves.bytes()))
        };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(0);
            scope.spawn(move || expanded.try_for_each(|parts| sender.send(parts)).is_ok());
            receiver.into_iter().try_for_each(&mut hand_over)
        })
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
}

/// All at once, since growing would leave copies behind that nobody wipes.
fn room_for(request: &ExpandRequest) -> Result<Secret, Error> {
    let (bytes, mut room) = (request.result_bytes()?, Secret::default());
    if bytes > MAX_RESULT_BYTES
        || usize::try_from(bytes).map_or(true, |bytes| room.try_reserve_exact(bytes).is_err())
    {
        return Err(input_error(format!(
            "the result is {bytes} bytes: over 16 GiB, or more than there is memory for; expand it in chunks"
        )));
    }
    Ok(room)
}
