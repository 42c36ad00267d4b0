//! What is streamed comes out the same for any number of threads, wherever its blocks and windows are cut.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use hashgrove::{
    Backend, Engine, Error, ExpandRequest, LeafFormat, Leaves, SignRequest, Tree, TreeRequest, TreeScheme,
};
use hashgrove_core::merkle::{Digest, TreeKind};
use hashgrove_core::workers::Workers;
use hashgrove_runtime::input::{Input, LineBlocks, Pace};
use hashgrove_runtime::{Options, WINDOW_BYTES};
use hashgrove_tests::engines::{cpu, engine_with, reference};
use hashgrove_tests::{random_bytes, seeded};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

fn any_engine(rng: &mut ChaCha8Rng) -> Engine {
    let threads = NonZeroUsize::new(*[1, 2, 3, 7, 16].choose(rng).unwrap());
    engine_with(Options { backend: Backend::Cpu, threads, ..Options::default() })
}

/// A pipe, which gives as much at a time as it likes.
struct Trickle<'a>(&'a [u8], ChaCha8Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let most = 1 << self.1.random_range(0..18);
        (&mut self.0).take(self.1.random_range(1..=most)).read(into)
    }
}

/// The tree of `contents`, as a file or as a pipe.
fn tree_of(
    scheme: TreeScheme,
    contents: &[u8],
    format: LeafFormat,
    at: &[u64],
    rng: &mut ChaCha8Rng,
) -> Result<Tree, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let leaves = match rng.random() {
        true => Leaves::reader(Trickle(contents, seeded(rng.random())), format),
        false => std::fs::write(&file, contents).map(|()| Leaves::file(file.path(), format)).unwrap(),
    };
    any_engine(rng).build_tree(TreeRequest::new(scheme, leaves).prove(at))
}

/// The root and the path of leaf `at`, a level at a time and with none of the engine's code.
#[track_caller]
fn assert_is_tree_of(tree: &Tree, scheme: TreeScheme, leaves: &[Vec<u8>], mut at: usize) {
    let kind = <&TreeKind>::from(scheme);
    let (mut level, mut path) = (Vec::from_iter(leaves.iter().map(|leaf| kind.suite.leaf(leaf))), Vec::new());
    for height in 0..leaves.len().next_power_of_two().ilog2() {
        let sibling = |of: usize| level.get(of ^ 1).copied().or_else(|| kind.stand_in(height, || level[of]));
        path.extend(sibling(at));
        let parent =
            |left: usize| sibling(left).map_or(level[left], |right| kind.suite.node(&level[left], &right));
        (level, at) = ((0..level.len()).step_by(2).map(parent).collect(), at / 2);
    }
    let short = |digest: &Digest| digest[..scheme.digest_len()].to_vec();
    assert_eq!((tree.size, tree.root.as_ref()), (leaves.len() as u64, &short(&level[0])[..]), "{scheme}");
    assert!(
        tree.proofs[0].path.iter().map(|node| node.as_ref().to_vec()).eq(path.iter().map(short)),
        "{scheme}"
    );
}

/// Some leaves, and the line of each, in any of the ways that `format` allows.
fn leaves_and_lines(
    scheme: TreeScheme,
    format: LeafFormat,
    rng: &mut ChaCha8Rng,
) -> (Vec<Vec<u8>>, Vec<String>) {
    let (count, elements) = (rng.random_range(9000..40_000), rng.random_range(2..5));
    let one = |_| {
        let (leaf, line) = match format {
            LeafFormat::Elements => {
                let numbers =
                    Vec::from_iter((0..elements).map(|_| rng.random::<u64>() >> rng.random_range(1..64)));
                let separator = [",", ",", ";", "\t", " ", "; "].choose(rng).unwrap();
                let cells = Vec::from_iter(numbers.iter().map(u64::to_string));
                (numbers.iter().flat_map(|number| number.to_le_bytes()).collect(), cells.join(separator))
            }
            LeafFormat::Lines => {
                let length = if rng.random_ratio(1, 8000) {
                    rng.random_range(60_000..300_000)
                } else {
                    rng.random_range(0..150)
                };
                let line = hex::encode(random_bytes(rng, length))[..length].to_owned();
                (line.clone().into_bytes(), line)
            }
            _ => {
                let length =
                    if <&TreeKind>::from(scheme).takes_any_length() { rng.random_range(1..90) } else { 32 };
                let leaf = random_bytes(rng, length);
                let line = match (rng.random_range(0..20), hex::encode(&leaf)) {
                    (0, digits) => format!("0x{digits}"),
                    (1, digits) => format!(" \"{}\",", digits.to_uppercase()),
                    (_, digits) => digits,
                };
                (leaf, line)
            }
        };
        (leaf, line + if rng.random_ratio(1, 9) { "\r\n" } else { "\n" })
    };
    (0..count).map(one).unzip()
}

