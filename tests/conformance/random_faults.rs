//! With default options, a fault in any stage of any family, at a random item, never reaches an output.
//!
//! The host build flips a bit of what each kernel has just written. On other devices it is a bit of each plan's results.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use hashgrove::{
    Engine, Error, ErrorKind, ExpandRequest, Leaves, Message, ProofRequest, SignRequest,
    StatefulVerifyRequest, TreeRequest, TreeScheme, VerifyRequest,
};
use hashgrove_core::gpu::{Device, Plan};
use hashgrove_runtime::Options;
use hashgrove_tests::engines::{engine_with, skip_to};
use hashgrove_tests::faults::{Fault, Faulty};
use hashgrove_tests::host_build::{HostBuild, StageFault};
use hashgrove_tests::trial::Missing;
use hashgrove_tests::{random_bytes, seeded};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::backends::{Backend, NO_KNOBS, Test, options, reference};
use crate::batches::fastest;

/// Something that a user asks of an engine, and all that comes back.
type Work = fn(&Engine) -> Result<Vec<u8>, Error>;

pub const WORKS: [(&str, Work); 9] = [
    ("keys", keys),
    ("signatures", signatures),
    ("verdicts", verdicts),
    ("tree", tree),
    ("kept_tree", kept_tree),
    ("proof_verdicts", proof_verdicts),
    ("leaves", leaves),
    ("kept_leaves", kept_leaves),
    ("stateful", stateful),
];

pub fn tests(backend: Backend) -> Vec<Test> {
    if matches!(backend, Backend::Cpu | Backend::WgpuLowLimits) {
        return Vec::new();
    }
    WORKS
        .map(|(name, work)| {
            Test::new(format!("random_faults::{name}"), move || no_fault_gets_out(backend, work))
        })
        .into()
}

/// For each plan that `work` runs, the launches of each of its kernels.
fn stages(backend: Backend, work: Work) -> Result<Vec<BTreeMap<&'static str, Vec<usize>>>, Missing> {
    let plans = Arc::new(Mutex::new(Vec::new()));
    let seen = plans.clone();
    let note = move |plan: &Plan| {
        let mut launches = BTreeMap::<_, Vec<_>>::new();
        plan.launches
            .iter()
            .enumerate()
            // A comparison writes nothing.
            .filter(|(_, own)| own.kernel.entry_point() != "compare_results")
            .for_each(|(at, own)| launches.entry(own.kernel.name).or_default().push(at));
        seen.lock().unwrap().push(launches);
        false
    };
    work(&with_defaults(Arc::new(Faulty::whenever(backend.device()?, Fault::Fail, note)), 0)).unwrap();
    Ok(std::mem::take(&mut plans.lock().unwrap()))
}

fn with_defaults(device: Arc<dyn Device>, seed: u64) -> Engine {
    engine_with(Options { sample_seed: Some(seed), ..options(vec![device], NO_KNOBS) })
}

fn no_fault_gets_out(backend: Backend, work: Work) -> Result<(), Missing> {
    let (right, mut rng) = (work(&reference()).unwrap(), seeded(9909));
    let tries = if backend.is_emulated() { 1 } else { 8 };
    let (mut injected, mut caught) = (0, 0);
    for (run, kernels) in stages(backend, work)?.into_iter().enumerate() {
        let stages = if backend == Backend::HostBuild { kernels.len() } else { tries };
        for (kernel, launches) in kernels.iter().cycle().take(stages) {
            let (launch, seed) = (*launches.choose(&mut rng).unwrap(), rng.random());
            let device: Arc<dyn Device> = match backend {
                Backend::HostBuild => {
                    Arc::new(HostBuild::new()?.with_fault(StageFault { run, launch, seed }))
                }
                _ => Arc::new(Faulty::new(backend.device()?, Fault::FlipBit(seed as isize), run..run + 1)),
            };
            let place = format!("plan {run}, {kernel}, seed {seed}");
            match work(&with_defaults(device, rng.random())) {
                // Not every word that a kernel writes is read.
                Ok(output) => assert!(output == right, "a wrong output from {place}"),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Device, "{error}, from {place}");
                    caught += 1;
                }
            }
            injected += 1;
        }
    }
    assert!(2 * caught >= injected, "only {caught} of {injected} faults mattered");
    Ok(())
}

const COUNT: usize = 5;

fn seeds() -> [[u8; 48]; COUNT] {
    std::array::from_fn(|number| [number as u8; 48])
}

