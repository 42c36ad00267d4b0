//! `merkle` and `ggm`.

use hashgrove::{ErrorKind, ExpandRequest, Leaves, ProofRequest, TreeRequest, TreeScheme};
use hashgrove_core::catalogue::TREES;
use hashgrove_core::lesson::ggm::Expanded;
use hashgrove_core::lesson::merkle::{TextTree, leaf_of};
use hashgrove_tests::engines::cpu;

use crate::texts;

#[test]
fn merkle_roots_and_proofs_are_the_engines() {
    let engine = cpu();
    for kind in TREES.iter().filter(|kind| ["bitcoin", "rfc6962", "poseidon-plonky2"].contains(&kind.name)) {
        let scheme: TreeScheme = kind.name.parse().unwrap();
        for texts in (1..=8).map(|count| texts()[..count].to_vec()) {
            let (shown, every) = (TextTree::new(kind, &texts), Vec::from_iter(0..texts.len() as u64));
            let leaves = Vec::from_iter(texts.iter().map(|text| leaf_of(kind, text)));
            let tree =
                engine.build_tree(TreeRequest::new(scheme, Leaves::list(&leaves)).prove(&every)).unwrap();
            assert_eq!(tree.root.as_ref(), shown.root());
            for (leaf, proof) in tree.proofs.iter().enumerate() {
                for tampered in [None].into_iter().chain((0..proof.path.len()).map(Some)) {
                    let links = shown.check(leaf, tampered);
                    let path = Vec::from_iter(links.iter().map(|link| link.sibling));
                    let claim =
                        ProofRequest::new(scheme, &tree.root, tree.size, proof.index, &leaves[leaf], &path);
                    let verdict = engine.verify_proofs(&[claim]).remove(0).map_err(|error| error.kind());
                    assert_eq!(verdict, tampered.map_or(Ok(()), |_| Err(ErrorKind::Invalid)));
                    assert_eq!(
                        links.last().is_none_or(|last| last.parent == shown.root()),
                        tampered.is_none()
                    );
                }
            }
        }
        let [odd, doubled] =
            [&["a", "b", "c"][..], &["a", "b", "c", "c"]].map(|list| TextTree::new(kind, list).root());
        assert_eq!(odd == doubled, kind.name == "bitcoin");
    }
}

#[test]
fn ggm_nodes_are_the_engines() {
    let (engine, scheme) = (cpu(), "ggm-chacha20".parse().unwrap());
    let flat = |tree: &Expanded| -> Vec<u8> {
        tree.0
            .iter()
            .flatten()
            .flat_map(|node| node.as_ref().map_or(vec![0; 32], |known| known.seed().into()))
            .collect()
    };
    for (text, depth) in texts().iter().zip((1..=4).cycle()) {
        let tree = Expanded::new(text, depth);
        let all_nodes =
            |request: ExpandRequest| engine.expand(&[request.all_nodes()]).remove(0).unwrap().to_vec();
        let seed = tree.seed(0, 0).unwrap();
        assert_eq!(flat(&tree), all_nodes(ExpandRequest::new(scheme, seed, depth)));
        for leaf in 0..1 << depth {
            let copath = engine.puncture(scheme, seed, depth, leaf).unwrap();
            assert_eq!(
                flat(&tree.punctured(leaf as usize)),
                all_nodes(ExpandRequest::punctured(scheme, &copath, depth, leaf))
            );
        }
    }
}
