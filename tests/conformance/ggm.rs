//! GGM trees. A leaf that is walked to, a seed at a time on the CPU, judges those that are expanded together.

use std::sync::Arc;

use hashgrove::{Check, Engine, Error, ErrorKind, ExpandRequest, GgmScheme};
use hashgrove_core::gpu::Plan;
use hashgrove_core::primitive::spongent;
use hashgrove_core::simd::Simd;
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{knob_cover, random_bytes, sample, seeded, vectors};

use crate::backends::{Backend, NO_KNOBS, Test, engine_on, reference, tests_of};
use crate::batches::failures;
use crate::faults::{FIRST_BATCH, assert_all_fail, engine};

/// Leaf 6 at depth 3, from the seed 00 01 02 ….
const KNOWN_ANSWERS: [(&str, &str); 3] = [
    ("ggm-sha3-256", "e61a3d7d4e1c9fb1c240da65f1d91a0c35fb1514965724c7e2df9e6c808e0550"),
    ("ggm-spongent-128", "d2b122e387992eba9593a078d2463a2d"),
    ("ggm-chacha20", "1777d2a010ad51d5c69317ae2a50238cd26108686b79776d8d7b301ce831cce7"),
];

type OfScheme = fn(Backend, GgmScheme) -> Result<(), Missing>;

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = tests_of![backend: bad_requests_keep_their_places];
    let mut each: Vec<(_, OfScheme)> = vec![("kept_leaves", kept_leaves)];
    match backend {
        Backend::WgpuLowLimits => {}
        Backend::Cpu => tests.extend([
            Test::new("spongent_vector", spongent_vector),
            Test::new("windows_join_up", windows_join_up),
        ]),
        _ => tests.extend(tests_of![backend: a_wrong_leaf_is_noticed]),
    }
    if backend != Backend::WgpuLowLimits {
        each.extend([
            ("known_answer", known_answer as OfScheme),
            ("ranges", ranges),
            ("punctures", punctures),
            ("batches", batches),
        ]);
    }
    for scheme in
        GgmScheme::all().filter(|scheme| backend != Backend::WgpuLowLimits || scheme.seed_len() == 32)
    {
        tests.extend(
            each.iter()
                .map(|&(name, test)| Test::new(format!("{name}::{scheme}"), move || test(backend, scheme))),
        );
    }

    if !matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        let check = |engine: &Engine, scheme: &str| {
            let scheme = scheme.parse().unwrap();
            let seed = seed_of(scheme);
            let request = ExpandRequest::new(scheme, &seed, 14).count(3 << 12);
            assert!(leaves(engine, request) == leaves(&reference(), request));
        };
        tests.extend(backend.knob_tests(knob_cover::ggm_cover(&backend.info()), 1, check));
    }
    tests.into_iter().map(|test| Test { name: format!("ggm::{}", test.name), ..test }).collect()
}

fn seed_of(scheme: GgmScheme) -> Vec<u8> {
    Vec::from_iter(0..scheme.seed_len() as u8)
}

fn leaves(engine: &Engine, request: ExpandRequest) -> Vec<u8> {
    engine.expand(&[request]).remove(0).unwrap().to_vec()
}

fn walked_to(scheme: GgmScheme, seed: &[u8], depth: u32, index: u64) -> Vec<u8> {
    leaves(&reference(), ExpandRequest::new(scheme, seed, depth).start(index).count(1))
}

fn spongent_vector() -> Result<(), Missing> {
    for case in vectors::list(&vectors::json("spongent/spongent-128.json")?["tests"]) {
        let (message, mut digests) = (vectors::bytes(&case["message"]), [[0; 16]; spongent::LANES]);
        spongent::hash_each(Simd::NONE, &mut digests, message.len(), |_, at| message[at]);
        assert_eq!(digests.concat(), vectors::bytes(&case["digest"]).repeat(spongent::LANES));
    }
    Ok(())
}

fn known_answer(backend: Backend, scheme: GgmScheme) -> Result<(), Missing> {
    let (seed, (_, known)) =
        (seed_of(scheme), KNOWN_ANSWERS.iter().find(|own| own.0 == scheme.to_string()).unwrap());
    let all = leaves(&backend.engine(NO_KNOBS)?, ExpandRequest::new(scheme, &seed, 3));
    assert_eq!(hex::encode(&all[6 * seed.len()..7 * seed.len()]), *known);
    assert_eq!(hex::encode(walked_to(scheme, &seed, 3, 6)), *known);
    Ok(())
}