fn keys(engine: &Engine) -> Result<Vec<u8>, Error> {
    Ok(engine.keys_from_seeds(fastest(), &seeds())?.iter().flat_map(|key| key.to_bytes().to_vec()).collect())
}

fn signatures(engine: &Engine) -> Result<Vec<u8>, Error> {
    let keys = reference().keys_from_seeds(fastest(), &seeds()[..3])?;
    let signed =
        engine.sign(&Vec::from_iter(keys.iter().map(|key| SignRequest::new(key, "a").deterministic())));
    signed.into_iter().map(|own| own.map(Vec::from)).collect::<Result<Vec<_>, _>>().map(|all| all.concat())
}

/// A byte for each verdict, unless one could not be had.
fn as_bytes(verdicts: Vec<Result<(), Error>>) -> Result<Vec<u8>, Error> {
    let byte = |verdict: Result<(), Error>| match verdict {
        Err(error) if error.kind() == ErrorKind::Invalid => Ok(0),
        verdict => verdict.map(|()| 1),
    };
    verdicts.into_iter().map(byte).collect()
}

fn verdicts(engine: &Engine) -> Result<Vec<u8>, Error> {
    let key = reference().keys_from_seeds(fastest(), &seeds()[..1])?.remove(0);
    let (signature, key) = (reference().sign(&[SignRequest::new(&key, "a")]).remove(0)?, key.verifying_key());
    as_bytes(
        engine
            .verify(&["a", "a", "b", "a", "a"].map(|message| VerifyRequest::new(&key, message, &signature))),
    )
}

fn named(scheme: &str) -> TreeScheme {
    scheme.parse().unwrap()
}

/// Enough for some tall subtrees and a short one.
fn tree_leaves() -> Vec<u8> {
    random_bytes(&mut seeded(6962), 32 * (COUNT * 4096 + 300))
}

const PROVED: [u64; 2] = [5000, 20_500];

fn tree(engine: &Engine) -> Result<Vec<u8>, Error> {
    let tree = engine
        .build_tree(TreeRequest::new(named("ssz"), Leaves::packed(&tree_leaves(), 32)).prove(&PROVED))?;
    Ok(format!("{tree:?}").into())
}

fn kept_tree(engine: &Engine) -> Result<Vec<u8>, Error> {
    let tree = engine.keep_tree(TreeRequest::new(named("ssz"), Leaves::packed(&tree_leaves(), 32)))?;
    Ok(format!("{} {:?}", tree.root(), tree.prove(&PROVED)?).into())
}

/// Bitcoin's, whose verdicts rest on more than a root.
fn proof_verdicts(engine: &Engine) -> Result<Vec<u8>, Error> {
    let (scheme, leaves) = (named("bitcoin"), random_bytes(&mut seeded(2459), 32 * COUNT));
    let tree = reference()
        .build_tree(TreeRequest::new(scheme, Leaves::packed(&leaves, 32)).prove(&[0, 1, 2, 3, 4]))?;
    let claims = tree.proofs.iter().zip(leaves.chunks(32));
    let requests = claims.map(|(proof, leaf)| {
        ProofRequest::new(scheme, &tree.root, tree.size, proof.index, leaf, &proof.path)
    });
    as_bytes(engine.verify_proofs(&Vec::from_iter(requests)))
}

fn leaves(engine: &Engine) -> Result<Vec<u8>, Error> {
    Ok(engine.expand(&[ExpandRequest::new("ggm-chacha20".parse()?, &[1; 32], 15)]).remove(0)?.to_vec())
}

fn kept_leaves(engine: &Engine) -> Result<Vec<u8>, Error> {
    Ok(engine.keep_leaves("ggm-chacha20".parse()?, &[1; 32], 15)?.read(0, 1 << 15)?.to_vec())
}

/// A key, its signatures across two lower trees, and their verdicts.
fn stateful(engine: &Engine) -> Result<Vec<u8>, Error> {
    let (mut key, _folder) =
        crate::stateful::create(engine, "hss-sha256-m32-h5-w4-h5-w4".parse()?, &[7; 48])?;
    skip_to(engine, &mut key, 30)?;
    let signed: Vec<_> =
        engine.sign_stateful(&mut key, &[Message::from("a"); COUNT]).into_iter().collect::<Result<_, _>>()?;
    let public = key.verifying_key();
    let requests =
        Vec::from_iter(signed.iter().map(|own| StatefulVerifyRequest::new(&public, "a", &own.signature)));
    let signatures = signed.iter().flat_map(|own| own.signature.as_ref().to_vec());
    Ok([public.to_bytes(), signatures.collect(), as_bytes(engine.verify_stateful(&requests))?].concat())
}
