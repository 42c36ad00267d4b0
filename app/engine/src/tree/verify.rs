//! Checking proofs.

use hashgrove_core::job::{Executor, Job};
use hashgrove_core::merkle::{
    Climbed, Climbs, Edge, MAX_HEIGHT, Route, Spec, ToClimb, TreeKind, consistency, height_for,
};
use hashgrove_io::{input_error, invalid_error};
use hashgrove_runtime::groups::run_in_groups;

use super::warning::warn_if_insecure;
use crate::{Engine, Error, TreeScheme, TreeSpec};

/// The proofs that are worth waking a thread for.
const GRAIN: usize = 32;

/// A claim that a leaf is in a tree.
///
/// A proof's author chooses all that is in it, and could pass an inner node off as a leaf. So take only `index`,
/// `leaf` and `path` from them: the spec, the root, the size and a field leaf's length must be ones that you trust.
pub struct ProofRequest<'a> {
    spec: Spec,
    root: &'a [u8],
    size: u64,
    index: u64,
    leaf: &'a [u8],
    path: Vec<&'a [u8]>,
}

/// A proof whose form has been checked.
struct Claim {
    kind: &'static TreeKind,
    climb: ToClimb,
    /// A bit for each level at which the node must equal its sibling.
    duplicates: u64,
}

impl Claim {
    fn verdict(&self, climbed: &Climbed) -> Result<(), Error> {
        if Climbs::new(self.kind, self.climb.path.len()).is_refusal(&self.climb, climbed) {
            Err(invalid_error("the path does not lead from the leaf to the root"))
        } else if self.kind.edge == Edge::Duplicate && climbed.duplicates != self.duplicates {
            Err(invalid_error(
                "the path's repeated nodes are not those of a tree of this size (CVE-2012-2459)",
            ))
        } else {
            Ok(())
        }
    }
}

impl<'a> ProofRequest<'a> {
    /// The claim that `leaf` is at `index` in the tree of `size` leaves under `root`. `path` runs from the leaf up.
    pub fn new(
        spec: impl Into<TreeSpec>,
        root: &'a (impl AsRef<[u8]> + ?Sized),
        size: u64,
        index: u64,
        leaf: &'a (impl AsRef<[u8]> + ?Sized),
        path: &'a [impl AsRef<[u8]>],
    ) -> Self {
        let path = path.iter().map(AsRef::as_ref).collect();
        Self { spec: spec.into().0, root: root.as_ref(), size, index, leaf: leaf.as_ref(), path }
    }

    /// Checks all that can be checked without climbing.
    fn read(&self) -> Result<Claim, Error> {
        let Self { spec, size, index, leaf, .. } = *self;
        spec.check().map_err(input_error)?;
        let mut path = digests(spec, &self.path)?;
        // The length's node says nothing that the spec does not, so a path may leave it out.
        let ends_with_length = path.len() == spec.height.unwrap_or(height_for(size)) as usize + 1;
        if spec.mix_length.is_some() && ends_with_length && path.pop() != spec.length_node() {
            return Err(invalid_error("the path's last node is not that of the list's length"));
        }
        let route = Route::new(spec.kind, index, size, spec.height, &path).map_err(invalid_error)?;
        let root = spec.digest(self.root).map_err(|cause| invalid_error(format!("the root: {cause}")))?;
        spec.check_leaf(leaf).map_err(|cause| invalid_error(format!("the leaf: {cause}")))?;
        let (leaf, left_siblings) = (spec.leaf_digest(leaf), route.left_siblings);
        let climb = ToClimb { leaf, path, left_siblings, root, mixed_length: spec.mix_length };
        Ok(Claim { kind: spec.kind, climb, duplicates: route.duplicates })
    }
}

impl Engine {
    /// For each request, in order, `Ok` if its proof is valid. If it is not, the error's kind is
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid), also where its index or path does not fit the tree. Any other kind means that it could
    /// not be checked.
    #[must_use = "an invalid proof is reported only in the results"]
    pub fn verify_proofs(&self, requests: &[ProofRequest]) -> Vec<Result<(), Error>> {
        let (runtime, workers) = (&*self.runtime, self.runtime.workers());
        requests.iter().for_each(|request| warn_if_insecure(runtime, request.spec.kind));
        let claims = workers.map_short(requests.len(), GRAIN, |i| requests[i].read());
        let climb = |job: Climbs, claims: &[&Claim]| {
            runtime.run(&job, &Vec::from_iter(claims.iter().map(|claim| &claim.climb)))
        };
        let job_of = |i: usize| Climbs::new(requests[i].spec.kind, requests[i].path.len());
        run_in_groups(workers, &claims, job_of, climb, |claim, climbed| claim.verdict(&climbed))
    }

    /// `Ok` if `path` proves that the `old` tree is the start of the `new` one, each a size and a root. Otherwise the
    /// error's kind is [`ErrorKind::Invalid`](crate::ErrorKind::Invalid), as it is from an old size of 0. Only for `rfc6962`.
    pub fn verify_consistency(
        &self,
        scheme: TreeScheme,
        (old_size, old_root): (u64, impl AsRef<[u8]>),
        (size, root): (u64, impl AsRef<[u8]>),
        path: &[impl AsRef<[u8]>],
    ) -> Result<(), Error> {
        let spec = Spec::new(scheme.0);
        spec.check_has_consistency_proofs().map_err(input_error)?;
        if !(1..=size).contains(&old_size) {
            return Err(invalid_error(format!(
                "the old size must be from 1 to the size, {size}, not {old_size}"
            )));
        } else if old_size == size {
            let is_same = path.is_empty() && old_root.as_ref() == root.as_ref();
            return is_same
                .then_some(())
                .ok_or_else(|| invalid_error("trees of one size need the same root, and an empty path"));
        }
        let digest =
            |name, bytes| spec.digest(bytes).map_err(|cause| invalid_error(format!("the {name}: {cause}")));
        let (old, new) =
            ((old_size, digest("old root", old_root.as_ref())?), (size, digest("root", root.as_ref())?));
        consistency::verify(scheme.0, old, new, &digests(spec, path)?).map_err(invalid_error)
    }
}

pub(super) fn digests(
    spec: Spec,
    path: &[impl AsRef<[u8]>],
) -> Result<Vec<hashgrove_core::merkle::Digest>, Error> {
    if path.len() > MAX_HEIGHT as usize + 1 {
        return Err(invalid_error("the path has more digests than any tree's"));
    }
    let digest = |(at, bytes): (usize, &_)| {
        spec.digest(AsRef::as_ref(bytes))
            .map_err(|cause| invalid_error(format!("digest {} of the path: {cause}", at + 1)))
    };
    path.iter().enumerate().map(digest).collect()
}
