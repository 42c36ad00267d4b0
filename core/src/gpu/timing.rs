//! How fast a job runs on data that is already on the device.

use std::time::{Duration, Instant};

use super::pipeline::{in_parallel, upload};
use super::{Copies, DeviceError, KernelReport, Stream, Target};
use crate::job::Job;
use crate::workers::Workers;

/// A job with one chunk uploaded on each stream of each target.
pub struct Resident<'a> {
    streams: Vec<(&'a Target<'a>, Box<dyn Stream + 'a>)>,
}

/// One kernel's part in a chunk.
pub struct KernelTime {
    /// The kernel's name.
    pub name: &'static str,
    /// How often a chunk launches it.
    pub launches: usize,
    /// The time of those launches, with the device to themselves.
    pub time: Duration,
    /// What it takes of a multiprocessor.
    pub report: KernelReport,
}

impl<'a> Resident<'a> {
    /// Uploads the first chunk of `items` to every stream, and runs it once.
    pub fn new<J: Job>(
        job: &J,
        items: &[&J::Item<'_>],
        targets: &'a [Target],
        workers: &Workers,
    ) -> Result<Self, DeviceError> {
        let mut streams = Vec::new();
        for target in targets {
            for _ in 0..target.streams {
                streams.push((target, upload(job, items, target, workers)?));
            }
        }
        Ok(Self { streams })
    }

    /// Items a second, with every stream running its chunk again and again for at least `duration`.
    pub fn per_second(&mut self, duration: Duration) -> Result<f64, DeviceError> {
        let began = Instant::now();
        let done = in_parallel(self.streams.iter_mut(), |(target, stream)| {
            let mut items = 0;
            while items == 0 || began.elapsed() < duration {
                stream.start(&target.largest, Copies::Neither)?;
                stream.wait()?;
                items += target.chunk;
            }
            Ok(items)
        });
        Ok(done.into_iter().sum::<Result<usize, DeviceError>>()? as f64 / began.elapsed().as_secs_f64())
    }

    /// Where one chunk's time goes on the first device.
    pub fn by_kernel(&mut self) -> Result<Vec<KernelTime>, DeviceError> {
        let (target, stream) = &mut self.streams[0];
        let plan = &target.largest;
        let times = stream.time_launches(plan)?;
        let summarise = |kernel: &super::Kernel| {
            let own = || plan.launches.iter().zip(&times).filter(|(launch, _)| *launch.kernel == *kernel);
            Ok(KernelTime {
                name: kernel.name,
                launches: own().count(),
                time: own().map(|(_, time)| time).sum(),
                report: target.device.compile(kernel)?,
            })
        };
        plan.kernels().into_iter().map(summarise).collect()
    }
}
