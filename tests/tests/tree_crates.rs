//! The reference's Merkle trees beside each system's own crate, on seeded random leaves.

use bitcoin::hashes::Hash;
use ct_merkle::mem_backed_tree::MemoryBackedTree;
use hashgrove::{
    Backend, Digest, Engine, Leaves, Proof, ProofRequest, Tree, TreeRequest, TreeScheme, TreeSpec,
};
use hashgrove_tests::trees::{BOUNDARY_SIZES, random_leaves, some_of};
use hashgrove_tests::{random_bytes, seeded};
use miden_crypto::hash::poseidon2::Poseidon2;
use miden_crypto::hash::rpo::Rpo256;
use miden_crypto::merkle::smt::{LeafIndex, SimpleSmt};
use miden_crypto::{Felt, Word};
use p3_commit::Mmcs;
use p3_field::{Field, PrimeField64};
use p3_goldilocks::{Goldilocks, default_goldilocks_poseidon2_8};
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};

fn engine() -> Engine {
    Engine::builder().backend(Backend::Cpu).build().unwrap()
}

fn named(name: &str) -> TreeScheme {
    name.parse().unwrap()
}

/// Our tree over the first `size` leaves, with some proofs.
fn ours(spec: impl Into<TreeSpec>, (bytes, length): &(Vec<u8>, usize), size: usize) -> Tree {
    let leaves = Leaves::packed(&bytes[..size * length], *length);
    engine().build_tree(TreeRequest::new(spec, leaves).prove(&some_of(size))).unwrap()
}

fn joined(path: &[Digest]) -> Vec<u8> {
    path.iter().flat_map(Digest::as_ref).copied().collect()
}

fn numbers(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes)
}

#[test]
fn bitcoin() {
    let leaves = random_leaves(named("bitcoin"), 8193, None);
    let reversed = |bytes: &[u8]| std::array::from_fn(|i| bytes[31 - i]);
    for size in BOUNDARY_SIZES {
        let txids = leaves.0.chunks(32).take(size).map(|txid| bitcoin::Txid::from_byte_array(reversed(txid)));
        let theirs = bitcoin::merkle_tree::calculate_root(txids).unwrap();
        assert_eq!(
            ours(named("bitcoin"), &leaves, size).root.to_string(),
            theirs.to_string(),
            "{size} leaves"
        );
    }
}

#[test]
fn ct_merkle() {
    let (engine, scheme, rng) = (engine(), named("rfc6962"), &mut seeded(6962));
    // A GPU's kind of leaf, any other, and a change from one to the other within a subtree.
    for length_at in [|_| 32, |at| at % 130, |at| if at < 300 { 32 } else { 33 }] as [fn(usize) -> usize; 3] {
        let leaves: Vec<_> = (0..8193).map(|at| random_bytes(rng, length_at(at))).collect();
        let (mut theirs, mut roots) = (MemoryBackedTree::<sha2::Sha256, &[u8]>::new(), Vec::new());
        for size in BOUNDARY_SIZES {
            leaves[theirs.len() as usize..size].iter().for_each(|leaf| theirs.push(leaf));
            roots.push((size, theirs.root().as_bytes().to_vec()));
            let (at, (old_size, old_root)) = (some_of(size), &roots[size % roots.len()]);
            let request = TreeRequest::new(scheme, Leaves::list(&leaves[..size])).prove(&at);
            let tree = engine.build_tree(request.prove_consistency(*old_size as u64)).unwrap();
            assert_eq!(tree.root.as_ref(), &theirs.root().as_bytes()[..], "{size} leaves");
            for proof in &tree.proofs {
                assert_eq!(joined(&proof.path), theirs.prove_inclusion(proof.index as usize).as_bytes());
            }
            let grown = tree.consistency.unwrap();
            assert_eq!(grown.old_root.as_ref(), old_root);
            assert_eq!(
                joined(&grown.path),
                theirs.prove_consistency(size - old_size).as_bytes(),
                "{old_size} to {size}"
            );
            let (old, new) = ((*old_size as u64, old_root), (size as u64, tree.root));
            engine.verify_consistency(scheme, old, new, &grown.path).unwrap();
        }
    }
}

#[test]
fn tree_hash() {
    let (spec, leaves) = (TreeSpec::new(named("ssz")), random_leaves(named("ssz"), 8193, None));
    for size in BOUNDARY_SIZES {
        let theirs = |room| tree_hash::merkle_root(&leaves.0[..32 * size], room);
        assert_eq!(ours(spec, &leaves, size).root.as_ref(), theirs(0).as_slice(), "{size} leaves");
        let list = tree_hash::mix_in_length(&theirs(1 << 20), 4 * size - 1);
        assert_eq!(
            ours(spec.height(20).mix_length(4 * size as u64 - 1), &leaves, size).root.as_ref(),
            list.as_slice()
        );
    }
}

