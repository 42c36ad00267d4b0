//! Commitments to matrices in every layout and place, which the reference judges.

use std::sync::Arc;

use hashgrove::{
    CommitRequest, Commitment, Engine, ErrorKind, Leaves, Matrix, OpeningRequest, TreeRequest, TreeScheme,
};
use hashgrove_tests::faults::Faulty;
use hashgrove_tests::trees::{random_leaves, some_of};
use hashgrove_tests::trial::Missing;

use super::named;
use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = match backend {
        Backend::Cpu => {
            tests_of![backend: a_cap_is_a_level_of_the_tree, what_cannot_be_committed_is_named, a_changed_opening_is_invalid]
        }
        Backend::WgpuLowLimits => return tests_of![backend: a_matrix_larger_than_the_device_goes_in_pieces],
        _ => tests_of![backend: a_matrix_larger_than_the_device_goes_in_pieces],
    };
    let each =
        |name: &str, schemes: &[&'static str], test: fn(Backend, TreeScheme) -> Result<(), Missing>| {
            let of = |&scheme: &&'static str| {
                Test::new(format!("{name}::{scheme}"), move || test(backend, named(scheme)))
            };
            backend.sample(schemes.iter().map(of), 1)
        };
    let of_plonky3 = ["poseidon2-koalabear", "poseidon2-babybear-w24", "poseidon2-plonky3"];
    tests.extend(each("every_layout", &of_plonky3, every_layout_gives_one_commitment));
    tests.extend(each("an_element_past_p", &of_plonky3, an_element_past_p_is_named));
    let others = ["poseidon-plonky2", "poseidon2-miden", "rpo-miden"];
    tests.extend(each("the_widest_rows", &[of_plonky3, others].concat(), the_widest_rows_are_hashed));
    tests
}

fn has_device_memory(backend: Backend) -> bool {
    matches!(backend, Backend::HostBuild | Backend::Cuda)
}

fn transposed(scheme: TreeScheme, bytes: &[u8], width: usize) -> Vec<u8> {
    let elements = Vec::from_iter(bytes.chunks(scheme.element_len().unwrap()));
    (0..width)
        .flat_map(|column| elements[column..].iter().step_by(width).copied().flatten())
        .copied()
        .collect()
}

fn in_montgomery_form(scheme: TreeScheme, bytes: &[u8]) -> Vec<u8> {
    let convert =
        |&bytes: &[u8; 4]| ((u64::from(u32::from_le_bytes(bytes)) << 32) % scheme.modulus().unwrap()) as u32;
    bytes.as_chunks().0.iter().map(convert).flat_map(u32::to_le_bytes).collect()
}

fn commit(engine: &Engine, scheme: TreeScheme, matrices: &[Matrix], cap_height: u32) -> Commitment {
    engine.commit(CommitRequest::new(scheme, matrices).cap_height(cap_height)).unwrap()
}

/// Matrices of one height break a sponge's blocks anywhere. Others enter within the lowest subtrees, at their roots, and above.
fn every_layout_gives_one_commitment(backend: Backend, scheme: TreeScheme) -> Result<(), Missing> {
    const DIMENSIONS: [(usize, usize); 7] =
        [(1021, 5), (4, 7), (256, 18), (1021, 14), (2, 9), (1021, 1), (16, 3)];
    let engine = backend.engine(NO_KNOBS)?;
    let rows = DIMENSIONS.map(|(height, width)| random_leaves(scheme, height, Some(width)).0);
    let plain =
        Vec::from_iter(rows.iter().zip(DIMENSIONS).map(|(bytes, (_, width))| Matrix::new(bytes, width)));
    let expected = commit(&reference(), scheme, &plain, 1);

    for turn in 0..if has_device_memory(backend) { 4 } else { 2 } {
        let is_column_major = |number: usize| (number + turn) % 2 == 1;
        let is_montgomery =
            |number: usize| scheme.element_len() == Some(4) && (number + turn).is_multiple_of(3);
        let mut stored = rows.clone();
        let mut buffers = Vec::new();
        for (number, bytes) in stored.iter_mut().enumerate() {
            if is_column_major(number) {
                *bytes = transposed(scheme, bytes, DIMENSIONS[number].1);
            }
            if is_montgomery(number) {
                *bytes = in_montgomery_form(scheme, bytes);
            }
            buffers.push((turn >= 2 && number != turn).then(|| {
                let mut buffer = engine.device_buffer(bytes.len()).unwrap();
                buffer.write(0, bytes).map(|()| buffer).unwrap()
            }));
        }
        let matrices = Vec::from_iter(DIMENSIONS.iter().enumerate().map(|(number, &(_, width))| {
            let on_device = buffers[number].as_ref().map(|buffer| Matrix::on_device(buffer, width));
            let matrix = on_device.unwrap_or_else(|| Matrix::new(&stored[number], width));
            let matrix = if is_column_major(number) { matrix.column_major() } else { matrix };
            if is_montgomery(number) { matrix.montgomery() } else { matrix }
        }));
        let bare = engine.commit(CommitRequest::new(scheme, &matrices).without_openings()).unwrap();
        let ours = commit(&engine, scheme, &matrices, 1);
        assert_eq!(
            (ours.cap(), ours.root(), bare.root()),
            (expected.cap(), expected.root(), expected.root()),
            "{turn}"
        );
        for index in some_of(1021) {
            assert_eq!(ours.open(index, &matrices).unwrap(), expected.open(index, &plain).unwrap(), "{turn}");
        }
    }
    Ok(())
}

