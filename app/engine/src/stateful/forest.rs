//! The trees that a run of signatures goes through, each linked to the one above it.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering};

use hashgrove_core::job::{Executor, RunOptions};
use hashgrove_core::simd::Simd;
use hashgrove_core::stateful::jobs::{SignOnce, ToSign};
use hashgrove_core::stateful::{Layer, Link, Node, PrivateKey, SecretTree, Subtrees};
use hashgrove_core::tall_tree::{Levels, TallTrees, TreeBuilder};
use hashgrove_io::error_of_kind;
use hashgrove_runtime::Runtime;

use super::cache::Cache;
use super::state::State;
use crate::{Error, ErrorKind, cache_file};

/// A tree's number in its level, and one of its leaves.
pub type Place = (u64, u32);

pub struct Forest<'a> {
    runtime: &'a Runtime,
    /// Whether the listener is told of leaves, which are not what somebody who signs is counting.
    pub reports_leaves: bool,
    /// A flag that ends building with an error once it is set.
    pub cancelled: Option<&'a AtomicBool>,
    key: &'a PrivateKey,
    pub cache: Cache,
    /// The trees of each level, from the top. A level's trees are neighbours, in order.
    levels: Vec<Vec<BuiltTree>>,
}

struct BuiltTree {
    number: u64,
    tree: SecretTree,
    /// The top tree's has only a root.
    link: Link,
    /// The tree's upper nodes. For a tree from an earlier run, they are fetched only if it is to sign.
    top_tree: Option<Levels<Node>>,
}

impl<'a> Forest<'a> {
    pub fn new(runtime: &'a Runtime, key: &'a PrivateKey, cache: Cache) -> Self {
        Self { runtime, reports_leaves: false, cancelled: None, key, cache, levels: Vec::new() }
    }

    /// Builds and links the trees of these `indices`. Those of a key's root and state are `known`, and are never
    /// linked again: a fault could then have one leaf sign two roots.
    pub fn build_trees_for(
        &mut self,
        indices: RangeInclusive<u64>,
        known: Option<(Node, &State)>,
    ) -> Result<(), Error> {
        let scheme = self.key.scheme;
        for level in 0..scheme.levels() {
            let number_of = |index| scheme.place(level, index).0;
            let mut numbers = number_of(*indices.start())..=number_of(*indices.end());
            let old = known.filter(|(_, state)| numbers.contains(&number_of(state.linked()))).map(
                |(root, state)| {
                    let link = if level == 0 { unsigned(root) } else { state.links[level - 1].clone() };
                    let number = numbers.next().expect("it is the first");
                    BuiltTree { number, tree: self.key.tree(level, number), link, top_tree: None }
                },
            );
            let new = self.build(level, numbers.collect())?;
            self.levels.push(old.into_iter().chain(new).collect());
        }
        Ok(())
    }

    fn build(&mut self, level: usize, numbers: Vec<u64>) -> Result<Vec<BuiltTree>, Error> {
        let trees = Vec::from_iter(numbers.iter().map(|&number| self.key.tree(level, number)));
        // The tree above signs a lower tree's root with a one-time key, so that root must never come out otherwise.
        let top_trees = self.with_builder(level > 0, |builder| {
            builder.top_trees(self.key.scheme.set(level), &Vec::from_iter(&trees))
        })?;
        let roots = Vec::from_iter(top_trees.iter().map(Levels::root));
        let links = match level {
            0 => roots.into_iter().map(unsigned).collect(),
            _ => self.link(level - 1, &numbers, &trees, roots)?,
        };
        top_trees.last().inspect(|top_tree| self.cache.store(level, top_tree));
        let built = numbers.into_iter().zip(trees).zip(links).zip(top_trees);
        Ok(built
            .map(|(((number, tree), link), top_tree)| BuiltTree {
                number,
                tree,
                link,
                top_tree: Some(top_tree),
            })
            .collect())
    }

    /// Has the trees of `level` sign these children of theirs. A link is kept for long, so the CPU checks it.
    fn link(
        &mut self,
        level: usize,
        numbers: &[u64],
        trees: &[SecretTree],
        roots: Vec<Node>,
    ) -> Result<Vec<Link>, Error> {
        let set = self.key.scheme.set(level);
        let places =
            Vec::from_iter(numbers.iter().map(|own| (own >> set.height, (own % (1 << set.height)) as u32)));
        let paths = self.paths(level, &places)?;
        let digest = |at: usize| {
            self.tree(level, places[at].0).tree.digest_of_child(places[at].1, &trees[at], &roots[at])
        };
        let signed = Vec::from_iter((0..places.len()).map(|at| (places[at], digest(at))));
        let values = self.sign_once(level, &signed)?;

        let is_good = |at: usize| {
            let ((number, leaf), digest) = signed[at];
            let BuiltTree { tree, link, .. } = self.tree(level, number);
            Layer { suite: tree.suite, leaf, values: &values[at], path: &paths[at] }
                .root_over(Simd::NONE, &digest)
                == link.root
        };
        if self.runtime.workers().map(signed.len(), is_good).contains(&false) {
            return Err(self.runtime.fault("a tree's signature of the tree below it does not verify"));
        }
        let parts = values.into_iter().zip(paths).map(|(values, path)| [values, path].concat());
        Ok(roots.into_iter().zip(parts).map(|(root, part)| Link { root, part }).collect())
    }

