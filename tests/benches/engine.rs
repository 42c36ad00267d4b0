//! The public library on the CPU and, where there is one, on CUDA. `cargo bench -- sign/cpu` picks some.

use std::num::NonZeroUsize;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use hashgrove::{Backend, Engine, SignRequest, SignatureScheme, VerifyRequest};

const SCHEMES: [&str; 3] = ["slh-dsa-sha2-128f", "slh-dsa-sha2-256f", "slh-dsa-shake-128f"];

fn batches(criterion: &mut Criterion) {
    for (backend, size) in [(Backend::Cpu, 1), (Backend::Cuda, 1), (Backend::Cuda, 16_384)] {
        let builder = Engine::builder().backend(backend);
        match if backend == Backend::Cpu { builder.threads(NonZeroUsize::MIN) } else { builder }.build() {
            Ok(engine) => SCHEMES
                .iter()
                .for_each(|name| operations(criterion, &engine, backend, name.parse().unwrap(), size)),
            Err(problem) => eprintln!("not measuring {backend}: {problem}"),
        }
    }
}

fn operations(
    criterion: &mut Criterion,
    engine: &Engine,
    backend: Backend,
    scheme: SignatureScheme,
    size: usize,
) {
    let mut measure = |operation: &str, run: &dyn Fn()| {
        let mut group = criterion.benchmark_group(format!("{operation}/{backend}"));
        group.sample_size(10).throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::new(scheme.to_string(), size), |bencher| bencher.iter(run));
    };
    let keys = engine.generate_keys(scheme, size).unwrap();
    let to_sign: Vec<_> = keys.iter().map(|key| SignRequest::new(key, &[7; 32])).collect();
    let signed: Vec<_> = keys
        .iter()
        .zip(engine.sign(&to_sign))
        .map(|(key, made)| (key.verifying_key(), made.unwrap()))
        .collect();
    let to_verify: Vec<_> =
        signed.iter().map(|(key, signature)| VerifyRequest::new(key, &[7; 32], signature)).collect();

    measure("keygen", &|| assert!(engine.generate_keys(scheme, size).is_ok()));
    measure("sign", &|| assert!(engine.sign(&to_sign).iter().all(Result::is_ok)));
    measure("verify", &|| assert!(engine.verify(&to_verify).iter().all(Result::is_ok)));
}

criterion_group!(benches, batches);
criterion_main!(benches);