/// The device finds it, in a row's first launch or its last, or in a matrix that enters later. It is still trusted then.
fn an_element_past_p_is_named(backend: Backend, scheme: TreeScheme) -> Result<(), Missing> {
    const DIMENSIONS: [(usize, usize); 3] = [(512, 9), (512, 2), (128, 3)];
    let (engine, length) = (backend.engine(NO_KNOBS)?, scheme.element_len().unwrap());
    let p = scheme.modulus().unwrap();
    for (number, row, column, element) in [(0, 300, 4, p), (1, 511, 1, u64::MAX), (2, 64, 0, p + 1)] {
        let mut rows = DIMENSIONS.map(|(height, width)| random_leaves(scheme, height, Some(width)).0);
        let at = (row * DIMENSIONS[number].1 + column) * length;
        rows[number][at..at + length].copy_from_slice(&element.to_le_bytes()[..length]);
        let matrices =
            Vec::from_iter(rows.iter().zip(DIMENSIONS).map(|(bytes, (_, width))| Matrix::new(bytes, width)));
        let error = engine.commit(CommitRequest::new(scheme, &matrices)).unwrap_err();
        let cause = format!("matrix {number}, row {row}: element {} is not below p", column + 1);
        assert!(error.kind() == ErrorKind::Input && error.to_string().starts_with(&cause), "{error}");
    }
    Ok(())
}

/// Such a row takes several launches, or lavapipe would cut its loops short.
fn the_widest_rows_are_hashed(backend: Backend, scheme: TreeScheme) -> Result<(), Missing> {
    const WIDTH: usize = 16_384;
    let (engine, is_brief) = (backend.engine(NO_KNOBS)?, backend.is_emulated() || backend == Backend::Cpu);
    let (row, length) = random_leaves(scheme, 2, Some(WIDTH));
    let bytes = row.repeat(if is_brief { 1 } else { 128 });
    let tree = |engine: &Engine| {
        engine.build_tree(TreeRequest::new(scheme, Leaves::packed(&bytes, length))).unwrap()
    };
    let expected = tree(&reference()).root;
    assert_eq!(
        [tree(&engine).root, commit(&engine, scheme, &[Matrix::new(&bytes, WIDTH)], 0).root()],
        [expected; 2]
    );
    Ok(())
}

fn a_matrix_larger_than_the_device_goes_in_pieces(backend: Backend) -> Result<(), Missing> {
    let device = Arc::new(Faulty::with_limits(backend.device()?, |limits| limits.memory_bytes = 128 << 10));
    let scheme = named("poseidon2-koalabear");
    let (bytes, _) = random_leaves(scheme, 2048, Some(20));
    let matrix = [Matrix::new(&bytes, 20)];
    let ours = commit(&engine_on(vec![device.clone()], NO_KNOBS), scheme, &matrix, 0);
    assert_eq!(ours.root(), commit(&reference(), scheme, &matrix, 0).root());
    assert!(bytes.len() > 128 << 10 && device.chunks() > 8, "it came in {} chunks", device.chunks());
    Ok(())
}

/// The trees that are built from a stream of leaves are judged by their own systems' vectors and crates.
fn a_cap_is_a_level_of_the_tree(backend: Backend) -> Result<(), Missing> {
    let engine = backend.engine(NO_KNOBS)?;
    for scheme in TreeScheme::all().filter(|scheme| scheme.is_over_field() && !scheme.is_insecure()) {
        for (size, width, cap_height) in [(1, 3, 0), (8, 4, 3), (1000, 9, 2), (513, 2, 1)] {
            let (bytes, length) = random_leaves(scheme, size, Some(width));
            let request = TreeRequest::new(scheme, Leaves::packed(&bytes, length));
            let tree = engine.build_tree(request.prove(&some_of(size))).unwrap();
            let ours = commit(&engine, scheme, &[Matrix::new(&bytes, width)], cap_height);
            assert_eq!(
                (ours.root(), ours.cap().len()),
                (tree.root, 1 << cap_height),
                "{scheme}, {size} rows"
            );
            for proof in tree.proofs {
                let (below, above) = proof.path.split_at(proof.path.len() - cap_height as usize);
                assert_eq!(ours.path(proof.index).unwrap(), below, "{scheme}, {size} rows");
                assert!(
                    above.first().is_none_or(
                        |&sibling| sibling == ours.cap()[(proof.index >> below.len()) as usize ^ 1]
                    )
                );
            }
        }
    }
    Ok(())
}

