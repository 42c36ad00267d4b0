//! A CUDA stream with the memory that its work uses, and the graphs that it launches.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{DeviceError, Sink, Source};

use super::api::{self as sys, CUevent_flags, CUresult, CUstream_flags};
use super::{Context, DeviceMemory, Function, Handle, PinnedMemory};

/// How long to poll before sleeping: waking takes as long as a small batch does.
const POLLING: Duration = Duration::from_millis(1);

/// One launch, with its parameters: addresses in the queue's memory first, then numbers.
pub struct Call {
    pub function: Arc<Function>,
    pub blocks: u32,
    pub threads: u32,
    pub addresses: Vec<u64>,
    pub numbers: Vec<u32>,
    /// The indices of the calls that it waits for in a graph.
    pub after: Vec<usize>,
}

impl Call {
    fn parameters(&self) -> Vec<*mut c_void> {
        let addresses = self.addresses.iter().map(|address| (&raw const *address).cast_mut().cast());
        addresses.chain(self.numbers.iter().map(|number| (&raw const *number).cast_mut().cast())).collect()
    }
}

/// Runs its work in order. A word has the same index in the host's memory and the device's.
pub struct Queue {
    context: Arc<Context>,
    stream: Handle<sys::CUstream>,
    host: PinnedMemory,
    device: DeviceMemory,
    is_copying: bool,
}

impl Queue {
    pub fn new(context: &Arc<Context>, host_words: usize, device_words: usize) -> Result<Self, DeviceError> {
        // The card's memory is the likelier to run out, and pinning is slow.
        let device = DeviceMemory::new(context, device_words)?;
        let host = PinnedMemory::new(context, host_words)?;
        let mut stream = null_mut();
        // SAFETY: the pointer is valid.
        context.call(|| unsafe {
            sys::cuStreamCreate(&mut stream, CUstream_flags::CU_STREAM_NON_BLOCKING as u32)
        })?;
        Ok(Self { context: context.clone(), stream: Handle(stream), host, device, is_copying: false })
    }

    pub fn holds(&self, host_words: usize, device_words: usize) -> bool {
        host_words <= self.host.words() && device_words <= self.device.words()
    }

    /// Its words on the host and on the device.
    pub fn size(&self) -> (usize, usize) {
        (self.host.words(), self.device.words())
    }

    pub fn address_of(&self, words: &Range<usize>) -> u64 {
        self.device.address_of(words)
    }

    /// The host's memory, once no copy is under way.
    pub fn host(&mut self) -> &mut [u32] {
        if self.is_copying {
            // A stream that has failed copies no more either.
            _ = self.wait();
        }
        self.host.as_mut_slice()
    }

    pub fn upload(&mut self, words: &Range<usize>) -> Result<(), DeviceError> {
        let (to, from) = (self.device.address_of(words), self.host.address_of(words));
        self.is_copying = true;
        // SAFETY: both ranges were checked, and the host's is neither lent nor freed before a wait.
        self.context
            .call(|| unsafe { sys::cuMemcpyHtoDAsync_v2(to, from.cast(), 4 * words.len(), self.stream.0) })
    }

    pub fn download(&mut self, words: &Range<usize>) -> Result<(), DeviceError> {
        let (to, from) = (self.host.address_of(words), self.device.address_of(words));
        self.is_copying = true;
        // SAFETY: as for `upload`.
        self.context
            .call(|| unsafe { sys::cuMemcpyDtoHAsync_v2(to.cast(), from, 4 * words.len(), self.stream.0) })
    }

