//! The public vectors. A small tree's root is hashed on the CPU whatever the backend, so each vector is also reached
//! by a proof or from a full subtree, which are hashed on the device.

use hashgrove::{ErrorKind, Leaves, ProofRequest, TreeRequest, TreeSpec};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{bytes, elements, json, list};
use serde_json::Value;

use super::{assert_proofs_hold, named};
use crate::backends::{Backend, NO_KNOBS, Test, tests_of};

/// The fewest leaves that a device folds.
const SUBTREE: usize = 256;

pub fn tests(backend: Backend) -> Vec<Test> {
    let mut tests = tests_of![backend: bitcoin_blocks, deposit_tree, deposit_data];
    if backend == Backend::WgpuLowLimits {
        return tests;
    }
    tests.extend(
        tests_of![backend: rfc6962_roots, rfc6962_inclusion, rfc6962_consistency, openzeppelin_roots],
    );
    let mut add = |part, name: &'static str, test: fn(Backend, &str, &str) -> Result<(), Missing>, file| {
        tests.push(Test::new(format!("{part}::{name}"), move || test(backend, name, file)));
    };
    add("leaves", "poseidon-plonky2", leaves, "goldilocks/poseidon-plonky2.json");
    add("leaves", "rpo-miden", leaves, "goldilocks/rpo-miden-0.21.json");
    add("empty_roots", "poseidon2-miden", empty_roots, "goldilocks/poseidon2-plonky3-merkle.json");
    add("empty_roots", "rpo-miden", empty_roots, "goldilocks/rpo-miden-0.21.json");
    for (name, size, root) in KNOWN_ANSWERS {
        tests.push(Test::new(format!("known_answer::{name}::{size}"), move || {
            counts_up(backend, name, size, root)
        }));
    }
    tests
}

/// Of so many leaves that hold 0, 1, 2, … in order.
const KNOWN_ANSWERS: [(&str, u64, &str); 7] = [
    ("poseidon-plonky2", 4, "41224c5a2da2ccbecac3597b0073c6fac74dd569a0be42be79208e34df493671"),
    ("poseidon2-plonky3", 4, "00f60924b7a5cb7cc06b8c270c5763ff3018144496a37e4f385699182b739377"),
    ("poseidon2-plonky3", 5, "6c16d0bf7bcaba291dceb62294d518a96bb7b01b605958301aa0865d82a88290"),
    ("poseidon2-miden", 4, "c51bb2e4bd348efb48a69cfefe2df76447f6dca748e724e4a8d7a5ea430646d5"),
    ("rpo-miden", 4, "dc5f7e218b40203d0153a9b117cd6e9d56c36a7f4c5c814e18475c236316650c"),
    ("poseidon-t3", 4, "0b551f9f05e7b58b"),
    ("rescue-t3", 4, "22537da762d259aa"),
];

fn all_bytes(field: &Value) -> Vec<Vec<u8>> {
    field.as_array().into_iter().flatten().map(bytes).collect()
}

fn number(field: &Value) -> u64 {
    field.as_u64().expect("the field is a whole number")
}

fn counts_up(backend: Backend, name: &str, size: u64, root: &str) -> Result<(), Missing> {
    let (engine, scheme) = (backend.engine(NO_KNOBS)?, named(name));
    let width = if scheme.is_insecure() { 2 } else { 8 };
    let leaves: Vec<Vec<u8>> = (0..SUBTREE as u64)
        .map(|at| (at * width..(at + 1) * width).flat_map(u64::to_le_bytes).collect())
        .collect();
    let all = Vec::from_iter(0..size);
    let tree =
        engine.build_tree(TreeRequest::new(scheme, Leaves::list(&leaves[..all.len()])).prove(&all)).unwrap();
    assert_eq!(tree.root.to_string(), root);
    assert_proofs_hold(&engine, scheme.into(), &tree, |index| &leaves[index as usize]);
    if size == 4 {
        let around = engine.build_tree(TreeRequest::new(scheme, Leaves::list(&leaves)).prove(&[4])).unwrap();
        assert_eq!(around.proofs[0].path[2].to_string(), root);
    }
    Ok(())
}

