//! Leaves that stay on a GPU.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use hashgrove_core::ggm::gpu::ResidentLeaves;
use hashgrove_core::ggm::{Expand, Subtree};
use hashgrove_core::gpu::{DeviceError, DeviceErrorKind};
use hashgrove_runtime::ResidentGpu;
use zeroize::Zeroizing;

use crate::{Check, Engine, Error, ExpandRequest, GgmScheme};

/// No buffer has room for more, and a kernel counts nodes in 32 bits.
const MAX_DEPTH: u32 = 30;

/// A GGM tree's leaves, to be read later. See [`Engine::keep_leaves`].
pub struct KeptLeaves<'e> {
    engine: &'e Engine,
    scheme: GgmScheme,
    tree: Subtree,
    on_device: Option<(ResidentGpu<'e>, Mutex<ResidentLeaves<'e>>)>,
}

impl Engine {
    /// Expands a whole tree into a GPU's memory, if it is worth one and has room. Otherwise only the seed is stored, and
    /// each read computes its leaves. Dropping the result wipes them.
    pub fn keep_leaves(
        &self,
        scheme: GgmScheme,
        seed: &(impl AsRef<[u8]> + ?Sized),
        depth: u32,
    ) -> Result<KeptLeaves<'_>, Error> {
        let tree = scheme.tree(seed.as_ref(), depth)?;
        let is_possible = (Expand::TALL..=MAX_DEPTH).contains(&depth);
        let on_device = if is_possible {
            self.runtime.with_fallback(|| self.expand_on_device(scheme, &tree))?
        } else {
            None
        };
        Ok(KeptLeaves { engine: self, scheme, tree, on_device })
    }

    fn expand_on_device(
        &self,
        scheme: GgmScheme,
        tree: &Subtree,
    ) -> Result<Option<(ResidentGpu<'_>, Mutex<ResidentLeaves<'_>>)>, Error> {
        let (runtime, job, top) = (&*self.runtime, Expand::usual(scheme.0), tree.height - Expand::TALL);
        let Some((gpu, target)) = runtime.resident_target(&job, 1 << top)? else { return Ok(None) };
        if !ResidentLeaves::fits(&job, 1 << top, &target) {
            return Ok(None);
        }
        let seeds = self.expand(&[ExpandRequest::new(scheme, tree.seed(), top)]).swap_remove(0)?;
        match ResidentLeaves::expand(&job, &seeds, &target) {
            Ok(resident) => Ok(Some((gpu, Mutex::new(resident)))),
            Err(cause) if cause.kind == DeviceErrorKind::OutOfMemory => Ok(None),
            Err(cause) => Err(gpu.fault(cause)),
        }
    }
}

impl KeptLeaves<'_> {
    /// Whether the leaves are in a GPU's memory.
    pub fn is_on_device(&self) -> bool {
        self.on_device.is_some()
    }

    /// `count` leaves from leaf `start` on, side by side. They are compared with a fresh computation, or under
    /// [`Check::Sample`] only the first and the last are.
    pub fn read(&self, start: u64, count: u64) -> Result<Zeroizing<Vec<u8>>, Error> {
        let request =
            ExpandRequest::new(self.scheme, self.tree.seed(), self.tree.height).start(start).count(count);
        let (runtime, bytes) = (&*self.engine.runtime, request.result_bytes()? as usize);
        let computed = || self.engine.expand(&[request]).swap_remove(0);
        let Some((gpu, resident)) = self.on_device.as_ref().filter(|_| count > 0) else { return computed() };

        let fresh = (runtime.check() != Check::Sample).then(computed).transpose()?;
        let mut resident = resident.lock().unwrap_or_else(PoisonError::into_inner);
        let read = self.read_checked(
            &mut resident,
            start..start + count,
            bytes,
            fresh.as_ref().map(|leaves| &leaves[..]),
        );
        match read.map_err(|cause| gpu.fault(cause)) {
            Err(_) if runtime.is_auto() => fresh.map_or_else(computed, Ok),
            read => read,
        }
    }

    /// Reads a `range` of the leaves, `bytes` in all. Fails if they differ from the CPU's, or from any `fresh` leaves.
    fn read_checked(
        &self,
        resident: &mut ResidentLeaves,
        range: Range<u64>,
        bytes: usize,
        fresh: Option<&[u8]>,
    ) -> Result<Zeroizing<Vec<u8>>, DeviceError> {
        let mut leaves = Zeroizing::new(Vec::with_capacity(bytes));
        let (end, step) = (range.end as usize, resident.leaves_a_read());
        for first in (range.start as usize..end).step_by(step) {
            leaves.extend_from_slice(&resident.read(first..end.min(first + step))?);
        }
        let is_right = |index: u64| {
            leaves.chunks(self.scheme.seed_len()).nth((index - range.start) as usize)
                == Some(self.tree.clone().walk_to(index).1.seed())
        };
        if is_right(range.start) && is_right(range.end - 1) && fresh.is_none_or(|fresh| *fresh == **leaves) {
            Ok(leaves)
        } else {
            Err(DeviceError::new("a device-resident leaf is not that of its seed"))
        }
    }
}
