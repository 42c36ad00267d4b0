//! Flat buffers: windows that a device works straight on, buffers on the device, and leaves of any length.

use std::sync::Arc;

use hashgrove::{Engine, ErrorKind, ExpandRequest, LeafFormat, Leaves, Tree, TreeRequest, TreeScheme};
use hashgrove_runtime::WINDOW_BYTES;
use hashgrove_tests::engines::cpu;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{random_bytes, seeded};

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};

pub fn tests(backend: Backend) -> Vec<Test> {
    // The low limits have no room for all the nodes of a tall subtree.
    if backend == Backend::WgpuLowLimits {
        return Vec::new();
    }
    let mut tests =
        tests_of![backend: leaves_of_any_length_are_hashed, windows_give_the_right_root_and_leaves];
    if matches!(backend, Backend::Cuda | Backend::HostBuild) {
        tests.extend(
            tests_of![backend: buffers_on_the_device_are_filled_and_read, packed_leaves_are_taken_in_order],
        );
    }
    if backend == Backend::Cuda {
        tests.extend(tests_of![backend: memory_of_the_callers_own_is_adopted]);
    }
    if backend != Backend::Cpu {
        tests.extend(tests_of![backend: a_fault_in_a_leafs_digest_is_noticed]);
    }
    tests
}

fn tree(engine: &Engine, name: &str, leaves: Leaves) -> Tree {
    engine.build_tree(TreeRequest::new(name.parse::<TreeScheme>().unwrap(), leaves).prove(&[3])).unwrap()
}

/// Every length over two blocks, at every offset in a word, and some on both sides of the longest that a GPU hashes.
fn uneven_leaves() -> Vec<Vec<u8>> {
    let rng = &mut seeded(6962);
    (0..2000)
        .map(|at| at * 7 % 143)
        .chain([65_535, 65_536, 65_537, 0, 100_000])
        .map(|length| random_bytes(rng, length))
        .collect()
}

fn leaves_of_any_length_are_hashed(backend: Backend) -> Result<(), Missing> {
    let (engine, uneven) = (backend.engine(NO_KNOBS)?, uneven_leaves());
    assert_eq!(
        tree(&engine, "rfc6962", Leaves::list(&uneven)),
        tree(&reference(), "rfc6962", Leaves::list(&uneven))
    );
    for length in [54, 55, 63, 1021, 1024] {
        let bytes = random_bytes(&mut seeded(length as u64), 300_000 / length * length);
        let of = |engine| tree(engine, "rfc6962", Leaves::packed(&bytes, length));
        assert_eq!(of(&engine), of(&reference()), "{length}");
    }
    Ok(())
}

fn a_fault_in_a_leafs_digest_is_noticed(backend: Backend) -> Result<(), Missing> {
    let faulty = Faulty::new(backend.device()?, Fault::FlipBit(9000), 1..2);
    let (engine, leaves) = (engine_on(vec![Arc::new(faulty)], NO_KNOBS), uneven_leaves());
    let error = engine
        .build_tree(TreeRequest::new("rfc6962".parse::<TreeScheme>().unwrap(), Leaves::list(&leaves)))
        .unwrap_err();
    assert!(
        error.kind() == ErrorKind::Device && error.to_string().contains("two different results"),
        "{error}"
    );
    Ok(())
}

/// An emulated device is too slow for more than the least that takes a buffer of the ring.
fn windows_give_the_right_root_and_leaves(backend: Backend) -> Result<(), Missing> {
    let bytes = if backend.is_emulated() { WINDOW_BYTES / 8 } else { 5 * WINDOW_BYTES } + 32 * 320;
    let (engine, judge) = (backend.engine(NO_KNOBS)?, cpu());
    let request = ExpandRequest::new("ggm-chacha20".parse().unwrap(), &[3; 32], 30).count(bytes as u64 / 32);
    let (mut leaves, mut expected) = (Vec::new(), vec![0; bytes]);
    let take = |chunk: &[u8]| {
        leaves.extend_from_slice(chunk);
        Ok::<_, hashgrove::Error>(())
    };
    engine.expand_in_chunks(request, take).unwrap();
    judge.expand_into(request, &mut expected).unwrap();
    assert!(leaves == expected);

    leaves.iter_mut().skip(7).step_by(8).for_each(|high| *high &= 0x7f);
    let trees = [("ssz", 32), ("rfc6962", 2048), ("poseidon2-plonky3", 2048), ("bitcoin", 32)];
    for &(name, length) in &trees[..if backend.is_emulated() { 2 } else { trees.len() }] {
        let streamed = || Leaves::reader(&leaves[..], LeafFormat::Binary(length));
        assert_eq!(tree(&engine, name, streamed()), tree(&judge, name, streamed()), "{name}");
        if !backend.is_emulated() {
            let packed = || Leaves::packed(&leaves, length);
            assert_eq!(tree(&engine, name, packed()), tree(&judge, name, packed()), "{name}");
        }
    }
    Ok(())
}

