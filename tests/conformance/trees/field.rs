//! Goldilocks arithmetic and the bare permutations, at the edges of their ranges and on seeded random inputs.

use hashgrove_core::catalogue::{KNOBS, TREES};
use hashgrove_core::gpu::{Plan, Settings};
use hashgrove_core::merkle::TreeKind;
use hashgrove_core::primitive::goldilocks::{INVERSE_OF_7, P, add, inverse, multiply, power};
use hashgrove_tests::field::{Checks, EDGES, OPERATIONS, any_number};
use hashgrove_tests::seeded;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{elements, json, list};

use crate::backends::{Backend, Test};

pub fn tests(backend: Backend) -> Vec<Test> {
    let variants: &[&[&str]] = match backend {
        Backend::Cpu => &[],
        Backend::Cuda => &[&["tree.ptx=0"], &["tree.ptx=1"]],
        Backend::HostBuild | Backend::Wgpu | Backend::WgpuLowLimits => &[&[]],
    };
    let mut tests = Vec::new();
    for &knobs in variants {
        tests.push(Test::new([&["arithmetic"], knobs].concat().join("::"), move || {
            arithmetic(backend, knobs)
        }));
    }
    for kind in
        TREES.iter().filter(|kind| kind.suite.permutation().is_some() && backend != Backend::WgpuLowLimits)
    {
        if backend != Backend::Cpu || vector_file(kind).is_some() {
            tests.push(Test::new(format!("permutation::{}", kind.name), move || permutation(backend, kind)));
        }
    }
    tests
}

fn run(backend: Backend, plan: &Plan, input: &[u64]) -> Result<Vec<u64>, Missing> {
    let device = backend.device()?;
    let mut stream = device.open_stream(plan).unwrap();
    let words = input.iter().flat_map(|&number| [number as u32, (number >> 32) as u32]);
    stream.input(Plan::ITEMS).unwrap().iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
    plan.run(&mut *stream).unwrap();
    let results = stream.output(Plan::RESULTS).unwrap()[..plan.words(Plan::RESULTS)].as_chunks().0;
    Ok(results.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low)).collect())
}

fn arithmetic(backend: Backend, knobs: &[&str]) -> Result<(), Missing> {
    let rng = &mut seeded(64);
    let edges = EDGES.iter().flat_map(|&a| EDGES.map(|b| [a, b]));
    let count = if backend.is_emulated() { 1_500 } else { 200_000 };
    let count = if backend == Backend::WgpuLowLimits { 1_500 } else { count };
    let pairs: Vec<_> =
        edges.chain(std::iter::repeat_with(|| [any_number(rng), any_number(rng)])).take(count).collect();
    let checks = Checks::new(&TREES[3], count, &backend.info(), &Settings::parse(&KNOBS, knobs).unwrap());
    let results = run(backend, &checks.arithmetic, pairs.as_flattened())?;

    let [half, eighth] = [2, 8].map(inverse);
    for (&[a, b], results) in pairs.iter().zip(results.as_chunks::<OPERATIONS>().0) {
        let (largest, smallest) = (multiply(a, 450), multiply(b, P - 450));
        let expected = [
            a % P,
            add(a, b),
            multiply(a, b),
            power(a, 7),
            power(a, INVERSE_OF_7),
            add(largest, b),
            add(smallest, a),
            add(largest, smallest),
            multiply(largest, eighth),
            multiply(smallest, half),
        ];
        assert_eq!(*results, expected, "for {a:#x} and {b:#x}");
    }
    Ok(())
}

fn vector_file(kind: &TreeKind) -> Option<&'static str> {
    match kind.name {
        "poseidon-plonky2" => Some("goldilocks/poseidon-plonky2.json"),
        "poseidon2-plonky3" | "poseidon2-miden" => Some("goldilocks/poseidon2-plonky3.json"),
        _ => None,
    }
}

/// The public vectors where there are any, each edge in every place, and random states.
fn permutation(backend: Backend, kind: &'static TreeKind) -> Result<(), Missing> {
    let (permutation, rng) = (kind.suite.permutation().unwrap(), &mut seeded(12));
    let width = permutation.width;
    let reference = |input: &[u64]| {
        let mut state = Vec::from_iter(input.iter().map(|number| number % P));
        (permutation.permute)(&mut state);
        state
    };
    let mut inputs = Vec::new();
    if let Some(file) = vector_file(kind) {
        let file = json(file)?;
        let instance =
            file["instances"].as_array().and_then(|all| all.iter().find(|own| own["width"] == width));
        for case in list(&instance.unwrap_or(&file)["permutation"]) {
            inputs.extend(elements(&case["input"]));
            assert_eq!(reference(&elements(&case["input"])), elements(&case["output"]));
        }
    }
    if backend == Backend::Cpu {
        return Ok(());
    }
    let count = if backend.is_emulated() { 300 } else { 50_000 };
    inputs.extend(EDGES.iter().flat_map(|&edge| vec![edge; width]));
    inputs.resize_with(count * width, || any_number(rng));
    let plan = Checks::new(kind, count, &backend.info(), &Settings::default()).permutation;
    for (input, output) in inputs.chunks(width).zip(run(backend, &plan, &inputs)?.chunks(width)) {
        assert_eq!(output, reference(input), "for {input:#x?}");
    }
    Ok(())
}
