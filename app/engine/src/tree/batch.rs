//! The batch calls that build trees.

use hashgrove_core::merkle::Wanted;

use super::build::{Built, build};
use crate::{Engine, Error, Prover, Tree, TreeRequest};

impl Engine {
    /// A tree for each request, in order. Small trees share their launches, and a large one streams through in
    /// pieces. One that fails does not stop the others.
    ///
    /// ```
    /// use hashgrove::{Engine, Leaves, ProofRequest, TreeRequest, TreeScheme};
    ///
    /// let (engine, scheme) = (Engine::new()?, "rfc6962".parse::<TreeScheme>()?);
    /// let entries = ["alice", "bob", "carol"];
    /// let tree = engine.build_tree(TreeRequest::new(scheme, Leaves::list(&entries)).prove(&[1]))?;
    ///
    /// let claim = |leaf| ProofRequest::new(scheme, &tree.root, tree.size, 1, leaf, &tree.proofs[0].path);
    /// let verdicts = engine.verify_proofs(&[claim("bob"), claim("eve")]);
    /// assert!(verdicts[0].is_ok() && verdicts[1].is_err());
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn build_trees<'a>(
        &self,
        requests: impl IntoIterator<Item = TreeRequest<'a>>,
    ) -> Vec<Result<Tree, Error>> {
        self.build_each(requests, |built| {
            let all = built.asked.proves_all.then(|| Vec::from_iter(0..built.tree.size));
            let indices = all.as_deref().unwrap_or(built.asked.proofs);
            Prover::new(built).map(|prover| prover.into_tree(indices))
        })
    }

    /// As [`build_trees`](Self::build_trees), for one tree.
    pub fn build_tree(&self, request: TreeRequest) -> Result<Tree, Error> {
        self.build_trees([request]).swap_remove(0)
    }

    /// As [`build_trees`](Self::build_trees), but each inclusion proof is made only when it is fetched. Many proofs then
    /// take far less memory.
    pub fn build_provers<'a>(
        &self,
        requests: impl IntoIterator<Item = TreeRequest<'a>>,
    ) -> Vec<Result<Prover, Error>> {
        self.build_each(requests, Prover::new)
    }

    fn build_each<'a, T: Send>(
        &self,
        requests: impl IntoIterator<Item = TreeRequest<'a>>,
        finish: impl Fn(Built<'a>) -> Result<T, Error> + Sync,
    ) -> Vec<Result<T, Error>> {
        let runtime = &*self.runtime;
        build(
            runtime,
            |batch| {
                for TreeRequest { leaves, asked } in requests {
                    let last_old_leaf = Vec::from_iter(asked.old_size.and_then(|size| size.checked_sub(1)));
                    let mut wanted = [asked.proofs, &last_old_leaf].concat();
                    wanted.sort_unstable();
                    wanted.dedup();
                    let wanted = if asked.proves_all { Wanted::All } else { Wanted::Only(wanted) };
                    let held = if asked.holds_leaves { wanted.clone() } else { Wanted::Only(last_old_leaf) };
                    batch.add(asked, wanted, |sink| leaves.read(asked.spec, &held, false, runtime, sink));
                }
            },
            finish,
        )
    }
}