fn bitcoin_blocks(backend: Backend) -> Result<(), Missing> {
    let (engine, scheme, file) =
        (backend.engine(NO_KNOBS)?, named("bitcoin"), json("merkle/bitcoin-blocks.json")?);
    let blocks = list(&file["blocks"]);
    let txids: Vec<_> = blocks.iter().map(|block| all_bytes(&block["txids"])).collect();
    let every: Vec<_> = txids.iter().map(|own| Vec::from_iter(0..own.len() as u64)).collect();
    let request = |at: usize| TreeRequest::new(scheme, Leaves::list(&txids[at]));
    let bare = engine.build_trees((0..blocks.len()).map(request));
    let proved = engine.build_trees((0..blocks.len()).map(|at| request(at).prove(&every[at])));
    for (at, (bare, proved)) in bare.into_iter().zip(proved).enumerate() {
        let (bare, proved) = (bare.unwrap(), proved.unwrap());
        assert_eq!((bare.root.as_ref(), bare.mutated), (&*bytes(&blocks[at]["merkleRoot"]), false));
        assert_eq!(proved.root, bare.root);
        assert_proofs_hold(&engine, scheme.into(), &proved, |index| &txids[at][index as usize]);
    }
    Ok(())
}

fn rfc6962_roots(backend: Backend) -> Result<(), Missing> {
    let (engine, scheme, file) =
        (backend.engine(NO_KNOBS)?, named("rfc6962"), json("merkle/rfc6962-roots.json")?);
    let leaves = all_bytes(&file["leaves"]);
    for (size, root) in list(&file["rootsBySize"]).iter().enumerate() {
        let every = Vec::from_iter(0..size as u64);
        let tree =
            engine.build_tree(TreeRequest::new(scheme, Leaves::list(&leaves[..size])).prove(&every)).unwrap();
        assert_eq!(tree.root.as_ref(), bytes(root), "{size} leaves");
        if size > 0 {
            assert_proofs_hold(&engine, scheme.into(), &tree, |index| &leaves[index as usize]);
        }
        for proof in tree.proofs.iter().filter(|_| size == leaves.len()) {
            for (level, sibling) in proof.path.iter().enumerate() {
                assert_eq!(
                    sibling.as_ref(),
                    bytes(&file["nodesByLevel"][level][proof.index as usize >> level ^ 1])
                );
            }
        }
    }
    Ok(())
}

#[track_caller]
fn assert_verdict(case: &Value, verdict: Result<(), hashgrove::Error>) {
    let expected = if case["valid"] == true { Ok(()) } else { Err(ErrorKind::Invalid) };
    assert_eq!(verdict.map_err(|error| error.kind()), expected, "{}", case["name"]);
}

fn rfc6962_inclusion(backend: Backend) -> Result<(), Missing> {
    let (engine, file) = (backend.engine(NO_KNOBS)?, json("merkle/rfc6962-inclusion.json")?);
    let (spec, cases) = (TreeSpec::new(named("rfc6962")).hashed(), list(&file["tests"]));
    let read = |case: &Value| (bytes(&case["root"]), bytes(&case["leafHash"]), all_bytes(&case["proof"]));
    let fields: Vec<_> = cases.iter().map(read).collect();
    let requests = cases.iter().zip(&fields).map(|(case, (root, leaf, path))| {
        ProofRequest::new(spec, root, number(&case["treeSize"]), number(&case["leafIdx"]), leaf, path)
    });
    let verdicts = engine.verify_proofs(&Vec::from_iter(requests));
    cases.iter().zip(verdicts).for_each(|(case, verdict)| assert_verdict(case, verdict));
    Ok(())
}

fn rfc6962_consistency(backend: Backend) -> Result<(), Missing> {
    let (engine, file) = (backend.engine(NO_KNOBS)?, json("merkle/rfc6962-consistency.json")?);
    for case in list(&file["tests"]) {
        let [old, new] = [("size1", "root1"), ("size2", "root2")]
            .map(|(size, root)| (number(&case[size]), bytes(&case[root])));
        assert_verdict(
            case,
            engine.verify_consistency(named("rfc6962"), old, new, &all_bytes(&case["proof"])),
        );
    }
    Ok(())
}

fn deposit_tree(backend: Backend) -> Result<(), Missing> {
    let (engine, file) = (backend.engine(NO_KNOBS)?, json("merkle/ssz-deposit-tree.json")?);
    let (leaves, cases) = (all_bytes(&file["leaves"]), list(&file["roots"]));
    let spec = |count| TreeSpec::new(named("ssz")).height(32).mix_length(count);
    let ends: Vec<_> = cases.iter().map(|case| [0, number(&case["count"]) - 1]).collect();
    let requests = ends.iter().map(|ends @ &[_, last]| {
        TreeRequest::new(spec(last + 1), Leaves::list(&leaves[..=last as usize])).prove(ends)
    });
    for (at, (case, tree)) in cases.iter().zip(engine.build_trees(requests)).enumerate() {
        let tree = tree.unwrap();
        assert_eq!(tree.root.as_ref(), bytes(&case["root"]), "{} deposits", tree.size);
        if at % 16 == 0 {
            assert_proofs_hold(&engine, spec(tree.size), &tree, |index| &leaves[index as usize]);
        }
    }
    Ok(())
}

