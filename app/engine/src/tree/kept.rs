//! A tree that stays built.

use std::sync::{Mutex, PoisonError};

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind, Source};
use hashgrove_core::job::{Executor, FlatJob, Job};
use hashgrove_core::merkle::gpu::ResidentSubtrees;
use hashgrove_core::merkle::{self, Climbs, Edge, Subtrees, ToClimb, Wanted};
use hashgrove_io::input_error;
use hashgrove_runtime::{ResidentGpu, Runtime};

use super::build::build;
use super::gather::Seen;
use super::paths::Paths;
use super::pieces::{Held, Piece};
use super::request::Asked;
use crate::{Digest, Engine, Error, Proof, Tree, TreeRequest};

const TALL: u32 = Subtrees::TALL;

/// A tree that answers proofs later, without its leaves. See [`Engine::keep_tree`].
pub struct KeptTree<'e> {
    runtime: &'e Runtime,
    asked: Asked<'static>,
    tree: Tree,
    height: u32,
    /// The nodes that are not on the device.
    paths: Paths,
    on_device: Option<OnDevice<'e>>,
}

/// The tall subtrees.
struct OnDevice<'e> {
    gpu: ResidentGpu<'e>,
    subtrees: Mutex<ResidentSubtrees<'e>>,
    roots: Vec<merkle::Digest>,
}

impl Engine {
    /// Builds a tree and keeps all its nodes: on the GPU if it is worth one and has room, and otherwise in memory.
    /// While it is built, all its leaves are in memory too. Its proofs come from [`KeptTree::prove`].
    pub fn keep_tree(&self, TreeRequest { leaves, asked }: TreeRequest) -> Result<KeptTree<'_>, Error> {
        let (runtime, mut pieces) = (&*self.runtime, Vec::new());
        asked.check().map_err(input_error)?;
        if !asked.proofs.is_empty() || asked.proves_all || asked.old_size.is_some() {
            return Err(input_error("a kept tree gives its proofs later, so its request asks for none"));
        }
        let seen = leaves.read(asked.spec, &Wanted::Only(Vec::new()), true, runtime, &mut |piece| {
            pieces.push(piece);
            Ok(())
        })?;
        runtime.with_fallback(|| KeptTree::build(runtime, asked, &pieces, seen.size))
    }
}

impl<'e> KeptTree<'e> {
    fn build(runtime: &'e Runtime, asked: Asked, pieces: &[Piece], size: u64) -> Result<Self, Error> {
        let has_subtrees = asked.indices.is_none() && asked.spec.kind.edge != Edge::SortedHeap;
        let on_device = if has_subtrees { OnDevice::fold(runtime, pieces)? } else { None };

        // The tree is built a second time, with every check.
        let built = build(
            runtime,
            |batch| {
                batch.drops_tall_nodes = on_device.is_some();
                batch.add(asked, Wanted::All, |sink| {
                    let mut lent = pieces
                        .iter()
                        .map(|piece| Piece { bytes: Held::Lent(piece.bytes.source()), ..*piece });
                    lent.try_for_each(sink).map(|()| Seen { size, ..Seen::default() })
                });
            },
            Ok,
        )
        .swap_remove(0)?;
        if let Some(OnDevice { gpu, roots, .. }) = &on_device
            && !roots
                .iter()
                .zip(0..)
                .all(|(root, index)| *root == built.paths.node(TALL, index).unwrap_or(built.top))
        {
            return Err(gpu.fault(DeviceError::new("it gave two different roots for the same leaves")));
        }
        let asked = Asked { indices: asked.indices.map(|_| &[][..]), proofs: &[], ..asked };
        Ok(Self { runtime, asked, tree: built.tree, height: built.height, paths: built.paths, on_device })
    }

    /// The tree's root.
    pub fn root(&self) -> Digest {
        self.tree.root
    }

    /// The leaves that were given.
    pub fn size(&self) -> u64 {
        self.tree.size
    }

