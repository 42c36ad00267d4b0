//! Each field's arithmetic and the bare permutations, at the edges of their ranges and on seeded random inputs.

use hashgrove_core::catalogue::{KNOBS, TREES};
use hashgrove_core::gpu::{Plan, Settings};
use hashgrove_core::merkle::TreeKind;
use hashgrove_core::primitive::Field;
use hashgrove_core::primitive::goldilocks::{self, INVERSE_OF_7, P, add, inverse, multiply, power};
use hashgrove_tests::field::{Checks, EDGES, OPERATIONS, any_element, any_number, leaf_permutation};
use hashgrove_tests::seeded;
use hashgrove_tests::trial::Missing;
use hashgrove_tests::vectors::{elements, json, list};

use super::named;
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
        for name in ["poseidon2-babybear", "poseidon2-koalabear"] {
            tests.push(Test::new([&["arithmetic", name], knobs].concat().join("::"), move || {
                montgomery_arithmetic(backend, named(name).into(), knobs)
            }));
        }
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

fn run(backend: Backend, field: &Field, plan: &Plan, input: &[u64]) -> Result<Vec<u64>, Missing> {
    let device = backend.device()?;
    let mut stream = device.open_stream(plan).unwrap();
    let bytes = Vec::from_iter(input.iter().flat_map(|&number| field.bytes_of(number)));
    bytemuck::cast_slice_mut(stream.input(Plan::ITEMS).unwrap())[..bytes.len()].copy_from_slice(&bytes);
    plan.run(&mut *stream).unwrap();
    let results = &stream.output(Plan::RESULTS).unwrap()[..plan.words(Plan::RESULTS)];
    Ok(field.elements(bytemuck::cast_slice(results)).collect())
}

/// The operands are elements as registers hold them, so that their edges are the arithmetic's.
fn montgomery_arithmetic(backend: Backend, kind: &'static TreeKind, knobs: &[&str]) -> Result<(), Missing> {
    let (field, rng) = (kind.suite.field().unwrap(), &mut seeded(31));
    let edges = field.edge_cases.iter().flat_map(|&a| field.edge_cases.iter().map(move |&b| [a, b]));
    let count = if backend.is_emulated() || backend == Backend::WgpuLowLimits { 1_500 } else { 200_000 };
    let drawn = std::iter::repeat_with(|| [(); 2].map(|()| any_element(field, rng)));
    let pairs = Vec::from_iter(edges.chain(drawn).take(count));
    let checks = Checks::new(kind, count, &backend.info(), &Settings::parse(&KNOBS, knobs).unwrap());
    let results = run(backend, field, &checks.arithmetic, pairs.as_flattened())?;

    let p = field.modulus;
    let halved = |x: u64, times: u32| (0..times).fold(x % p, |x, _| (x + x % 2 * p) / 2);
    let with_excess = |x: u64, bits: u32| halved(x, bits) + ((1 << bits) - 1) * ((p - 1) >> bits);
    let degree = if (p - 1).is_multiple_of(3) { 7 } else { 3 };
    for (&[a, b], results) in pairs.iter().zip(results.as_chunks::<OPERATIONS>().0) {
        let expected = [
            a << 32,
            halved(a, 32),
            a + b,
            a + p - b,
            halved(a * b, 32),
            (1..degree).fold(a + b, |power, _| halved(power % p * (a + b), 32)),
            a + 4 * b,
            a + 3 * (p - b),
            a + with_excess(b, 1),
            a + 2 * p - with_excess(b, 24),
        ];
        assert_eq!(*results, expected.map(|x| x % p), "for {a:#x} and {b:#x}");
    }
    Ok(())
}

fn arithmetic(backend: Backend, knobs: &[&str]) -> Result<(), Missing> {
    let rng = &mut seeded(64);
    let edges = EDGES.iter().flat_map(|&a| EDGES.map(|b| [a, b]));
    let count = if backend.is_emulated() { 1_500 } else { 200_000 };
    let count = if backend == Backend::WgpuLowLimits { 1_500 } else { count };
    let pairs: Vec<_> =
        edges.chain(std::iter::repeat_with(|| [any_number(rng), any_number(rng)])).take(count).collect();
    let checks = Checks::new(&TREES[3], count, &backend.info(), &Settings::parse(&KNOBS, knobs).unwrap());
    let results = run(backend, &goldilocks::FIELD, &checks.arithmetic, pairs.as_flattened())?;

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
    let (permutation, rng) = (leaf_permutation(kind).unwrap(), &mut seeded(12));
    let (field, width) = (permutation.field, permutation.width);
    let reference = |input: &[u64]| {
        let mut state = Vec::from_iter(input.iter().map(|number| number % field.modulus));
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
    // Goldilocks's kernels take any 64-bit number.
    let edges = if field.has_montgomery_form { field.edge_cases } else { &EDGES };
    inputs.extend(edges.iter().flat_map(|&edge| vec![edge; width]));
    inputs.resize_with(count * width, || {
        if field.has_montgomery_form { any_element(field, rng) } else { any_number(rng) }
    });
    let plan = Checks::new(kind, count, &backend.info(), &Settings::default()).permutation;
    for (input, output) in inputs.chunks(width).zip(run(backend, field, &plan, &inputs)?.chunks(width)) {
        assert_eq!(output, reference(input), "for {input:#x?}");
    }
    Ok(())
}