fn ranges(backend: Backend, scheme: GgmScheme) -> Result<(), Missing> {
    let (engine, seed) = (backend.engine(NO_KNOBS)?, seed_of(scheme));
    let mut cases = vec![
        (0, 0, 1),
        (14, 1, 12_345),
        (33, (1 << 32) - 5000, 9001),
        (64, u64::MAX - 5000, 5001),
        (64, 0, 2),
    ];
    if !backend.is_emulated() && (backend != Backend::Cpu || sample::is_wide()) {
        // Past a chunk, and past a window.
        cases.push((40, (1 << 39) - 3_000_001, 12_000_000));
    }
    for (depth, start, count) in cases {
        let request = ExpandRequest::new(scheme, &seed, depth).start(start).count(count);
        let mut streamed = Vec::new();
        let take = |chunk: &[u8]| Ok::<_, Error>(chunk).map(|chunk| streamed.extend_from_slice(chunk));
        engine.expand_in_chunks(request, take).unwrap();
        assert!(
            streamed.len() == count as usize * seed.len() && streamed == leaves(&reference(), request),
            "from {start}"
        );
        for at in [0, count / 2, count * 5 / 9, count - 1] {
            assert_eq!(
                streamed[at as usize * seed.len()..][..seed.len()],
                walked_to(scheme, &seed, depth, start + at)
            );
        }
    }
    Ok(())
}

/// The range ends in a window of its own, after one that its first pieces share and a full one.
fn windows_join_up() -> Result<(), Missing> {
    const WINDOW: u64 = 1 << 22;
    let (scheme, seed, mut next) = ("ggm-chacha20".parse().unwrap(), &[1; 32], WINDOW - 3);
    let request = ExpandRequest::new(scheme, seed, 40).start(next).count(WINDOW + 6);
    let take = |chunk: &[u8]| {
        assert_eq!(chunk[..32], walked_to(scheme, seed, 40, next));
        next += chunk.len() as u64 / 32;
        Ok::<_, Error>(())
    };
    reference().expand_in_chunks(request, take).unwrap();
    assert_eq!(next, 2 * WINDOW + 3);
    Ok(())
}

fn punctures(backend: Backend, scheme: GgmScheme) -> Result<(), Missing> {
    let (engine, seed, length) = (backend.engine(NO_KNOBS)?, seed_of(scheme), scheme.seed_len());
    for (depth, index, start, count) in [
        (0, 0, 0, 1),
        (1, 1, 0, 2),
        (9, 300, 0, 512),
        (64, u64::MAX, u64::MAX - 99, 100),
        (64, 1 << 32, (1 << 32) - 50, 99),
    ] {
        let copath = engine.puncture(scheme, &seed, depth, index).unwrap();
        let mut expected =
            leaves(&reference(), ExpandRequest::new(scheme, &seed, depth).start(start).count(count));
        expected[(index - start) as usize * length..][..length].fill(0);
        let request = ExpandRequest::punctured(scheme, &copath, depth, index).start(start).count(count);
        assert!(leaves(&engine, request) == expected, "without leaf {index} at depth {depth}");
    }

    let level = |depth| leaves(&reference(), ExpandRequest::new(scheme, &seed, depth));
    let mut levels = Vec::from_iter((0..=5).map(level));
    assert_eq!(leaves(&engine, ExpandRequest::new(scheme, &seed, 5).all_nodes()), levels.concat());
    let copath = engine.puncture(scheme, &seed, 5, 21).unwrap();
    for (depth, nodes) in levels.iter_mut().enumerate() {
        let own = 21 >> (5 - depth);
        assert!(
            depth == 0 || copath[(depth - 1) * length..][..length] == nodes[(own ^ 1) * length..][..length]
        );
        nodes[own * length..][..length].fill(0);
    }
    assert_eq!(
        leaves(&engine, ExpandRequest::punctured(scheme, &copath, 5, 21).all_nodes()),
        levels.concat()
    );
    Ok(())
}

/// Of many small trees, in numbers either side of a bit-sliced group, a warp and a block.
fn batches(backend: Backend, scheme: GgmScheme) -> Result<(), Missing> {
    let (engine, rng) = (backend.engine(NO_KNOBS)?, &mut seeded(7));
    let mut trees = Vec::new();
    for (depth, count) in [(1, 2049), (2, 129), (3, 33), (4, 17), (5, 16), (6, 15), (7, 2), (13, 1)] {
        trees.extend((0..count).map(|_| (random_bytes(rng, scheme.seed_len()), depth)));
    }
    trees.sort();
    let requests = Vec::from_iter(trees.iter().map(|(seed, depth)| ExpandRequest::new(scheme, seed, *depth)));
    let all = |engine: &Engine| Vec::from_iter(engine.expand(&requests).into_iter().map(Result::unwrap));
    let ours = all(&engine);
    assert!(ours == all(&reference()));
    for ((seed, depth), leaves) in trees.iter().zip(&ours).step_by(50) {
        assert_eq!(leaves[seed.len()..2 * seed.len()], walked_to(scheme, seed, *depth, 1));
    }
    Ok(())
}

