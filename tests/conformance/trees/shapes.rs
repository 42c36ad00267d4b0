//! Trees of every size and shape and under every knob, which the reference judges.

use std::sync::Arc;

use hashgrove::{Engine, ErrorKind, LeafFormat, Leaves, ProofRequest, TreeRequest, TreeScheme, TreeSpec};
use hashgrove_tests::faults::Faulty;
use hashgrove_tests::trees::{BOUNDARY_SIZES, random_leaves, some_of};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{knob_cover, seeded};
use rand::RngExt;
use sha2::{Digest, Sha256};

use super::{assert_proofs_hold, named};
use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};
use crate::batches::failures;

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = tests_of![backend: a_sparse_tree_reaches_height_64, a_kept_tree_gives_the_same_proofs];
    match backend {
        Backend::Cpu => {
            tests.extend(tests_of![backend: a_stream_of_leaves_crosses_from_piece_to_piece]);
            return tests;
        }
        Backend::WgpuLowLimits => return tests_of![backend: chunks_of_any_size_join_up],
        _ => tests.extend(tests_of![backend: chunks_of_any_size_join_up, a_change_to_any_sibling_is_invalid]),
    }
    let (mut rotating, mut widths) = (Vec::new(), Vec::new());
    for scheme in TreeScheme::all() {
        let test = |name, sizes: Vec<usize>| {
            let run =
                move || backend.engine(NO_KNOBS).map(|engine| matches_reference(&engine, scheme, &sizes));
            Test::new(format!("{name}::{scheme}"), run)
        };
        let (small, mut large): (Vec<_>, Vec<_>) = BOUNDARY_SIZES.into_iter().partition(|&size| size <= 257);
        if !backend.is_emulated() {
            // Either side of the change of default settings, and of a chunk.
            large.extend([540_671, 540_672 + 257, 2_162_688 - 1, 2_162_688 + 4096 + 1]);
        } else if scheme == named("ssz") {
            // Enough for its subtrees' roots to be folded on the device too.
            tests.push(test("a_million_leaves", vec![(1 << 20) + 4097]).sampled(!backend.is_sampled()));
        }
        tests.push(test("small_sizes", small));
        if scheme.is_over_field() && !scheme.is_insecure() {
            let run = move || rows_of_any_width_are_hashed(backend, scheme);
            widths.push(Test::new(format!("rows_of_any_width::{scheme}"), run));
        }
        if scheme.is_over_field() { &mut rotating } else { &mut tests }.push(test("large_sizes", large));
    }
    tests.extend(backend.sample(rotating, 1));
    tests.extend(backend.sample(widths, 3));
    let check = |engine: &Engine, scheme: &str| matches_reference(engine, named(scheme), &[3 * 4096 + 5]);
    tests.extend(backend.knob_tests(knob_cover::tree_cover(&backend.info()), 2, check));
    tests
}

/// Builds a tree of each size in one batch, with proofs and without, and verifies those.
fn matches_reference(engine: &Engine, scheme: TreeScheme, sizes: &[usize]) {
    let (bytes, length) = random_leaves(scheme, sizes.iter().copied().max().unwrap(), None);
    let wanted: Vec<_> = sizes.iter().map(|&size| some_of(size)).collect();
    let request = |&size: &usize| TreeRequest::new(scheme, Leaves::packed(&bytes[..size * length], length));
    let proved = |engine: &Engine| {
        engine.build_trees(sizes.iter().zip(&wanted).map(|(size, at)| request(size).prove(at)))
    };
    let bare = engine.build_trees(sizes.iter().map(request));
    for ((ours, expected), bare) in proved(engine).into_iter().zip(proved(&reference())).zip(bare) {
        let (ours, expected) = (ours.unwrap(), expected.unwrap());
        assert!(ours == expected && bare.unwrap().root == expected.root, "{} leaves differ", expected.size);
        assert_proofs_hold(engine, scheme.into(), &ours, |index| &bytes[index as usize * length..][..length]);
    }
}

/// Either side of Plonky2's unhashed leaves and of each sponge's rate.
fn rows_of_any_width_are_hashed(backend: Backend, scheme: TreeScheme) -> Result<(), Missing> {
    let engine = backend.engine(NO_KNOBS)?;
    for width in [1, 3, 4, 5, 7, 9, 16, 17, 35] {
        let (bytes, length) = random_leaves(scheme, 256, Some(width));
        let root = |engine: &Engine| {
            engine.build_tree(TreeRequest::new(scheme, Leaves::packed(&bytes, length))).unwrap().root
        };
        assert_eq!(root(&engine), root(&reference()), "{width} elements");
    }
    Ok(())
}

fn chunks_of_any_size_join_up(backend: Backend) -> Result<(), Missing> {
    // Room for a lone item, whose second pass takes twice as much again.
    let memory_bytes = if backend == Backend::WgpuLowLimits { 1 << 20 } else { 3 << 19 };
    let device =
        Arc::new(Faulty::with_limits(backend.device()?, |limits| limits.memory_bytes = memory_bytes));
    // The low limits have no room for all the nodes of a tall subtree.
    let sizes: &[_] = if backend == Backend::WgpuLowLimits { &[4095; 8] } else { &[9 * 4096 + 7 * 256 + 3] };
    matches_reference(&engine_on(vec![device.clone()], NO_KNOBS), named("ssz"), sizes);
    assert!(device.chunks() > 12, "they came in {} chunks", device.chunks());
    Ok(())
}