/// Past 2^20 leaves, the roots of subtrees are folded as subtrees too.
#[test]
fn a_tree_of_two_storeys() {
    const SIZE: usize = (1 << 20) + (1 << 12) + 300;
    let (spec, mut leaves) = (TreeSpec::new(named("ssz")), random_leaves(named("ssz"), 1 << 13, None));
    leaves.0 = leaves.0[32..].repeat(SIZE / 8191 + 1);
    leaves.0.truncate(32 * SIZE);
    let (engine, tree) = (engine(), ours(spec, &leaves, SIZE));
    assert_eq!(tree.root.as_ref(), tree_hash::merkle_root(&leaves.0, 0).as_slice());
    for Proof { index, path, .. } in &tree.proofs {
        let leaf = &leaves.0[32 * *index as usize..][..32];
        engine
            .verify_proofs(&[ProofRequest::new(spec, &tree.root, tree.size, *index, leaf, path)])
            .remove(0)
            .unwrap();
    }

    // Two equal subtrees of 2^13 leaves, side by side.
    let is_mutated = |leaves: &[u8]| {
        engine
            .build_tree(TreeRequest::new(named("bitcoin"), Leaves::packed(&leaves[..32 << 20], 32)))
            .unwrap()
            .mutated
    };
    assert!(!is_mutated(&leaves.0));
    leaves.0.copy_within(..32 << 13, 32 << 13);
    assert!(is_mutated(&leaves.0));
}

#[test]
fn plonky3() {
    type Packed = <Goldilocks as Field>::Packing;
    let (scheme, permutation) = (named("poseidon2-plonky3"), default_goldilocks_poseidon2_8());
    let (sponge, compress) = (
        PaddingFreeSponge::<_, 8, 4, 4>::new(permutation.clone()),
        TruncatedPermutation::<_, 2, 4, 8>::new(permutation),
    );
    let mmcs = MerkleTreeMmcs::<Packed, Packed, _, _, 2, 4>::new(sponge, compress, 0);
    let as_bytes = |digests: &[[Goldilocks; 4]]| -> Vec<u8> {
        digests.as_flattened().iter().flat_map(|element| element.as_canonical_u64().to_le_bytes()).collect()
    };
    for (size, width) in BOUNDARY_SIZES.into_iter().zip([1, 3, 4, 5, 8, 9, 13].into_iter().cycle()) {
        let leaves = random_leaves(scheme, size, Some(width));
        let matrix = RowMajorMatrix::new(numbers(&leaves.0).map(Goldilocks::new).collect(), width);
        let ((cap, theirs), tree) = (mmcs.commit_matrix(matrix), ours(scheme, &leaves, size));
        assert_eq!(tree.root.as_ref(), as_bytes(cap.roots()), "{size} leaves of {width}");
        for proof in &tree.proofs {
            assert_eq!(
                joined(&proof.path),
                as_bytes(&mmcs.open_batch(proof.index as usize, &theirs).opening_proof)
            );
        }
    }
}

fn felts(bytes: &[u8]) -> Vec<Felt> {
    numbers(bytes).map(|number| Felt::new(number).unwrap()).collect()
}

fn miden(scheme: TreeScheme, hash: fn(&[Felt]) -> Word, merge: fn(&[Word; 2]) -> Word, most: usize) {
    let sizes = BOUNDARY_SIZES.into_iter().filter(|&size| size <= most);
    for (size, width) in sizes.zip([1, 4, 7, 8, 9, 16, 17].into_iter().cycle()) {
        let leaves = random_leaves(scheme, size, Some(width));
        let mut level: Vec<_> = felts(&leaves.0).chunks(width).map(hash).collect();
        level.resize(size.next_power_of_two(), Word::default());
        while level.len() > 1 {
            level = level.as_chunks().0.iter().map(merge).collect();
        }
        assert_eq!(
            ours(scheme, &leaves, size).root.as_ref(),
            level[0].as_bytes(),
            "{size} leaves of {width}"
        );
    }
}

#[test]
fn miden_poseidon2() {
    miden(named("poseidon2-miden"), Poseidon2::hash_elements, Poseidon2::merge, 4097);
}

#[test]
fn miden_rpo() {
    miden(named("rpo-miden"), Rpo256::hash_elements, Rpo256::merge, 4097);
}

#[test]
fn miden_sparse_tree() {
    let indices = [5, u64::MAX, 4, 1 << 32, 77, 1 << 63];
    let (bytes, length) = random_leaves(named("poseidon2-miden"), indices.len(), Some(4));
    let words = bytes.chunks(length).map(|leaf| Word::new(felts(leaf).try_into().unwrap()));
    let theirs = SimpleSmt::<64>::with_leaves(indices.into_iter().zip(words)).unwrap();

    let spec = TreeSpec::new(named("poseidon2-miden")).hashed().height(64);
    let request =
        TreeRequest::new(spec, Leaves::packed(&bytes, length)).indices(&indices).prove(&[4, 6, u64::MAX]);
    let tree = engine().build_tree(request).unwrap();
    assert_eq!(tree.root.as_ref(), theirs.root().as_bytes());
    for proof in &tree.proofs {
        let path = theirs.open(&LeafIndex::new(proof.index).unwrap()).path;
        assert_eq!(joined(&proof.path), Vec::from_iter(path.iter().flat_map(|node| node.as_bytes())));
    }
}
