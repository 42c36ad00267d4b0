//! Measuring the sets of SP 800-230. All signatures are under one key, whose tree is cached.

use hashgrove::{Error, SignRequest, SignatureScheme, VerifyRequest};
use hashgrove_core::family::Family;
use hashgrove_core::job::{Executor, Job, Operation};
use hashgrove_core::slh_dsa::Scheme;
use hashgrove_core::slh_dsa::tall::{Part, Subtrees};
use hashgrove_core::tall_tree::TallTrees;
use hashgrove_io::files::TemporaryFolder;
use hashgrove_io::write_error;
use hashgrove_protocol::Measurement;

use super::signatures::{all_good, distinct_rows};
use super::{Bench, Workload};

impl Bench {
    pub(super) fn tall(
        &self,
        scheme: &'static Scheme,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        let folder = TemporaryFolder::create().map_err(|cause| write_error(&std::env::temp_dir(), cause))?;
        let (engine, named, size) =
            (self.scratch_engine(folder.path()), SignatureScheme::from(scheme), measurement.size);
        let keys = |count| engine.keys_from_seeds(named, &distinct_rows(count, named.seed_len()));
        let [xmss, fors] = [Part::Xmss, Part::Fors].map(|part| Subtrees { scheme, part });
        let (job, leaves_each) = match workload.operation {
            Operation::Root => return self.subtrees(xmss, workload, measurement),
            Operation::ForsLeaves => return self.subtrees(fors, workload, measurement),
            Operation::Keygen => {
                self.time(measurement, || keys(size), |keys| keys).map(|_| (xmss, 1 << xmss.height()))?
            }
            Operation::Verify => {
                let (key, message) = (keys(1)?.remove(0), vec![0; workload.message_bytes]);
                let signature = engine.sign(&[SignRequest::new(&key, &message)]).remove(0)?;
                let (public, copies) = (key.verifying_key(), vec![Vec::from(signature); size]);
                let requests =
                    Vec::from_iter(copies.iter().map(|copy| VerifyRequest::new(&public, &message, copy)));
                self.time(measurement, || engine.verify(&requests), all_good)?;
                return self.time_resident_job(workload, measurement);
            }
            _ => {
                let (key, messages) = (keys(1)?.remove(0), distinct_rows(size, workload.message_bytes));
                let requests = Vec::from_iter(messages.iter().map(|message| SignRequest::new(&key, message)));
                self.time(measurement, || engine.sign(&requests), all_good)
                    .map(|_| (fors, scheme.params.k << fors.height()))?
            }
        };
        if self.time_resident(&job, leaves_each >> job.item_height(), workload, measurement)?.is_some() {
            measurement.resident_per_second /= leaves_each as f64;
            measurement.item_bytes = measurement.item_bytes.map(|of_leaf| of_leaf * leaves_each);
        }
        measurement.hash_calls = Some(scheme.unit_calls(workload.operation).total());
        Ok(())
    }

    /// The library has no call for subtrees alone.
    fn subtrees(
        &self,
        job: Subtrees,
        workload: &Workload,
        measurement: &mut Measurement,
    ) -> Result<(), Error> {
        measurement.size = measurement.size.next_multiple_of(job.units_per_item());
        job.with_known_inputs(1, |one| {
            let items = vec![one[0]; measurement.size / job.units_per_item()];
            self.time(measurement, || self.engine.runtime().run(&job, &items), |roots| roots)
        })?;
        self.time_resident_job(workload, measurement)
    }
}
