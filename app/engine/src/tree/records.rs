//! Leaves of one length that lie side by side, in a file or in memory.

use std::io::Read;

use hashgrove_core::gpu::{Source, send};
use hashgrove_core::job::Executor;
use hashgrove_core::merkle::{Edge, Spec};
use hashgrove_io::device_error;
use hashgrove_runtime::WINDOW_BYTES;
use hashgrove_runtime::input::{BLOCK_BYTES, Input};

use super::gather::Gatherer;
use super::parser::MAX_LEAF_BYTES;
use super::pieces::Held;
use super::read_error::ReadError;

/// Reads a binary file straight into windows.
pub fn read_file(
    mut input: Input<impl Read>,
    length: usize,
    gatherer: &mut Gatherer,
) -> Result<(), ReadError> {
    if !(1..=MAX_LEAF_BYTES).contains(&length) {
        return Err(ReadError::Refused(format!("a binary leaf has 1 byte to 64 MiB, not {length}")));
    }
    let (spec, runtime, window_bytes) = (gatherer.spec, gatherer.runtime, gatherer.window_bytes(length));
    if let (Some(bytes), Ok(())) = (input.bytes(), spec.check_leaf_length(length)) {
        gatherer.expect(bytes / length as u64, length);
    }
    let finish = |leaves: &mut [u8]| {
        if spec.kind.suite.is_displayed_reversed() && length == 32 {
            leaves.as_chunks_mut::<32>().0.iter_mut().for_each(|txid| txid.reverse());
        }
        are_sound(spec, leaves, length)
    };
    loop {
        let mut window = runtime.window(window_bytes);
        let (mut filled, is_sound) = input.fill(&mut window, length, runtime.workers(), finish)?;
        let is_last = filled < window_bytes;
        if is_last && is_packed_list(spec, gatherer.size() * length as u64 + filled as u64, length) {
            let end = filled.next_multiple_of(length);
            window[filled..end].fill(0);
            filled = end;
        }
        window.truncate(filled);
        if !is_sound || filled % length != 0 {
            let (at, cause) = first_mistake(spec, &window, length);
            let leaf = gatherer.size() + at;
            return Err(ReadError::Refused(format!(
                "leaf {leaf}, at byte {}: {cause}",
                leaf * length as u64
            )));
        }
        gatherer.take_even(Held::Window(window), length, is_last)?;
        if is_last {
            return Ok(());
        }
    }
}

/// Whether so many `bytes`, in chunks of this `length`, are a serialised SSZ list of basic values, whose last chunk may
/// be short. Its length must say so, or a file that was cut off would get a root.
fn is_packed_list(spec: Spec, bytes: u64, length: usize) -> bool {
    const BASIC_SIZES: [u64; 5] = [1, 2, 4, 8, 16];
    let fits = |items: u64| BASIC_SIZES.iter().any(|size| items.checked_mul(*size) == Some(bytes));
    spec.check_leaf_length(length).is_ok() && spec.mix_length.is_some_and(fits)
}

/// Takes `leaves` that are in memory. If all their pieces `are_kept`, they must be on the host, and are not worth copying there.
pub fn take_packed<'a>(
    leaves: Source<'a>,
    length: usize,
    are_kept: bool,
    gatherer: &mut Gatherer<'_, 'a>,
) -> Result<(), ReadError> {
    let (spec, runtime, bytes) = (gatherer.spec, gatherer.runtime, leaves.bytes());
    if length == 0 || !bytes.is_multiple_of(length) {
        return Err(ReadError::Refused(format!("{bytes} bytes are not whole leaves of {length}")));
    }
    if bytes > 0 {
        spec.check_leaf_length(length).map_err(|cause| ReadError::Refused(format!("leaf 0: {cause}")))?;
        gatherer.expect((bytes / length) as u64, length);
    }
    let has_elements = spec.kind.suite.field().is_some();
    let is_copied = match leaves {
        // Elements are checked on their way to pinned memory. Other leaves get there sooner if a stream stages them.
        Source::Host(_) => has_elements && !are_kept && bytes >= WINDOW_BYTES && runtime.can_pin(),
        // Only the host looks for elements that are too large, and for equal siblings.
        Source::Device(_) => are_kept || has_elements || spec.kind.edge == Edge::Duplicate,
    };
    let step =
        if is_copied || gatherer.hashes_apart(length) { gatherer.window_bytes(length) } else { bytes.max(1) };
    for start in (0..bytes).step_by(step) {
        let part = leaves.part(start..bytes.min(start + step));
        let (held, is_sound) = match part {
            Source::Host(part) if is_copied => copy_and_check(part, length, gatherer),
            Source::Host(own) => (Held::Lent(part), check(own, length, gatherer)),
            Source::Device(_) if is_copied => {
                let mut window = runtime.window(part.bytes());
                runtime.pin(&window);
                part.copy_to(&mut window).map_err(device_error)?;
                let is_sound = check(&window, length, gatherer);
                (Held::Window(window), is_sound)
            }
            Source::Device(_) => (Held::Lent(part), true),
        };
        if !is_sound {
            let (at, cause) =
                held.source().on_host(|part| first_mistake(spec, part, length)).map_err(device_error)?;
            return Err(ReadError::Refused(format!("leaf {}: {cause}", gatherer.size() + at)));
        }
        gatherer.take_even(held, length, start + step >= bytes)?;
    }
    Ok(())
}

fn check(leaves: &[u8], length: usize, &Gatherer { spec, runtime, .. }: &Gatherer) -> bool {
    spec.kind.suite.field().is_none() || {
        let blocks = Vec::from_iter(leaves.chunks(BLOCK_BYTES));
        !runtime.workers().map_owned(blocks, 1, |_, block| are_sound(spec, block, length)).contains(&false)
    }
}

fn copy_and_check<'a>(
    leaves: &[u8],
    length: usize,
    &Gatherer { spec, runtime, .. }: &Gatherer<'_, 'a>,
) -> (Held<'a>, bool) {
    let mut window = runtime.window(leaves.len());
    let sound = runtime.workers().map_rows(&mut window, BLOCK_BYTES, |at, to| {
        let from = &leaves[at * BLOCK_BYTES..][..to.len()];
        send(from, to);
        are_sound(spec, from, length)
    });
    (Held::Window(window), !sound.contains(&false))
}

/// Whether these `bytes`, which are whole elements, can be part of leaves of this `length`.
fn are_sound(spec: Spec, bytes: &[u8], length: usize) -> bool {
    bytes.is_empty()
        || spec.check_leaf_length(length).is_ok()
            && spec.kind.suite.field().is_none_or(|field| field.check_canonical(bytes).is_ok())
}

/// The place of the first of `leaves` that is wrong or cut short, and the cause.
fn first_mistake(spec: Spec, leaves: &[u8], length: usize) -> (u64, String) {
    let mistake = |leaf: &[u8]| match leaf.len() {
        bytes if bytes < length && spec.kind.mixes_in_length => Some(format!(
            "it is cut short, at {bytes} of {length} bytes, which only a list may be whose --mix-length items fill the file"
        )),
        bytes if bytes < length => Some(format!("it is cut short, at {bytes} of {length} bytes")),
        _ => spec.check_leaf(leaf).err(),
    };
    (0..).zip(leaves.chunks(length)).find_map(|(at, leaf)| Some((at, mistake(leaf)?))).expect("one was found")
}
