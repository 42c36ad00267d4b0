//! How fast a job runs on data that is already on the device.
//!
//! Every timing starts and ends with the device idle. Streams that run side by side finish in bunches, so a window
//! cut out of a run that goes on would be credited with work that was done before it.

use std::time::{Duration, Instant};

use hashgrove_core::gpu::{Copies, DeviceError, KernelReport, Plan, Role, Stream};
use hashgrove_core::job::{Job, Target};
use hashgrove_core::workers::Workers;
use hashgrove_runtime::pipeline::{in_parallel, upload};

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
    /// What it takes of a multiprocessor, as compiled for its longest launch.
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
        let each_stream = targets.iter().flat_map(|target| std::iter::repeat_n(target, target.streams));
        let streams = in_parallel(each_stream, |target| Ok((target, upload(job, items, target, workers)?)));
        Ok(Self { streams: streams.into_iter().collect::<Result<_, _>>()? })
    }

    /// Runs a chunk on every stream, and gives the number of their items. One thread does it all, so that even a
    /// round of a few milliseconds can be timed.
    pub fn run_round(&mut self) -> Result<usize, DeviceError> {
        for (target, stream) in &mut self.streams {
            stream.start(&target.largest, Copies::Neither)?;
        }
        self.streams.iter_mut().map(|(target, stream)| stream.wait().map(|()| target.chunk)).sum()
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

    /// Where one chunk's time goes on the first device, given the `times` of [`Self::by_launch`].
    pub fn by_kernel(&self, times: &[Duration]) -> Result<Vec<KernelTime>, DeviceError> {
        let target = self.streams[0].0;
        let plan = &target.largest;
        let mut names = Vec::new();
        for launch in &plan.launches {
            names.extend(Some(launch.kernel.name).filter(|name| !names.contains(name)));
        }
        let summarise = |name| {
            let own = || plan.launches.iter().zip(times).filter(|(launch, _)| launch.kernel.name == name);
            let (longest, _) = own().max_by_key(|(_, time)| **time).expect("the name is a launch's");
            Ok(KernelTime {
                name,
                launches: own().count(),
                time: own().map(|(_, time)| time).sum(),
                report: target.device.compile(&longest.kernel)?,
            })
        };
        names.into_iter().map(summarise).collect()
    }

    /// The time of each launch of one chunk on the first device.
    pub fn by_launch(&mut self) -> Result<Vec<Duration>, DeviceError> {
        let (target, stream) = &mut self.streams[0];
        stream.time_launches(&target.largest)
    }

    /// The bytes in one chunk's buffers of that `role` on the first device, and the least of a few timings of their
    /// copy, by the host's clock. The results on the device are lost.
    pub fn time_copy(&mut self, role: Role) -> Result<(usize, Duration), DeviceError> {
        let (target, stream) = &mut self.streams[0];
        let mut copy = Plan { launches: Vec::new(), as_graph: false, ..target.largest.clone() };
        // wgpu cannot map an empty buffer.
        copy.buffers.iter_mut().filter(|buffer| buffer.role != role).for_each(|buffer| buffer.words = 1);
        let mut least = Duration::MAX;
        for _ in 0..3 {
            let began = Instant::now();
            stream.start(&copy, Copies::Both)?;
            stream.wait()?;
            least = least.min(began.elapsed());
        }
        Ok((target.largest.bytes(role), least))
    }
}
