//! Building a commitment, a few levels at a time, and taking paths from it.

use super::{Elements, Matrix, MixedFold, MixedSubtrees, Part, Shape, Slab};
use crate::gpu::Source;
use crate::job::{Executor, Job, RunOptions};
use crate::merkle::{Digest, Folded, Subtrees};
use crate::simd::Simd;

/// About the most elements that a subtree has, in bytes. The CPU folds one on one thread.
const SUBTREE_BYTES: usize = 1 << 20;

/// A tree over some matrices.
pub struct Commitment {
    /// What it is of.
    pub shape: Shape,
    /// The nodes of the cap's level.
    pub cap: Vec<Digest>,
    /// The root above them.
    pub root: Digest,
    /// The subtrees below the cap from the bottom up, if their nodes are kept.
    layers: Option<Vec<Layer>>,
}

/// Subtrees that lie side by side.
struct Layer {
    height: u32,
    subtrees: Vec<Folded>,
}

/// Why there is no commitment.
pub enum CommitError<E> {
    /// What is wrong with a matrix.
    Input(String),
    /// Why a matrix could not be read from its device.
    Unreadable(String),
    /// The executor's failure.
    Run(E),
}

impl Commitment {
    /// Commits to `matrices` of that `shape`. Only if it `keeps_nodes` does it give paths.
    pub fn build<E: Executor>(
        executor: &E,
        simd: Simd,
        shape: Shape,
        matrices: &[Matrix],
        keeps_nodes: bool,
    ) -> Result<Self, CommitError<E::Error>> {
        let builder = Builder { executor, simd, shape: &shape, matrices };
        let (mut layers, mut level, mut nodes, mut cap) = (Vec::new(), 0, None::<Vec<Digest>>, None);
        while cap.is_none() || level < shape.height {
            let end = if cap.is_none() { shape.cap_level } else { shape.height };
            let layer = builder.layer(level, end, nodes.as_deref(), keeps_nodes && cap.is_none())?;
            level += layer.height;
            nodes = Some(layer.subtrees.iter().map(|subtree| subtree.root).collect());
            if cap.is_none() {
                layers.push(layer);
            }
            if level == shape.cap_level {
                cap = nodes.clone();
            }
        }
        let (mut cap, root) = cap.zip(nodes.map(|nodes| nodes[0])).expect("the loop has passed the cap");
        cap.resize(
            shape.cap_len(),
            shape.kind.stand_in(shape.cap_level, Digest::default).unwrap_or_default(),
        );
        Ok(Self { shape, cap, root, layers: keeps_nodes.then_some(layers) })
    }

    /// The siblings from row `index` of the tallest matrix up to the cap, if the nodes are kept.
    pub fn path(&self, mut index: usize) -> Option<Vec<Digest>> {
        let mut path = Vec::new();
        for &Layer { height, ref subtrees } in self.layers.as_ref()? {
            let (nodes, slot) =
                (&subtrees[index >> height].nodes, 1 << height | (index & ((1 << height) - 1)));
            // A heap starts at 1, and its root is not among the nodes.
            path.extend((0..height).map(|level| nodes[(slot >> level ^ 1) - 2]));
            index >>= height;
        }
        Some(path)
    }
}

struct Builder<'a, E> {
    executor: &'a E,
    simd: Simd,
    shape: &'a Shape,
    matrices: &'a [Matrix<'a>],
}

impl<E: Executor> Builder<'_, E> {
    /// Folds some of the levels from `first_level` to `end`: from the `nodes` of that level, or else from its rows.
    fn layer(
        &self,
        first_level: u32,
        end: u32,
        nodes: Option<&[Digest]>,
        keeps_nodes: bool,
    ) -> Result<Layer, CommitError<E::Error>> {
        let (shape, element_bytes) = (self.shape, self.shape.sponge().field().element_bytes);
        let below = nodes.map(|nodes| Matrix {
            height: nodes.len(),
            width: size_of::<Digest>() / element_bytes,
            elements: Elements::RowMajor(Source::Host(nodes.as_flattened())),
            is_montgomery: false,
        });
        let mut entering = Vec::from_iter(below.map(|matrix| (Part::of(&matrix, 0), matrix)));
        for (number, &matrix) in self.matrices.iter().enumerate() {
            let level =
                shape.level_of(number).checked_sub(first_level).filter(|&level| level > 0 || nodes.is_none());
            entering.extend(level.map(|level| (Part::of(&matrix, level), matrix)));
        }
        let bytes = |height: u32| -> usize {
            let within = entering.iter().filter(|(part, _)| part.level <= height);
            within.map(|(part, _)| (part.width * element_bytes) << (height - part.level)).sum()
        };
        let tallest = Subtrees::SHORT.min(end - first_level);
        let height = (2..=tallest).rfind(|&height| bytes(height) <= SUBTREE_BYTES).unwrap_or(tallest.min(1));
        let (parts, matrices): (Vec<_>, Vec<_>) =
            entering.into_iter().filter(|(part, _)| part.level <= height).unzip();

        let job = MixedSubtrees {
            kind: shape.kind,
            first_level,
            height,
            parts,
            starts_from_digests: nodes.is_some(),
            keeps_nodes: keeps_nodes || height == 0,
            device: matrices.iter().find_map(Matrix::device),
        };
        Ok(Layer { height, subtrees: self.fold(&job, &matrices)? })
    }

    fn fold(&self, job: &MixedSubtrees, matrices: &[Matrix]) -> Result<Vec<Folded>, CommitError<E::Error>> {
        let count = self.shape.nodes_at(job.first_level + job.height);
        let slabs = Vec::from_iter((0..count).map(|index| Slab { matrices, index }));
        let (complete, ragged) = slabs.split_at(self.shape.nodes_at(job.first_level) >> job.height);
        let options = if job.starts_from_digests { RunOptions::INTERMEDIATE } else { RunOptions::REQUESTED };
        self.executor.expect_work(&job.hash_calls(), complete.len());
        let mut folds =
            self.executor.run_with(job, &Vec::from_iter(complete), options).map_err(CommitError::Run)?;
        folds.extend(ragged.iter().map(|slab| job.on_cpu(slab, self.simd)));

        let subtree = |(index, fold)| match fold {
            MixedFold::Folded(folded) => Ok(folded),
            MixedFold::NotCanonical => Err(self.first_mistake(job, index)),
            MixedFold::Unreadable(cause) => Err(CommitError::Unreadable(cause)),
        };
        folds.into_iter().enumerate().map(subtree).collect()
    }

    /// Finds the element that is not below p in subtree `index`.
    fn first_mistake(&self, job: &MixedSubtrees, index: usize) -> CommitError<E::Error> {
        let (field, top) = (self.shape.sponge().field(), job.first_level + job.height);
        for (number, matrix) in self.matrices.iter().enumerate() {
            let Some(depth) =
                top.checked_sub(self.shape.level_of(number)).filter(|&depth| depth <= job.height)
            else {
                continue;
            };
            for row in index << depth..matrix.height.min((index + 1) << depth) {
                match matrix.read(field, row..row + 1).map(|bytes| field.check_canonical(&bytes)) {
                    Ok(Ok(())) => {}
                    Ok(Err(cause)) => {
                        return CommitError::Input(format!("matrix {number}, row {row}: {cause}"));
                    }
                    Err(cause) => return CommitError::Unreadable(cause.to_string()),
                }
            }
        }
        CommitError::Input("a matrix changed while it was hashed".into())
    }
}
