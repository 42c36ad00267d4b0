//! A key's tree, and signing with it.

use super::{Part, SecretTree, Subtrees};
use crate::job::Executor;
use crate::simd::Simd;
use crate::slh_dsa::suite::{Suite, with_suite};
use crate::slh_dsa::{Params, PrivateKey, Scheme, ToSign, Value, fors, root_from_signature, wots};
use crate::tall_tree::{Levels, TallTrees, TreeBuilder};

/// The upper nodes of a key's XMSS tree. They are public.
pub struct KeyTree {
    kind: Subtrees,
    top: Levels<Value>,
}

/// Why there is no signature.
pub enum Failure<E> {
    /// SK.seed does not give the key's tree.
    CorruptKey,
    /// Two results disagree, as this says.
    Fault(&'static str),
    /// A batch has failed.
    Run(E),
}

impl KeyTree {
    /// Builds the tree of `key`, whose root need not be set.
    pub fn build<E: Executor>(
        scheme: &'static Scheme,
        key: &PrivateKey,
        builder: &TreeBuilder<E>,
    ) -> Result<Self, E::Error> {
        let kind = Subtrees { scheme, part: Part::Xmss };
        Ok(Self { kind, top: builder.top_trees(kind, &[&SecretTree::xmss(&scheme.params, key)])?.remove(0) })
    }

    /// The length of a [`row`](Self::row).
    pub fn row_bytes(scheme: &'static Scheme) -> usize {
        scheme.params.n * Subtrees { scheme, part: Part::Xmss }.subtree_count() as usize
    }

    /// The tree over `row`, if that folds to PK.root.
    pub fn from_row(scheme: &'static Scheme, key: &PrivateKey, row: &[u8]) -> Option<Self> {
        let kind = Subtrees { scheme, part: Part::Xmss };
        let nodes = row.get(..Self::row_bytes(scheme))?.chunks(scheme.params.n).map(Value::new).collect();
        let top = kind.top_tree(&SecretTree::xmss(&scheme.params, key), nodes);
        (top.root() == key.public.root).then_some(Self { kind, top })
    }

    /// The roots of its subtrees, side by side, from which the rest follows.
    pub fn row(&self) -> Vec<u8> {
        self.top.lowest_row().iter().flat_map(|node| node.iter().copied()).collect()
    }

    /// PK.root.
    pub fn root(&self) -> Value {
        self.top.root()
    }

    /// The authentication path of `leaf`, unless the seeds of `key` do not give that leaf's subtree.
    pub fn path(&self, key: &PrivateKey, simd: Simd, leaf: u32) -> Option<Vec<Value>> {
        path(self.kind, &SecretTree::xmss(&self.kind.scheme.params, key), &self.top, simd, leaf)
    }
}

/// The whole path of `leaf`, if the subtree that the CPU builds around it has the root that `top` says.
fn path(kind: Subtrees, tree: &SecretTree, top: &Levels<Value>, simd: Simd, leaf: u32) -> Option<Vec<Value>> {
    let (root, mut path) = tree.subtree(simd, kind.cut_level(), leaf);
    path.extend(top.path(leaf));
    (root == top.lowest_row()[(leaf >> kind.cut_level()) as usize]).then_some(path)
}

/// FIPS 205 algorithm 19 from line 11, for the key of `key_tree`. The signature has been verified.
pub fn sign<E: Executor>(
    item: &ToSign,
    key_tree: &KeyTree,
    simd: Simd,
    builder: &TreeBuilder<E>,
) -> Result<Vec<u8>, Failure<E::Error>> {
    let (scheme, ToSign { key, digest, .. }) = (key_tree.kind.scheme, item);
    let (params, workers) = (&scheme.params, builder.executor.workers());
    let xmss_path = workers.run(|| key_tree.path(key, simd, digest.leaf)).ok_or(Failure::CorruptKey)?;

    let kind = Subtrees { scheme, part: Part::Fors };
    let trees =
        Vec::from_iter((0..params.k).map(|number| SecretTree::fors(params, key, digest.leaf, number)));
    let tops = builder.top_trees(kind, &Vec::from_iter(&trees)).map_err(Failure::Run)?;
    // A wrong node off the path would still verify, and have a one-time key sign a second root. So each fold is made twice.
    let checked_path = |number: usize| {
        let (tree, top) = (&trees[number], &tops[number]);
        let is_same = kind.top_tree(tree, top.lowest_row().to_vec()).root() == top.root();
        path(kind, tree, top, simd, digest.fors_leaves[number]).filter(|_| is_same)
    };
    let fors_paths: Option<Vec<_>> = workers.map(params.k, checked_path).into_iter().collect();
    let fors_paths = fors_paths.ok_or(Failure::Fault("a FORS tree came out in two ways"))?;

    let roots = Vec::from_iter(tops.iter().map(Levels::root));
    let signature =
        with_suite!(params, simd, &key.public.seed, assemble(item, &fors_paths, &roots, &xmss_path));
    let is_valid = root_from_signature(params, simd, &key.public.seed, digest, &signature) == key.public.root;
    is_valid.then_some(signature).ok_or(Failure::Fault("a new signature does not verify"))
}

/// Figure 17: R, each FORS tree's secret and path, the WOTS+ signature of their `roots`, and its path.
fn assemble<const N: usize>(
    params: &Params,
    suite: &impl Suite<N>,
    item: &ToSign,
    fors_paths: &[Vec<Value>],
    roots: &[Value],
    xmss_path: &[Value],
) -> Vec<u8> {
    let (secret_seed, key) = (&item.key.seed.node(), item.digest.key_address());
    let mut nodes = vec![item.randomizer.node()];
    for (tree, path) in fors_paths.iter().enumerate() {
        nodes.push(suite.prf(key.fors_prf(fors::revealed_leaf(params, &item.digest, tree)), secret_seed));
        nodes.extend(path.iter().map(Value::node));
    }
    let pk_fors = suite.t(key.fors_roots(), &Vec::from_iter(roots.iter().map(Value::node)));
    let mut chains = vec![[0; N]; params.chains()];
    wots::sign(params, suite, &pk_fors, secret_seed, key, &mut chains);
    nodes.extend(chains.into_iter().chain(xmss_path.iter().map(Value::node)));
    nodes.into_flattened()
}