    /// Queues a copy of `items` to some words, then what `work` queues, then a copy of some words to `results`. It waits
    /// for them whatever fails, since the memory is only lent.
    pub fn run_between(
        &mut self,
        items: Option<(Source, Range<usize>)>,
        work: impl FnOnce(&mut Self) -> Result<(), DeviceError>,
        results: Option<(Sink, Range<usize>)>,
    ) -> Result<(), DeviceError> {
        /// Waits even when `work` panics.
        struct Waiting<'a>(&'a mut Queue);

        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                if self.0.is_copying {
                    _ = self.0.wait();
                }
            }
        }

        self.is_copying = true;
        let Waiting(queue) = &mut Waiting(self);
        if let Some((items, words)) = items {
            assert_eq!(items.bytes(), 4 * words.len());
            let from = match items {
                Source::Host(bytes) => bytes.as_ptr().expose_provenance() as u64,
                Source::Device(slice) => slice.address(),
            };
            let to = queue.address_of(&words);
            // SAFETY: both ranges are of that length, and outlive the wait.
            let copy = || unsafe { sys::cuMemcpyAsync(to, from, 4 * words.len(), queue.stream.0) };
            queue.context.call(copy)?;
        }
        work(queue)?;
        if let Some((results, words)) = results {
            assert_eq!(results.as_source().bytes(), 4 * words.len());
            let to = match results {
                Sink::Host(bytes) => bytes.as_mut_ptr().expose_provenance() as u64,
                Sink::Device(slice) => slice.address(),
            };
            let from = queue.address_of(&words);
            queue.is_copying = true;
            // SAFETY: as above, and nothing else has the results' memory until then.
            let copy = || unsafe { sys::cuMemcpyAsync(to, from, 4 * words.len(), queue.stream.0) };
            queue.context.call(copy)?;
        }
        queue.wait()
    }

    pub fn zero(&mut self, words: &Range<usize>) -> Result<(), DeviceError> {
        let start = self.device.address_of(words);
        // SAFETY: the range was checked.
        self.context.call(|| unsafe { sys::cuMemsetD32Async(start, 0, words.len(), self.stream.0) })
    }

    pub fn launch(&mut self, call: &Call) -> Result<(), DeviceError> {
        let (function, stream, mut parameters) = (call.function.handle.0, self.stream.0, call.parameters());
        // SAFETY: the driver copies the parameters during the call. That they are the ones the kernel declares
        // is checked for every plan by the tests' host build.
        self.context.call(|| unsafe {
            sys::cuLaunchKernel(
                function,
                call.blocks,
                1,
                1,
                call.threads,
                1,
                1,
                0,
                stream,
                parameters.as_mut_ptr(),
                null_mut(),
            )
        })
    }

    pub fn launch_graph(&mut self, graph: &mut Graph) -> Result<(), DeviceError> {
        // SAFETY: the graph is live, and not in use by another thread.
        self.context.call(|| unsafe { sys::cuGraphLaunch(graph.executable.0, self.stream.0) })
    }

    /// Waits for everything queued, without keeping a core busy for long.
    pub fn wait(&mut self) -> Result<(), DeviceError> {
        self.is_copying = false;
        let done = self.record(CUevent_flags::CU_EVENT_BLOCKING_SYNC)?;
        let began = Instant::now();
        // SAFETY: the event is live.
        self.context.call(|| unsafe {
            while began.elapsed() < POLLING
                && sys::cuEventQuery(done.handle.0) == CUresult::CUDA_ERROR_NOT_READY
            {
                std::hint::spin_loop();
            }
            sys::cuEventSynchronize(done.handle.0)
        })
    }

    /// Runs `calls` one after another, and gives the time of each by the card's clock.
    pub fn time(&mut self, calls: &[Call]) -> Result<Vec<Duration>, DeviceError> {
        let mut marks = vec![self.mark()?];
        for call in calls {
            self.launch(call)?;
            marks.push(self.mark()?);
        }
        self.wait()?;
        marks.windows(2).map(|pair| pair[0].until(&pair[1])).collect()
    }

    /// An event that happens when everything queued so far has finished.
    pub fn mark(&mut self) -> Result<Event, DeviceError> {
        self.record(CUevent_flags::CU_EVENT_DEFAULT)
    }

    /// Has whatever is queued next wait for `event`.
    pub fn hold_until(&mut self, event: &Event) -> Result<(), DeviceError> {
        // SAFETY: both are live, and the wait outlasts the event's being destroyed.
        self.context.call(|| unsafe { sys::cuStreamWaitEvent(self.stream.0, event.handle.0, 0) })
    }

    fn record(&mut self, flags: CUevent_flags) -> Result<Event, DeviceError> {
        let mut handle = null_mut();
        // SAFETY: the pointer is valid.
        self.context.call(|| unsafe { sys::cuEventCreate(&mut handle, flags as u32) })?;
        let event = Event { context: self.context.clone(), handle: Handle(handle) };
        // SAFETY: event and stream are live.
        self.context.call(|| unsafe { sys::cuEventRecord(handle, self.stream.0) })?;
        Ok(event)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        _ = self.wait();
        // SAFETY: the stream is live, and is not used again.
        _ = self.context.call(|| unsafe { sys::cuStreamDestroy_v2(self.stream.0) });
    }
}