/// Neither tree gives the device anything to hash, so an emulated one can have several windows too.
fn packed_leaves_are_taken_in_order(backend: Backend) -> Result<(), Missing> {
    const LONG_LEAF: usize = 1 << 20;
    let (engine, mut leaves) = (backend.engine(NO_KNOBS)?, vec![0; 4 * WINDOW_BYTES + LONG_LEAF]);
    leaves.chunks_mut(LONG_LEAF).zip(0..).for_each(|(leaf, number)| leaf[0] = number);
    let of = |engine| tree(engine, "rfc6962", Leaves::packed(&leaves, LONG_LEAF));
    assert_eq!(of(&engine), of(&cpu()));

    // There is a mistake on each side of a window's end.
    leaves[WINDOW_BYTES - 8..WINDOW_BYTES + 8].fill(0xff);
    let scheme = "poseidon2-miden".parse::<TreeScheme>().unwrap();
    let refusal = engine.build_tree(TreeRequest::new(scheme, Leaves::packed(&leaves, 64))).unwrap_err();
    assert!(refusal.to_string().contains("leaf 524287: element 8 is not below p"), "{refusal}");
    Ok(())
}

fn buffers_on_the_device_are_filled_and_read(backend: Backend) -> Result<(), Missing> {
    let count = if backend.is_emulated() { 1 << 13 } else { 1 << 23 } + 300;
    let (engine, judge) = (backend.engine(NO_KNOBS)?, cpu());
    let request =
        ExpandRequest::new("ggm-chacha20".parse().unwrap(), &[3; 32], 30).start(5).count(count as u64);
    let (mut buffer, mut leaves, mut read) =
        (engine.device_buffer(32 * count).unwrap(), vec![0; 32 * count], vec![1; 32 * count]);
    buffer.read(0, &mut read).unwrap();
    assert!(read == leaves);

    engine.expand_to_device(request, &mut buffer).unwrap();
    judge.expand_into(request, &mut leaves).unwrap();
    buffer.read(0, &mut read).unwrap();
    assert!(read == leaves);
    assert_eq!(buffer.read(1, &mut read).unwrap_err().kind(), ErrorKind::Input);

    for (name, length) in [("ssz", 32), ("bitcoin", 32), ("rfc6962", 32), ("rfc6962", 128)] {
        let expected = tree(&judge, name, Leaves::packed(&leaves, length));
        assert_eq!(tree(&engine, name, Leaves::on_device(&buffer, length)), expected, "{name}");
        assert_eq!(tree(&judge, name, Leaves::on_device(&buffer, length)), expected, "{name}");
    }
    buffer.write(64 * 9, &[0xff; 8]).unwrap();
    let refused = engine.build_tree(TreeRequest::new(
        "poseidon2-miden".parse::<TreeScheme>().unwrap(),
        Leaves::on_device(&buffer, 64),
    ));
    assert!(refused.unwrap_err().to_string().contains("leaf 9: element 1 is not below p"));
    Ok(())
}

#[expect(unsafe_code, reason = "the call under test")]
fn memory_of_the_callers_own_is_adopted(backend: Backend) -> Result<(), Missing> {
    let (engine, bytes) = (backend.engine(NO_KNOBS)?, random_bytes(&mut seeded(1), 1 + (32 << 14)));
    let mut owner = engine.device_buffer(bytes.len()).unwrap();
    owner.write(0, &bytes).unwrap();
    // SAFETY: the owner outlives it, and nothing else runs.
    let adopted = unsafe { engine.adopt_device_memory(owner.address() + 1, bytes.len() - 1) }.unwrap();
    assert_eq!(
        tree(&engine, "ssz", Leaves::on_device(&adopted, 32)),
        tree(&reference(), "ssz", Leaves::packed(&bytes[1..], 32))
    );
    drop(adopted);

    let mut kept = vec![0; bytes.len()];
    owner.read(0, &mut kept).unwrap();
    assert!(kept == bytes);
    // SAFETY: the memory is allocated, though on the host.
    let refused = unsafe { engine.adopt_device_memory(bytes.as_ptr().addr() as u64, bytes.len()) };
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Input);
    Ok(())
}