fn what_cannot_be_committed_is_named(backend: Backend) -> Result<(), Missing> {
    let (engine, zeros) = (backend.engine(NO_KNOBS)?, [0; 256]);
    let rows = |height: usize| Matrix::new(&zeros[..8 * height], 2);
    for (name, matrices, cap_height, cause) in [
        ("poseidon2-babybear", vec![], 0, "there are no matrices"),
        ("poseidon2-babybear", vec![rows(4), rows(0)], 0, "matrix 1 has no rows"),
        ("poseidon2-babybear", vec![Matrix::new(&zeros[..28], 2)], 0, "matrix 0: it is ragged: 28 bytes"),
        ("poseidon2-babybear", vec![Matrix::new(&zeros, 0)], 0, "ragged"),
        ("poseidon2-babybear", vec![rows(3), rows(8)], 0, "matrix 0 has 3 rows, but each height must be"),
        (
            "poseidon2-babybear",
            vec![rows(8)],
            4,
            "a cap of height 4 is taller than the tree, whose height is 3",
        ),
        ("poseidon2-babybear", vec![rows(9)], 3, "has only 5 nodes"),
        ("poseidon2-babybear", vec![rows(8), rows(2)], 2, "would not commit to it"),
        ("poseidon2-babybear", vec![Matrix::from_rows(2, usize::MAX, |_, _| {})], 0, "columns in all"),
        ("poseidon2-babybear", vec![Matrix::from_rows(1 << 40, 1, |_, _| {})], 0, "fewer than 2^32 rows"),
        ("poseidon2-plonky3", vec![rows(8).montgomery()], 0, "no Montgomery form"),
        ("poseidon-plonky2", vec![rows(8), rows(8)], 0, "takes one matrix"),
        ("ssz", vec![rows(8)], 0, "not rows of field elements"),
    ] {
        let error =
            engine.commit(CommitRequest::new(named(name), &matrices).cap_height(cap_height)).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(cause), "{error}");
    }
    let (scheme, ones) = (named("poseidon2-babybear"), [1; 64]);
    let commitment = commit(&engine, scheme, &[rows(8)], 0);
    assert!(
        commitment.open(0, &[Matrix::new(&ones, 2)]).unwrap_err().to_string().contains("not the matrices")
    );
    assert!(commitment.path(8).unwrap_err().to_string().contains("outside"));
    Ok(())
}

fn a_changed_opening_is_invalid(backend: Backend) -> Result<(), Missing> {
    const DIMENSIONS: [(usize, usize); 3] = [(8, 3), (32, 2), (32, 5)];
    let (engine, scheme) = (backend.engine(NO_KNOBS)?, named("poseidon2-koalabear"));
    let bytes = DIMENSIONS.map(|(height, width)| random_leaves(scheme, height, Some(width)).0);
    let matrices =
        Vec::from_iter(bytes.iter().zip(DIMENSIONS).map(|(bytes, (_, width))| Matrix::new(bytes, width)));
    let commitment = commit(&engine, scheme, &matrices, 2);
    let (cap, opening) = (commitment.cap(), commitment.open(21, &matrices).unwrap());
    type Parts = Vec<Vec<u8>>;
    let verdict = |change: &dyn Fn(&mut u64, &mut Parts, &mut Parts)| {
        let (mut index, mut rows) = (21, opening.rows.clone());
        let mut path = Vec::from_iter(opening.path.iter().map(|node| node.as_ref().to_vec()));
        change(&mut index, &mut rows, &mut path);
        let request = OpeningRequest::new(scheme, &cap, &DIMENSIONS, index, &rows, &path);
        engine.verify_openings(&[request]).remove(0).err().map(|error| error.kind())
    };
    assert_eq!(verdict(&|_, _, _| {}), None);
    let mut verdicts = vec![
        verdict(&|_, rows, _| _ = rows.pop()),
        verdict(&|_, _, path| _ = path.pop()),
        // The same elements in the same sponge, with the border between two matrices moved.
        verdict(&|_, rows, _| {
            let moved = rows[1].split_off(4);
            rows[2].splice(..0, moved);
        }),
    ];
    verdicts.extend((0..6).map(|bit| verdict(&|index, _, _| *index ^= 1 << bit)));
    verdicts.extend((0..3).map(|at| verdict(&|_, rows, _| rows[at][0] ^= 1)));
    verdicts.extend((0..3).map(|at| verdict(&|_, _, path| path[at][5] ^= 1)));
    assert_eq!(verdicts, [Some(ErrorKind::Invalid); 15]);
    Ok(())
}