pub struct Event {
    context: Arc<Context>,
    handle: Handle<sys::CUevent>,
}

impl Event {
    fn until(&self, later: &Self) -> Result<Duration, DeviceError> {
        let mut milliseconds = 0.0;
        let (start, end) = (self.handle.0, later.handle.0);
        // SAFETY: both events are live.
        self.context.call(|| unsafe { sys::cuEventElapsedTime(&mut milliseconds, start, end) })?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1000.0))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is live, and is not used again.
        _ = self.context.call(|| unsafe { sys::cuEventDestroy_v2(self.handle.0) });
    }
}

/// Calls with their dependencies, ready to be launched as one.
pub struct Graph {
    context: Arc<Context>,
    executable: Handle<sys::CUgraphExec>,
}

impl Graph {
    pub fn new(context: &Arc<Context>, calls: &[Call]) -> Result<Self, DeviceError> {
        let (mut outline, mut executable) = (null_mut(), null_mut());
        // SAFETY: the pointer is valid.
        context.call(|| unsafe { sys::cuGraphCreate(&mut outline, 0) })?;
        let built = Self::add_nodes(context, outline, calls).and_then(|()| {
            // SAFETY: the outline is live, and the pointer is valid.
            context.call(|| unsafe { sys::cuGraphInstantiateWithFlags(&mut executable, outline, 0) })
        });
        // SAFETY: an executable graph does not need its outline.
        _ = context.call(|| unsafe { sys::cuGraphDestroy(outline) });
        built.map(|()| Self { context: context.clone(), executable: Handle(executable) })
    }

    fn add_nodes(context: &Context, outline: sys::CUgraph, calls: &[Call]) -> Result<(), DeviceError> {
        let mut nodes = Vec::new();
        for call in calls {
            let mut parameters = call.parameters();
            let kernel = sys::CUDA_KERNEL_NODE_PARAMS {
                func: call.function.handle.0,
                gridDimX: call.blocks,
                gridDimY: 1,
                gridDimZ: 1,
                blockDimX: call.threads,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: 0,
                kernelParams: parameters.as_mut_ptr(),
                extra: null_mut(),
                kern: null_mut(),
                ctx: null_mut(),
            };
            let after: Vec<_> = call.after.iter().map(|&earlier| nodes[earlier]).collect();
            let mut node = null_mut();
            // SAFETY: as for `Queue::launch`; and the dependencies are nodes of this graph.
            context.call(|| unsafe {
                sys::cuGraphAddKernelNode_v2(&mut node, outline, after.as_ptr(), after.len(), &kernel)
            })?;
            nodes.push(node);
        }
        Ok(())
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the graph is live. If it is still running, the driver frees it afterwards.
        _ = self.context.call(|| unsafe { sys::cuGraphExecDestroy(self.executable.0) });
    }
}