const TEXTS: [(&str, LeafFormat); 5] = [
    ("bitcoin", LeafFormat::Hex),
    ("ssz", LeafFormat::Hex),
    ("rfc6962", LeafFormat::Hex),
    ("rfc6962", LeafFormat::Lines),
    ("poseidon2-plonky3", LeafFormat::Elements),
];

#[test]
fn a_text_gives_the_tree_of_its_lines() {
    let rng = &mut seeded(1);
    for (name, format) in TEXTS.into_iter().chain(TEXTS) {
        let scheme = name.parse().unwrap();
        let (leaves, lines) = leaves_and_lines(scheme, format, rng);
        let at = rng.random_range(0..leaves.len());
        let tree = tree_of(scheme, lines.concat().as_bytes(), format, &[at as u64], rng).unwrap();
        assert_is_tree_of(&tree, scheme, &leaves, at);
    }
}

#[test]
fn an_error_names_the_first_bad_line() {
    let rng = &mut seeded(2);
    let (scheme, format) = ("poseidon2-plonky3".parse().unwrap(), LeafFormat::Elements);
    let (_, good) = leaves_and_lines(scheme, format, rng);
    // The last two show only beside other lines, which may be another thread's.
    for (bad, cause) in
        [("1,x\n", "not a whole number"), (",,\n", "cells are empty"), ("7\n", "those before it")]
    {
        for run_length in [1, 100_000, 300_000] {
            let (mut lines, at) = (good.clone(), rng.random_range(1..good.len() - 1));
            lines[rng.random_range(at + 1..good.len())] += "y\n";
            lines[at] = bad.repeat(run_length);
            let error = tree_of(scheme, lines.concat().as_bytes(), format, &[], rng).unwrap_err().to_string();
            assert!(error.contains(&format!("line {}: ", at + 1)) && error.contains(cause), "{at}: {error}");
        }
    }
}

#[test]
fn what_one_line_settles_holds_for_the_blocks_after_it() {
    let rng = &mut seeded(3);
    let (scheme, blank) = ("poseidon2-plonky3".parse().unwrap(), "\n".repeat(1 << 20));
    let mut read = |text: String| {
        tree_of(scheme, text.as_bytes(), LeafFormat::Elements, &[], rng).map_err(|error| error.to_string())
    };
    assert_eq!(read(format!("{blank}001,002{blank}1,007")), read("1,2\n1,7".into()));
    assert!(read(format!("{blank}1,2{blank}1,007")).unwrap_err().contains("one number or two"));
    assert!(read(format!("{blank}1,2{blank}3")).unwrap_err().contains("line 2097153: it has 1 element"));
    assert!(read(format!("1{blank},{blank}3")).unwrap_err().contains("line 1048577: its cells are empty"));
}

#[test]
fn a_binary_file_gives_the_tree_of_its_records_across_windows() {
    let rng = &mut seeded(4);
    for (name, length, bytes) in [
        ("rfc6962", 1, 300_000),
        ("rfc6962", 1021, 2 * WINDOW_BYTES),
        ("rfc6962", 70_001, WINDOW_BYTES),
        ("ssz", 32, WINDOW_BYTES),
        ("poseidon2-plonky3", 8 * 37, 2 << 20),
    ] {
        let (scheme, count) =
            (name.parse().unwrap(), bytes / length + rng.random_range(1..5000.min(bytes / length)));
        let mut contents = random_bytes(rng, count * length);
        contents.iter_mut().skip(7).step_by(8).for_each(|high| *high &= 0x7f);
        let (leaves, at) =
            (Vec::from_iter(contents.chunks(length).map(Vec::from)), rng.random_range(0..count));
        let tree = tree_of(scheme, &contents, LeafFormat::Binary(length), &[at as u64], rng).unwrap();
        assert_is_tree_of(&tree, scheme, &leaves, at);
        let packed = any_engine(rng)
            .build_tree(TreeRequest::new(scheme, Leaves::packed(&contents, length)).prove(&[at as u64]));
        assert_eq!(packed.unwrap(), tree);
    }
}

#[test]
fn a_bad_record_in_a_later_window_is_named() {
    let rng = &mut seeded(5);
    let (scheme, mut contents) = ("poseidon2-plonky3".parse().unwrap(), vec![0; WINDOW_BYTES + (4 << 20)]);
    let (leaf, length) = (WINDOW_BYTES / 2048 + 77, 2048);
    contents[leaf * length + 16..].fill(0xff);
    let error = tree_of(scheme, &contents, LeafFormat::Binary(length), &[], rng).unwrap_err().to_string();
    assert!(
        error.contains(&format!("leaf {leaf}, at byte {}: element 3 is not below p", leaf * length)),
        "{error}"
    );
}

