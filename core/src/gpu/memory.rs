//! Memory that outlives a stream: buffers on the host that a device can pin, and buffers on a device.

use std::io;
use std::ops::{Deref, DerefMut, Range};
use std::sync::OnceLock;

use super::DeviceError;
use super::rows::SHARED_BYTES;

/// Whole pages of the host's memory, which start as zeros. Once [pinned](super::Device::pin), a device copies to and
/// from them without the CPU's help.
pub struct HostBuffer {
    /// What keeps the pages pinned. It is dropped before them.
    pin: OnceLock<Option<Box<dyn Send + Sync>>>,
    pages: memmap2::MmapMut,
    /// The part of the pages that is used. If it fills a huge page, it starts on one.
    aligned: Range<usize>,
}

impl HostBuffer {
    /// So many `bytes`, which take no memory until they are touched.
    pub fn new(bytes: usize) -> io::Result<Self> {
        let is_huge = bytes >= SHARED_BYTES;
        let pages = memmap2::MmapMut::map_anon(if is_huge { bytes + SHARED_BYTES } else { bytes })?;
        #[cfg(target_os = "linux")]
        if is_huge {
            _ = pages.advise(memmap2::Advice::HugePage);
        }
        let start = if is_huge { pages.as_ptr().align_offset(SHARED_BYTES) } else { 0 };
        Ok(Self { pin: OnceLock::new(), pages, aligned: start..start + bytes })
    }

    /// Calls `pin` unless that was tried before, and keeps what it gives for as long as the pages.
    pub fn pin_once(&self, pin: impl FnOnce() -> Option<Box<dyn Send + Sync>>) {
        self.pin.get_or_init(pin);
    }
}

impl Deref for HostBuffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.pages[self.aligned.clone()]
    }
}

impl DerefMut for HostBuffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.pages[self.aligned.clone()]
    }
}

/// Memory on a device. Each call returns when its copy has ended.
pub trait DeviceMemory: Send + Sync {
    /// The [backend](super::DeviceInfo::backend) and the ordinal of its device.
    fn device(&self) -> (&'static str, usize);

    /// Where it starts, among the device's addresses.
    fn address(&self) -> u64;

    /// Its length.
    fn bytes(&self) -> usize;

    /// Fills `into` from byte `at` on.
    fn read(&self, at: usize, into: &mut [u8]) -> Result<(), DeviceError>;

    /// Fills `into` with runs of `run` bytes, which start at byte `at` and are `stride` apart.
    fn read_runs(&self, at: usize, run: usize, stride: usize, into: &mut [u8]) -> Result<(), DeviceError> {
        into.chunks_mut(run).zip((at..).step_by(stride)).try_for_each(|(into, at)| self.read(at, into))
    }

    /// Copies `from` to byte `at` on.
    fn write(&self, at: usize, from: &[u8]) -> Result<(), DeviceError>;

    /// Waits for the work that other users of its device have queued: on one `stream` of theirs, or else on any.
    ///
    /// # Safety
    ///
    /// A `stream` must be a live handle of the device's API.
    #[expect(unsafe_code, reason = "the boundary with other users of the driver")]
    unsafe fn wait_for(&self, stream: Option<u64>) -> Result<(), DeviceError>;
}

/// A part of some [`DeviceMemory`].
#[derive(Clone, Copy)]
pub struct DeviceSlice<'a> {
    memory: &'a dyn DeviceMemory,
    at: usize,
    bytes: usize,
}

impl<'a> DeviceSlice<'a> {
    /// All of `memory`.
    pub fn of(memory: &'a dyn DeviceMemory) -> Self {
        Self { memory, at: 0, bytes: memory.bytes() }
    }

    /// As [`DeviceMemory::device`].
    pub fn device(self) -> (&'static str, usize) {
        self.memory.device()
    }

    /// Where it starts, among the device's addresses.
    pub fn address(self) -> u64 {
        self.memory.address() + self.at as u64
    }

    /// Its length.
    pub fn bytes(self) -> usize {
        self.bytes
    }

    /// These bytes of it, which must lie within.
    pub fn part(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.bytes);
        Self { at: self.at + range.start, bytes: range.len(), ..self }
    }
}

/// Bytes to read, wherever they are.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// In the host's memory.
    Host(&'a [u8]),
    /// In a device's.
    Device(DeviceSlice<'a>),
}

/// Room to write in, wherever it is.
pub enum Sink<'a> {
    /// In the host's memory.
    Host(&'a mut [u8]),
    /// In a device's.
    Device(DeviceSlice<'a>),
}

impl<'a> Source<'a> {
    /// Its length.
    pub fn bytes(self) -> usize {
        match self {
            Self::Host(bytes) => bytes.len(),
            Self::Device(slice) => slice.bytes,
        }
    }

    /// These bytes of it, which must lie within.
    pub fn part(self, range: Range<usize>) -> Self {
        match self {
            Self::Host(bytes) => Self::Host(&bytes[range]),
            Self::Device(slice) => Self::Device(slice.part(range)),
        }
    }

    /// Fills `into` with runs of `run` bytes, which start at its front and are `stride` apart. They must lie within.
    pub fn copy_runs_to(self, run: usize, stride: usize, into: &mut [u8]) -> Result<(), DeviceError> {
        match self.part(0..(into.len() / run - 1) * stride + run) {
            Self::Host(bytes) => {
                into.chunks_mut(run)
                    .zip(bytes.chunks(stride))
                    .for_each(|(into, from)| into.copy_from_slice(&from[..run]));
                Ok(())
            }
            Self::Device(slice) => slice.memory.read_runs(slice.at, run, stride, into),
        }
    }

    /// Copies it `into` room of its own length.
    pub fn copy_to(self, into: &mut [u8]) -> Result<(), DeviceError> {
        assert_eq!(into.len(), self.bytes());
        match self {
            Self::Host(bytes) => into.copy_from_slice(bytes),
            Self::Device(slice) => slice.memory.read(slice.at, into)?,
        }
        Ok(())
    }

    /// Lends it to `read`, as a copy if it is on a device.
    pub fn on_host<R>(self, read: impl FnOnce(&[u8]) -> R) -> Result<R, DeviceError> {
        if let Self::Host(bytes) = self {
            return Ok(read(bytes));
        }
        let mut copy = crate::Wiped::zeros(self.bytes());
        self.copy_to(&mut copy).map(|()| read(&copy))
    }
}

impl Sink<'_> {
    /// What it holds now.
    pub fn as_source(&self) -> Source<'_> {
        match self {
            Self::Host(bytes) => Source::Host(bytes),
            Self::Device(slice) => Source::Device(*slice),
        }
    }

    /// Takes its first so many `bytes` away.
    pub fn split_off(&mut self, bytes: usize) -> Self {
        match self {
            Self::Host(rest) => Self::Host(rest.split_off_mut(..bytes).expect("it is that long")),
            Self::Device(rest) => {
                let front = rest.part(0..bytes);
                *rest = rest.part(bytes..rest.bytes);
                Self::Device(front)
            }
        }
    }

    /// Fills it `from` bytes of its own length.
    pub fn copy_from(self, from: &[u8]) -> Result<(), DeviceError> {
        assert_eq!(from.len(), self.as_source().bytes());
        match self {
            Self::Host(bytes) => bytes.copy_from_slice(from),
            Self::Device(slice) => slice.memory.write(slice.at, from)?,
        }
        Ok(())
    }
}
