//! Checking proofs.

use std::collections::HashMap;

use hashgrove_core::job::Job;
use hashgrove_core::merkle::{Climbs, Edge, MOST_HEIGHT, Route, ToClimb, consistency, height_for};
use hashgrove_io::invalid_error;

use crate::{Engine, Error, TreeScheme, TreeSpec};

/// The proofs that are worth waking a thread for.
const GRAIN: usize = 32;

/// A claim that a leaf is in a tree.
///
/// A proof's author chooses all that is in it, and could pass an inner node off as a leaf. So take only `index`,
/// `leaf` and `path` from them: the spec, the root, the size and a field leaf's length must be ones that you trust.
pub struct ProofRequest<'a> {
    spec: TreeSpec,
    root: &'a [u8],
    size: u64,
    index: u64,
    leaf: &'a [u8],
    path: Vec<&'a [u8]>,
}

impl<'a> ProofRequest<'a> {
    /// That `leaf` is at `index` in the tree of `size` leaves under `root`. `path` lists its siblings from the leaf up.
    pub fn new(
        spec: impl Into<TreeSpec>,
        root: &'a (impl AsRef<[u8]> + ?Sized),
        size: u64,
        index: u64,
        leaf: &'a (impl AsRef<[u8]> + ?Sized),
        path: &'a [impl AsRef<[u8]>],
    ) -> Self {
        let path = path.iter().map(AsRef::as_ref).collect();
        Self { spec: spec.into(), root: root.as_ref(), size, index, leaf: leaf.as_ref(), path }
    }

    /// All that can be checked without climbing, and where the climb must meet twins.
    fn read(&self) -> Result<(ToClimb, u64), Error> {
        let Self { spec, size, index, leaf, .. } = *self;
        spec.check()?;
        let mut path = digests(spec.scheme, &self.path)?;
        // The length's node says nothing that the spec does not, so a path may leave it out.
        let ends_with_length = path.len() == spec.height.unwrap_or(height_for(size)) as usize + 1;
        if spec.mix_length.is_some() && ends_with_length && path.pop() != spec.length_node() {
            return Err(invalid("the path's last node is not that of the list's length"));
        }
        let route = Route::new(spec.scheme.0, index, size, spec.height, &path).map_err(invalid)?;
        let root = spec.scheme.digest(self.root).map_err(|cause| invalid(format!("the root: {cause}")))?;
        spec.check_leaf(leaf).map_err(|cause| invalid(format!("the leaf: {cause}")))?;
        let (leaf, left_siblings) = (spec.leaf_digest(leaf), route.left_siblings);
        Ok((ToClimb { leaf, path, left_siblings, root, mixed_length: spec.mix_length }, route.twins))
    }
}

impl Engine {
    /// For each request, in order, `Ok` if its proof is valid. If it is not, the error's kind is
    /// [`ErrorKind::Invalid`], also where its index or path does not fit the tree. Any other kind means that it could
    /// not be checked.
    #[must_use = "an invalid proof is reported only in the results"]
    pub fn verify_proofs(&self, requests: &[ProofRequest]) -> Vec<Result<(), Error>> {
        let host = &self.dispatcher;
        let read = host.workers.map_short(requests.len(), GRAIN, |i| requests[i].read());
        let job_of = |request: &ProofRequest| Climbs::new(request.spec.scheme.0, request.path.len());
        let mut batches = HashMap::<_, Vec<_>>::new();
        for (request, read) in requests.iter().zip(&read) {
            host.warn_if_insecure(request.spec.scheme);
            read.iter().for_each(|(climb, _)| batches.entry(job_of(request)).or_default().push(climb));
        }
        let mut climbed: HashMap<_, _> = batches
            .into_iter()
            .map(|(job, items)| (job, host.run(&job, &items).map(Vec::into_iter)))
            .collect();

        let verdict = |(request, read): (&ProofRequest, &Result<(ToClimb, u64), Error>)| {
            let ((climb, twins), job) = (read.as_ref().map_err(Error::clone)?, job_of(request));
            let batch =
                climbed.get_mut(&job).expect("it is in a batch").as_mut().map_err(|error| error.clone())?;
            let climbed = batch.next().expect("a batch gives a result for each item");
            if job.is_refusal(climb, &climbed) {
                Err(invalid("the path does not lead from the leaf to the root"))
            } else if request.spec.scheme.0.edge == Edge::Duplicate && climbed.twins != *twins {
                Err(invalid("the path's repeated nodes are not those of a tree of this size (CVE-2012-2459)"))
            } else {
                Ok(())
            }
        };
        requests.iter().zip(&read).map(verdict).collect()
    }

    /// `Ok` if `path` proves that the `old` tree is the start of the `new` one, each a size and a root. Otherwise the
    /// error's kind is [`ErrorKind::Invalid`], as it is from an old size of 0. Only for `rfc6962`.
    pub fn verify_consistency(
        &self,
        scheme: TreeScheme,
        (old_size, old_root): (u64, impl AsRef<[u8]>),
        (size, root): (u64, impl AsRef<[u8]>),
        path: &[impl AsRef<[u8]>],
    ) -> Result<(), Error> {
        scheme.check_has_consistency()?;
        if !(1..=size).contains(&old_size) {
            return Err(invalid(format!("the old size must be from 1 to the size, {size}, not {old_size}")));
        } else if old_size == size {
            let is_same = path.is_empty() && old_root.as_ref() == root.as_ref();
            return is_same
                .then_some(())
                .ok_or_else(|| invalid("trees of one size need the same root, and an empty path"));
        }
        let digest =
            |name, bytes| scheme.digest(bytes).map_err(|cause| invalid(format!("the {name}: {cause}")));
        let (old, new) =
            ((old_size, digest("old root", old_root.as_ref())?), (size, digest("root", root.as_ref())?));
        consistency::verify(scheme.0, old, new, &digests(scheme, path)?).map_err(invalid)
    }
}

fn digests(
    scheme: TreeScheme,
    path: &[impl AsRef<[u8]>],
) -> Result<Vec<hashgrove_core::merkle::Digest>, Error> {
    if path.len() > MOST_HEIGHT as usize + 1 {
        return Err(invalid("the path has more digests than any tree's"));
    }
    let digest = |(at, bytes): (usize, &_)| {
        scheme
            .digest(AsRef::as_ref(bytes))
            .map_err(|cause| invalid(format!("digest {} of the path: {cause}", at + 1)))
    };
    path.iter().enumerate().map(digest).collect()
}

fn invalid(reason: impl std::fmt::Display) -> Error {
    invalid_error(reason)
}