    fn with_builder<T>(&self, always_twice: bool, build: impl FnOnce(TreeBuilder<Runtime>) -> T) -> T {
        let before_batch = &|_| match self.cancelled {
            Some(flag) if flag.load(Ordering::Relaxed) => {
                Err(error_of_kind(ErrorKind::Cancelled, "the key was not made: that was cancelled"))
            }
            _ => Ok(()),
        };
        let options =
            RunOptions { reports_progress: self.reports_leaves, always_twice, always_on_cpu: false };
        build(TreeBuilder { executor: self.runtime, options, before_batch })
    }

    fn tree(&self, level: usize, number: u64) -> &BuiltTree {
        &self.levels[level][(number - self.levels[level][0].number) as usize]
    }

    /// The root of the key's highest tree.
    pub fn root(&self) -> Node {
        self.levels[0][0].link.root
    }

    /// The links of the trees below the top that signature `index` goes through.
    pub fn links(&self, index: u64) -> Vec<&Link> {
        let link = |level| &self.tree(level, self.key.scheme.place(level, index).0).link;
        (1..self.levels.len()).map(link).collect()
    }

    /// The state in which `index` is the next.
    pub fn state_before(&self, index: u64) -> State {
        let mut state = State { next: index, links: Vec::new() };
        state.links.extend(self.links(state.linked()).into_iter().cloned());
        state
    }

    /// The authentication path of each of these `indices` in its lowest tree.
    pub fn bottom_paths(&mut self, indices: Range<u64>) -> Result<Vec<Vec<u8>>, Error> {
        let (scheme, bottom) = (self.key.scheme, self.key.scheme.levels() - 1);
        self.paths(bottom, &Vec::from_iter(indices.map(|index| scheme.place(bottom, index))))
    }

    /// The authentication path of each of these `places` in `level`, which ascend.
    fn paths(&mut self, level: usize, places: &[Place]) -> Result<Vec<Vec<u8>>, Error> {
        if places.first().is_some_and(|&(number, _)| self.tree(level, number).top_tree.is_none()) {
            self.levels[level][0].top_tree = Some(self.fetch_top_tree(level)?);
        }
        let set = self.key.scheme.set(level);
        let subtree_of = |&(number, leaf): &Place| (number, leaf >> set.cut_level());
        let groups = Vec::from_iter(places.chunk_by(|a, b| subtree_of(a) == subtree_of(b)));
        let wanted = groups.iter().map(|group| (&self.tree(level, group[0].0).tree, subtree_of(&group[0]).1));
        let subtrees = self.with_builder(false, |builder| {
            builder.subtrees(set, &Subtrees { set, gives_leaves: true }, &Vec::from_iter(wanted))
        })?;

        let path = |&(number, leaf): &Place, subtree: &Levels<Node>| {
            let top_tree = self.tree(level, number).top_tree.as_ref().expect("only the first can lack one");
            Node::concat(subtree.path(leaf).chain(top_tree.path(leaf)))
        };
        Ok(groups
            .iter()
            .zip(&subtrees)
            .flat_map(|(group, subtree)| group.iter().map(|own| path(own, subtree)))
            .collect())
    }

    /// The upper nodes of the first tree of `level`, from the cache or else from its seed.
    fn fetch_top_tree(&mut self, level: usize) -> Result<Levels<Node>, Error> {
        let (BuiltTree { tree, link, .. }, runtime) = (&self.levels[level][0], self.runtime);
        let from_cache = runtime.workers().run(|| self.cache.top_tree(level, tree, link.root));
        if let Some(top_tree) = from_cache {
            return Ok(top_tree);
        }
        cache_file::warn_of_rebuilding(runtime, tree.suite.set.height);
        let top_tree =
            self.with_builder(false, |builder| builder.top_trees(tree.suite.set, &[tree]))?.remove(0);
        if top_tree.root() != link.root {
            return Err(runtime.fault("a tree that was built again does not have the root that its key has"));
        }
        if self.levels[level].len() == 1 {
            self.cache.store(level, &top_tree);
        }
        Ok(top_tree)
    }

    /// The chain values with which each place in `level` signs its digest.
    pub fn sign_once(&self, level: usize, digests: &[(Place, Node)]) -> Result<Vec<Vec<u8>>, Error> {
        let item =
            |&((number, leaf), digest): &_| ToSign { tree: &self.tree(level, number).tree, leaf, digest };
        let items = Vec::from_iter(digests.iter().map(item));
        self.runtime.run_with(
            &SignOnce(self.key.scheme.set(level)),
            &Vec::from_iter(&items),
            RunOptions::INTERMEDIATE,
        )
    }
}

fn unsigned(root: Node) -> Link {
    Link { root, part: Vec::new() }
}
