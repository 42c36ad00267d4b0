//! SLH-DSA with digits of other sizes than FIPS 205's four bits, on the Winternitz code that LMS and XMSS use too.

use hashgrove_core::gpu::Settings;
use hashgrove_core::job::Job;
use hashgrove_core::simd::Simd;
use hashgrove_core::slh_dsa::jobs::{Keygen, Sign, Verify};
use hashgrove_core::slh_dsa::{HashFamily, Params, Scheme, Size};
use hashgrove_tests::trial::Missing;

use crate::backends::{Backend, Test};
use crate::batches::assert_job_matches;

/// Each size of digit, with a size of node that it divides, and the chains that FIPS 205's equations 5.2 to 5.4 give.
const SIZES: [(u32, Size, usize); 2] = [(2, Size::Fast128, 68), (3, Size::Fast192, 67)];

pub fn tests(backend: Backend) -> Vec<Test> {
    if backend == Backend::WgpuLowLimits {
        return Vec::new();
    }
    let test = |(lg_w, size, chains)| {
        Test::new(format!("winternitz::lg_w_{lg_w}"), move || matches(backend, lg_w, size, chains))
    };
    backend.sample(SIZES.map(test), 1)
}

fn matches(backend: Backend, lg_w: u32, size: Size, chains: usize) -> Result<(), Missing> {
    let params = Params { lg_w, d: 3, ..Params::new(HashFamily::Sha2, size) };
    assert_eq!(params.chains(), chains);
    let scheme = &*Box::leak(Box::new(Scheme { name: "other digits", params, oid: None }));
    check(backend, &Keygen(scheme))?;
    check(backend, &Sign(scheme))?;
    check(backend, &Verify(scheme))
}

/// With the kernels for a small batch and for a large one, or on the CPU with SIMD.
fn check(backend: Backend, job: &impl Job) -> Result<(), Missing> {
    if backend == Backend::Cpu {
        job.with_known_inputs(3, |items| {
            assert!(items.iter().all(|item| job.on_cpu(item, Simd::best()) == job.reference(item)))
        });
        return Ok(());
    }
    let device = backend.device()?;
    for settings in [Settings::default(), job.default_settings(1 << 20, device.info())] {
        assert_job_matches(job, 3, &*device, &settings);
    }
    Ok(())
}
