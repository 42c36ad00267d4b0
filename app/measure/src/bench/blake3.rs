//! Measuring BLAKE3.

use hashgrove::Error;
use hashgrove_core::blake3::CHUNK_BYTES;
use hashgrove_protocol::Measurement;

use super::{Bench, Workload};

impl Bench {
    pub(super) fn blake3(&self, workload: &Workload, measurement: &mut Measurement) -> Result<(), Error> {
        let input = vec![1; measurement.size * CHUNK_BYTES];
        self.time(measurement, || self.engine.blake3(&input), |digest| digest)?;
        self.time_resident_job(workload, measurement)
    }
}