/// Over 65,536 subtrees, whose roots are folded on the way.
#[test]
fn the_top_of_a_large_tree_is_the_same_when_it_is_compacted() {
    use hashgrove_core::merkle::{Assembly, Folded, Wanted, top};

    let (engine, kind) = (cpu(), <&TreeKind>::from("ssz".parse::<TreeScheme>().unwrap()));
    let wanted = [5 << 12, 70_000 << 12, 140_000 << 12];
    let finish = |compacts: bool| {
        let mut assembly = Assembly::new(kind, Wanted::Only(wanted.into()));
        for index in 0..140_001u64 {
            assembly.add(12, index, &Folded::bare(hashgrove_core::merkle::digest_of(&index.to_le_bytes())));
            if compacts && index % 300 == 0 {
                top::compact(&**engine.runtime(), kind, &mut assembly).unwrap();
            }
        }
        assert_eq!(assembly.breadth() < 70_000, compacts);
        let finished = top::finish(&**engine.runtime(), kind, assembly, 30).unwrap();
        (finished.root, wanted.map(|leaf| Vec::from_iter(finished.nodes.path(kind, leaf, 12..30))))
    };
    assert_eq!(finish(true), finish(false));
}

#[test]
fn lines_arrive_whole_or_cut_short_past_the_limit() {
    const LIMIT: usize = 3 << 20;
    let rng = &mut seeded(6);
    for (pace, threads) in [(Pace::AtOnce, 1), (Pace::InBulk, 1), (Pace::AtOnce, 5), (Pace::InBulk, 5)] {
        let lengths = [0, 1, 100, 70_000, 1 << 20, LIMIT - 1, LIMIT, 3 * LIMIT];
        let lines = Vec::from_iter(
            (0..24).map(|at| [vec![b'a' + at; *lengths.choose(rng).unwrap()], vec![b'\n']].concat()),
        );
        let (text, workers) = (lines.concat(), Workers::new(threads).unwrap());
        let mut blocks = LineBlocks::new(Input::Stream(Trickle(&text, seeded(7))), pace, LIMIT);
        let mut expected = lines.iter();
        while !blocks.has_ended() {
            for line in blocks
                .next(&workers)
                .unwrap()
                .iter()
                .flat_map(|block| block.split_inclusive(|&byte| byte == b'\n'))
            {
                let whole = expected.next().unwrap();
                assert!(line == whole || line.len() > LIMIT && whole.starts_with(line));
            }
        }
        assert!(expected.next().is_none());
    }
}

#[test]
fn ggm_leaves_are_the_same_in_every_form() {
    let rng = &mut seeded(8);
    let (scheme, seed) = ("ggm-chacha20".parse().unwrap(), [9; 32]);
    for _ in 0..3 {
        let (start, count) = (rng.random_range(0..1 << 39), rng.random_range(1 << 20..3 << 20));
        let (request, engine) =
            (ExpandRequest::new(scheme, &seed, 40).start(start).count(count), any_engine(rng));
        let (mut streamed, mut flat) = (Vec::new(), vec![1; 32 * count as usize]);
        let take = |leaves: &[u8]| {
            streamed.extend_from_slice(leaves);
            Ok::<_, Error>(())
        };
        engine.expand_in_chunks(request, take).unwrap();
        engine.expand_into(request, &mut flat).unwrap();
        assert!(
            streamed == flat && std::mem::take(&mut *engine.expand(&[request]).remove(0).unwrap()) == flat
        );

        let judge = reference();
        for at in (0..count).step_by(40_001).chain([count - 1]) {
            let leaf = judge.expand(&[request.start(start + at).count(1)]).remove(0).unwrap();
            assert_eq!(flat[32 * at as usize..][..32], **leaf);
        }
        assert!(
            engine.expand_into(request, &mut flat[1..]).unwrap_err().to_string().contains("and the buffer")
        );
    }
}

#[test]
fn signatures_in_one_buffer_are_those_of_a_batch() {
    let engine = cpu();
    let keys = ["slh-dsa-sha2-128f", "slh-dsa-sha2-192f"]
        .map(|name| engine.generate_key(name.parse().unwrap()).unwrap());
    let mut requests = [0, 1, 0].map(|at| SignRequest::new(&keys[at], "a").deterministic());
    let expected = engine
        .sign(&requests)
        .into_iter()
        .flat_map(|signature| Vec::from(signature.unwrap()))
        .collect::<Vec<_>>();
    let mut flat = vec![0; expected.len()];
    engine.sign_into(&requests, &mut flat).unwrap();
    assert!(flat == expected);

    assert!(engine.sign_into(&requests[1..], &mut flat).unwrap_err().to_string().contains("and the buffer"));
    requests[2] = requests[2].context(&[0; 256]);
    assert!(engine.sign_into(&requests, &mut flat).unwrap_err().to_string().starts_with("request 2: "));
}
