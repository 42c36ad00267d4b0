//! A wgpu device whose failures, however wgpu reports them, come back as errors.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};
use std::time::{Duration, Instant};

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind};

use crate::Adapter;

/// Submissions take milliseconds, and systems reset a stuck GPU within seconds. This is for one that does not.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Why the device can do no more.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn open(adapter: &Adapter) -> Result<Self, DeviceError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features,
            required_limits: adapter.limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|cause| DeviceError::new(format!("the adapter does not open: {cause}")))?;

        let fault = Arc::new(OnceLock::new());
        let (lost, stray) = (fault.clone(), fault.clone());
        device
            .set_device_lost_callback(move |_, cause| _ = lost.set(format!("the device was lost: {cause}")));
        device.on_uncaptured_error(Arc::new(move |error| _ = stray.set(describe(&error))));
        Ok(Self { device, queue, fault })
    }

    /// The result of `calls`, unless one of them failed or the device has.
    pub fn checked<T>(&self, calls: impl FnOnce() -> T) -> Result<T, DeviceError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|kind| self.device.push_error_scope(kind));
        let result = calls();
        // Innermost first, which also puts a lack of memory before the invalid objects that follow from it.
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match (self.fault.get(), errors.first()) {
            (Some(fault), _) => Err(DeviceError::new(fault)),
            (None, Some(error @ wgpu::Error::OutOfMemory { .. })) => {
                Err(DeviceError::new(describe(error)).of_kind(DeviceErrorKind::OutOfMemory))
            }
            (None, Some(error)) => Err(DeviceError::new(describe(error))),
            (None, None) => Ok(result),
        }
    }

    /// Waits until `submission` has run and `is_done`, which may depend on callbacks that another thread calls.
    pub fn wait(
        &self,
        submission: &wgpu::SubmissionIndex,
        is_done: impl Fn() -> bool,
    ) -> Result<(), DeviceError> {
        let began = Instant::now();
        loop {
            // Not in short slices: wgpu can panic if a wait times out while another thread finds the queue empty.
            let wait =
                wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(PATIENCE) };
            let failure = match self.checked(|| without_panic(|| self.device.poll(wait)))? {
                Ok(Ok(_)) if is_done() => return Ok(()),
                Ok(Ok(_)) if began.elapsed() < PATIENCE => {
                    std::thread::yield_now();
                    continue;
                }
                Ok(Ok(_) | Err(wgpu::PollError::Timeout)) => format!("no answer came in {PATIENCE:?}"),
                Ok(Err(cause)) => cause.to_string(),
                Err(cause) => cause,
            };
            return Err(DeviceError::new(self.fault.get_or_init(|| failure)));
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // wgpu waits for a queue when its last handle goes, and a failed one may never finish.
        if self.fault.get().is_some() {
            std::mem::forget((self.device.clone(), self.queue.clone()));
        }
    }
}

fn describe(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => "it is out of memory".into(),
        other => on_one_line(&other.to_string()),
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// wgpu's `poll` panics when the device is lost. This catches that, and keeps it off standard error; other
/// panics go to the hook that was there before.
fn without_panic<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                usual(panic);
            }
        }));
    });
    IS_EXPECTED.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_EXPECTED.set(false);
    result.map_err(|panic| {
        panic.downcast_ref::<String>().map_or("wgpu failed".into(), |text| on_one_line(text))
    })
}