fn kept_leaves(backend: Backend, scheme: GgmScheme) -> Result<(), Missing> {
    let (engine, seed) = (backend.engine(&["chunk=1"])?, seed_of(scheme));
    let kept = engine.keep_leaves(scheme, &seed, 13).unwrap();
    assert_eq!(kept.is_on_device(), backend != Backend::Cpu);
    if backend == Backend::WgpuLowLimits {
        assert!(!engine.keep_leaves(scheme, &seed, 14).unwrap().is_on_device(), "it has no room");
    }
    for (start, count) in [(0, 8192), (4095, 2), (8191, 1), (5, 0)] {
        let expected = leaves(&reference(), ExpandRequest::new(scheme, &seed, 13).start(start).count(count));
        assert!(*kept.read(start, count).unwrap() == expected, "from {start}");
    }
    assert_eq!(kept.read(8191, 2).unwrap_err().kind(), ErrorKind::Input);
    let deepest = engine.keep_leaves(scheme, &seed, 64).unwrap();
    assert_eq!(
        (deepest.is_on_device(), &*deepest.read(u64::MAX, 1).unwrap()),
        (false, &walked_to(scheme, &seed, 64, u64::MAX))
    );
    Ok(())
}

fn bad_requests_keep_their_places(backend: Backend) -> Result<(), Missing> {
    let scheme = "ggm-chacha20".parse().unwrap();
    let tree = |depth| ExpandRequest::new(scheme, &[1; 32], depth);
    let cases = [
        (tree(65), "at most 64, not 65"),
        (tree(64), "in chunks"),
        (tree(3).start(8), "leaf 8 is outside a tree of depth 3"),
        (tree(64).start(u64::MAX).count(2), "to 18446744073709551616 end outside"),
        (tree(3).count(1).all_nodes(), "no start or count"),
        (ExpandRequest::new(scheme, &[1; 31], 3), "the seed is 31 bytes"),
        (ExpandRequest::punctured(scheme, &[1; 64], 3, 0), "the co-path is 2 seeds"),
        (ExpandRequest::punctured(scheme, &[1; 64], 2, 4), "leaf 4 is outside"),
    ];
    let results =
        backend.engine(NO_KNOBS)?.expand(&Vec::from_iter(cases.iter().flat_map(|case| [case.0, tree(3)])));
    assert_eq!(failures(&results), [Some(ErrorKind::Input), None].repeat(cases.len()));
    for ((_, cause), [bad, good]) in cases.iter().zip(results.as_chunks().0) {
        let message = bad.as_ref().unwrap_err().to_string();
        assert!(
            message.contains(cause) && **good.as_ref().unwrap() == leaves(&reference(), tree(3)),
            "{message}"
        );
    }
    Ok(())
}

fn a_wrong_leaf_is_noticed(backend: Backend) -> Result<(), Missing> {
    let (scheme, seed) = ("ggm-chacha20".parse().unwrap(), &[1; 32]);
    // Of these trees, only the first is in the CPU's sample.
    let requests = [ExpandRequest::new(scheme, seed, 12); 3];
    for (fault, chunks, check, cause) in [
        (Fault::FlipBit(-1), 0..1, Check::Sample, "known-answer test"),
        (Fault::LoseBlock(3), FIRST_BATCH, Check::Sample, "descendants stopped early"),
        (Fault::FlipBit(9), FIRST_BATCH, Check::Sample, "differs from the CPU's"),
        (Fault::FlipBit(-1), FIRST_BATCH, Check::Twice, "two different results"),
    ] {
        assert_all_fail(&engine(backend, fault, chunks, check)?.expand(&requests), cause);
    }
    let lost = engine(backend, Fault::Fail, FIRST_BATCH, Check::Sample)?;
    assert_all_fail(
        &[lost.expand_in_chunks(requests[0], |_| -> Result<(), Error> { panic!("a chunk came") })],
        "was lost",
    );

    let copies = |plan: &Plan| plan.kernels()[0].name == "ggm/copy_leaves";
    let engine =
        engine_on(vec![Arc::new(Faulty::whenever(backend.device()?, Fault::FlipBit(-1), copies))], NO_KNOBS);
    assert_all_fail(&[engine.keep_leaves(scheme, seed, 12).unwrap().read(5, 9)], "a device-resident leaf");
    Ok(())
}