/// A container's root is that of its fields' roots, and a field is packed into chunks.
fn deposit_data(backend: Backend) -> Result<(), Missing> {
    let (engine, scheme, file) =
        (backend.engine(NO_KNOBS)?, named("ssz"), json("merkle/ssz-deposit-data.json")?);
    let root_of = |mut packed: Vec<u8>| {
        packed.resize(packed.len().next_multiple_of(32), 0);
        let tree =
            engine.build_tree(TreeRequest::new(scheme, Leaves::packed(&packed, 32)).prove(&[0])).unwrap();
        assert_proofs_hold(&engine, scheme.into(), &tree, |_| &packed[..32]);
        tree.root.as_ref().to_vec()
    };
    for case in list(&file["tests"]) {
        let amount = number(&case["amount"]).to_le_bytes().into();
        let fields = [
            bytes(&case["pubkey"]),
            bytes(&case["withdrawalCredentials"]),
            amount,
            bytes(&case["signature"]),
        ];
        assert_eq!(root_of(fields.map(root_of).concat()), bytes(&case["root"]));
    }
    Ok(())
}

fn as_bytes(field: &Value) -> Vec<u8> {
    elements(field).into_iter().flat_map(u64::to_le_bytes).collect()
}

/// In a subtree of copies of a leaf, the first of a path is that leaf's digest.
fn leaves(backend: Backend, name: &str, file: &str) -> Result<(), Missing> {
    let (engine, file) = (backend.engine(NO_KNOBS)?, json(file)?);
    for case in list(file.get("hashOrNoop").unwrap_or(&file["hashElements"])) {
        let copies = vec![as_bytes(&case["input"]); SUBTREE];
        let tree =
            engine.build_tree(TreeRequest::new(named(name), Leaves::list(&copies)).prove(&[77])).unwrap();
        assert_eq!(
            tree.proofs[0].path[0].as_ref(),
            as_bytes(&case["output"]),
            "{} elements",
            copies[0].len() / 8
        );
    }
    Ok(())
}

fn empty_roots(backend: Backend, name: &str, file: &str) -> Result<(), Missing> {
    let (engine, file) = (backend.engine(NO_KNOBS)?, json(file)?);
    let cases = list(&file["emptyRoots"]).iter().filter(|case| number(&case["height"]) <= 64);
    for case in cases {
        let spec = TreeSpec::new(named(name)).hashed().height(number(&case["height"]) as u32);
        let tree = engine.build_tree(TreeRequest::new(spec, Leaves::packed(&[], 32)).prove(&[0])).unwrap();
        assert_eq!(tree.root.as_ref(), as_bytes(&case["root"]), "height {}", case["height"]);
        assert_proofs_hold(&engine, spec, &tree, |_| &[0; 32]);
    }
    Ok(())
}

/// The roots are those of @openzeppelin/merkle-tree 1.0.8. The larger tables have their leaves hashed on the device.
fn openzeppelin_roots(backend: Backend) -> Result<(), Missing> {
    let (engine, scheme) = (backend.engine(NO_KNOBS)?, named("openzeppelin"));
    let word = |number: usize| [&[0; 24][..], &(number as u64).to_be_bytes()].concat();
    let claim = |row: usize| [&[0; 12][..], &[0x11 * row as u8; 20], &word(1000 * row)].concat();
    let with_string = |row: usize| {
        let mut leaf = [word(row), word(64), word(row % 300), vec![b'a'; row % 300]].concat();
        leaf.resize(leaf.len().next_multiple_of(32), 0);
        leaf
    };
    let pairs = Vec::from_iter((0..5000).map(|row| [word(row), word(2 * row)].concat()));
    let packed = pairs.concat();
    let (claims, strings) = (Vec::from_iter((1..=3).map(claim)), Vec::from_iter((0..3000).map(with_string)));
    for (rows, leaves, root) in [
        (&claims, Leaves::list(&claims), "bf7a2fa1d3bf64e491645923d3913c3f992fc89fca6460494672d9c58e4db85b"),
        (
            &pairs,
            Leaves::packed(&packed, 64),
            "da5942be8269a9b577cd0db175707e51cbd83741fe78c076254fe73598a91745",
        ),
        (
            &strings,
            Leaves::list(&strings),
            "91b56708670e3105dbff56738a0a8d410c9f71566353a934f2dfedde87741a4d",
        ),
    ] {
        let tree = engine.build_tree(TreeRequest::new(scheme, leaves).prove(&[0, 2])).unwrap();
        assert_eq!(tree.root.to_string(), root);
        assert_proofs_hold(&engine, scheme.into(), &tree, |index| &rows[index as usize]);
    }
    Ok(())
}