/// There are enough leaves for a device to hash its lower levels.
fn a_sparse_tree_reaches_height_64(backend: Backend) -> Result<(), Missing> {
    let (engine, rng, scheme) = (backend.engine(NO_KNOBS)?, &mut seeded(64), named("ssz"));
    let (spec, (bytes, _)) = (TreeSpec::new(scheme).height(64), random_leaves(scheme, 9000, None));
    let mut indices: Vec<u64> = (0..9000).map(|at| at << 2 | rng.random_range(0..4)).collect();
    indices[..3].copy_from_slice(&[u64::MAX, 1 << 63, 1 << 32]);
    let (absent, given) = (u64::MAX - 1, [0, 1, 2, 8999]);
    let wanted = Vec::from_iter(given.map(|at| indices[at]).into_iter().chain([absent]));
    let request = || TreeRequest::new(spec, Leaves::packed(&bytes, 32)).indices(&indices).prove(&wanted);
    let tree = engine.build_tree(request()).unwrap();
    assert!(tree == reference().build_tree(request()).unwrap());
    let leaf_at = |index| {
        indices.iter().position(|&own| own == index).map_or(&[0; 32][..], |at| &bytes[32 * at..][..32])
    };
    assert_proofs_hold(&engine, spec, &tree, leaf_at);
    Ok(())
}

fn a_kept_tree_gives_the_same_proofs(backend: Backend) -> Result<(), Missing> {
    let engine = backend.engine(&["chunk=2"])?;
    for (name, size) in [("bitcoin", 3 * 4096 + 300), ("rfc6962", 4096), ("ssz", 100), ("poseidon-t3", 4097)]
    {
        let scheme = named(name);
        let ((bytes, length), every) =
            (random_leaves(scheme, size, None), Vec::from_iter((0..size as u64).rev()));
        let request = || TreeRequest::new(scheme, Leaves::packed(&bytes, length));
        let (kept, expected) =
            (engine.keep_tree(request()).unwrap(), reference().build_tree(request().prove(&every)).unwrap());
        assert_eq!(
            (kept.root(), kept.is_on_device()),
            (expected.root, backend != Backend::Cpu && size >= 4096)
        );
        let count = match scheme.is_over_field() {
            true => 50,
            // Past the last, ragged subtree, and into a whole one.
            false if backend.is_sampled() => size.min(400),
            false => size,
        };
        assert!(kept.prove(&every[..count]).unwrap() == expected.proofs[..count], "{name}");
        assert_eq!(kept.prove(&every[7..8]).unwrap(), expected.proofs[7..8]);
        assert_eq!(kept.prove(&[size as u64]).unwrap_err().kind(), ErrorKind::Input);
    }
    Ok(())
}

fn a_change_to_any_sibling_is_invalid(backend: Backend) -> Result<(), Missing> {
    const INDEX: u64 = 0x9e37_79b9_7f4a_7c15;
    let spec = TreeSpec::new(named("ssz")).height(64);
    let request = TreeRequest::new(spec, Leaves::packed(&[7; 32], 32)).indices(&[INDEX]).prove(&[INDEX]);
    let tree = reference().build_tree(request).unwrap();
    let path: Vec<_> = tree.proofs[0].path.iter().map(|node| node.as_ref().to_vec()).collect();
    let mut paths = vec![path; 1 + 64];
    (0..64).for_each(|level| paths[1 + level][level][level % 32] ^= 1);
    let claim = |index, path| ProofRequest::new(spec, &tree.root, 1, index, &[7; 32], path);
    let moved = (0..64).map(|bit| claim(INDEX ^ 1 << bit, &paths[0]));
    let requests: Vec<_> = paths.iter().map(|path| claim(INDEX, path)).chain(moved).collect();
    let failures = failures(&backend.engine(NO_KNOBS)?.verify_proofs(&requests));
    assert_eq!((failures[0], &failures[1..]), (None, &[Some(ErrorKind::Invalid); 128][..]));
    Ok(())
}

/// A stream is read 128 MiB at a time. Leaves of 1,000 bytes do not divide that, and the proofs lie on either side.
fn a_stream_of_leaves_crosses_from_piece_to_piece(backend: Backend) -> Result<(), Missing> {
    const LEAF_BYTES: usize = 1000;
    const IN_A_PIECE: usize = (128 << 20) / LEAF_BYTES;
    let mut bytes = vec![0; (IN_A_PIECE + 9000) * LEAF_BYTES];
    for (index, leaf) in bytes.chunks_mut(LEAF_BYTES).enumerate() {
        leaf[..8].copy_from_slice(&(index as u64).to_le_bytes());
    }
    let (scheme, engine) = (named("rfc6962"), backend.engine(NO_KNOBS)?);
    let subtree_end = IN_A_PIECE / 4096 * 4096;
    let wanted =
        [0, subtree_end - 1, subtree_end, IN_A_PIECE - 1, IN_A_PIECE, IN_A_PIECE + 8999].map(|at| at as u64);
    let stream = Leaves::reader(&bytes[..], LeafFormat::Binary(LEAF_BYTES));
    let tree = engine.build_tree(TreeRequest::new(scheme, stream).prove(&wanted)).unwrap();

    // RFC 6962, section 2.1, with no pieces at all.
    fn root(leaves: &[&[u8]]) -> [u8; 32] {
        let hash = |parts: &[&[u8]]| parts.iter().fold(Sha256::new(), Digest::chain_update).finalize().into();
        if let [leaf] = leaves {
            return hash(&[&[0], leaf]);
        }
        let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
        hash(&[&[1], &root(left), &root(right)])
    }
    assert_eq!(tree.root.as_ref(), root(&Vec::from_iter(bytes.chunks(LEAF_BYTES))));
    assert_proofs_hold(&engine, scheme.into(), &tree, |index| {
        &bytes[index as usize * LEAF_BYTES..][..LEAF_BYTES]
    });
    Ok(())
}