    /// As [`Tree::mutated`].
    pub fn is_mutated(&self) -> bool {
        self.tree.mutated
    }

    /// Whether nearly all of its nodes are in a GPU's memory.
    pub fn is_on_device(&self) -> bool {
        self.on_device.is_some()
    }

    /// A proof for each index, in order. What comes from a GPU is verified first. If that GPU has failed, the
    /// nodes are lost, and the tree must be built again.
    pub fn prove(&self, indices: &[u64]) -> Result<Vec<Proof>, Error> {
        self.asked.check_inside(indices, self.tree.size, self.height).map_err(input_error)?;
        let kind = self.asked.spec.kind;
        let is_on_device =
            |&index: &u64| self.on_device.as_ref().is_some_and(|own| index >> TALL < own.roots.len() as u64);
        let leaves: Vec<_> = indices.iter().copied().filter(is_on_device).collect();
        let fetched = self
            .on_device
            .as_ref()
            .map(|own| own.paths(self.runtime, Climbs::new(kind, TALL as usize), &leaves));
        let mut fetched = fetched.transpose()?.into_iter().flatten();
        let proof = |index: &u64| {
            let lower = is_on_device(index)
                .then(|| fetched.next())
                .flatten()
                .map(|climb| climb.path)
                .unwrap_or_default();
            let upper = self.paths.of(kind, *index, lower.len() as u32);
            let path = lower.into_iter().chain(upper).chain(self.asked.spec.length_node());
            Proof { index: *index, path: path.map(|node| Digest::new(kind, node)).collect() }
        };
        Ok(indices.iter().map(proof).collect())
    }
}

impl<'e> OnDevice<'e> {
    fn fold(runtime: &'e Runtime, pieces: &[Piece]) -> Result<Option<Self>, Error> {
        let job = pieces.first().map(|piece| piece.job);
        let Some(job) = job.filter(|job| job.height == TALL && pieces.iter().all(|piece| piece.job == *job))
        else {
            return Ok(None);
        };
        let items: Vec<_> = pieces
            .iter()
            .flat_map(|piece| match piece.bytes.source() {
                Source::Host(leaves) => leaves.chunks_exact(job.item_bytes()),
                Source::Device(_) => unreachable!("pieces that are kept are on the host"),
            })
            .collect();
        if items.is_empty() {
            return Ok(None);
        }
        let Some((gpu, target)) = runtime.resident_target(&job, items.len())? else { return Ok(None) };
        let resident = match ResidentSubtrees::fold(job, &items, &target) {
            Err(cause) if cause.kind == DeviceErrorKind::OutOfMemory => None,
            resident => resident.map_err(|cause| gpu.fault(cause))?,
        };
        Ok(resident.map(|(subtrees, roots)| Self { gpu, subtrees: Mutex::new(subtrees), roots }))
    }

    fn paths(&self, runtime: &Runtime, job: Climbs, leaves: &[u64]) -> Result<Vec<ToClimb>, Error> {
        let narrow: Vec<_> = leaves.iter().map(|&leaf| leaf as u32).collect();
        let fetched = self.subtrees.lock().unwrap_or_else(PoisonError::into_inner).paths(&narrow);
        let climb = |(mut path, &leaf): (Vec<_>, &u64)| {
            let root = self.roots[(leaf >> TALL) as usize];
            ToClimb { leaf: path.remove(0), path, left_siblings: leaf, root, mixed_length: None }
        };
        let climbs: Vec<_> =
            fetched.map_err(|error| self.gpu.fault(error))?.into_iter().zip(leaves).map(climb).collect();
        let climbed = runtime.run(&job, &Vec::from_iter(&climbs))?;
        match climbs.iter().zip(&climbed).any(|(climb, climbed)| job.is_refusal(climb, climbed)) {
            true => Err(self.gpu.fault(DeviceError::new("a device-resident path does not lead to its root"))),
            false => Ok(climbs),
        }
    }
}
