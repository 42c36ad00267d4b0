//! The CUDA driver's objects, each freed when dropped. Every call into the driver is in this module.
//!
//! The driver's functions may be called from any thread on which the context is current; [`Context::call`]
//! sees to that. Nothing here but [`version`] is called before the driver is known to be recent enough.

mod api;
mod lent;
mod memory;
mod queue;

use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::Arc;

use hashgrove_core::gpu::{DeviceError, DeviceErrorKind, KernelReport, Multiprocessor};

use self::api::{
    self as sys, CUdevice_attribute as Attribute, CUfunction_attribute as FunctionAttribute, CUresult,
};
pub use self::lent::{CardBuffer, is_pinned, pin};
use self::memory::{DeviceMemory, PinnedMemory};
pub use self::queue::{Call, Event, Graph, Queue};
use crate::{Card, MachineCode, Version};

fn check(status: CUresult) -> Result<(), DeviceError> {
    let kind = match status {
        CUresult::CUDA_SUCCESS => return Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => DeviceErrorKind::OutOfMemory,
        CUresult::CUDA_ERROR_DEVICE_UNAVAILABLE => DeviceErrorKind::Reserved,
        _ => DeviceErrorKind::Fault,
    };
    let mut text = c"unknown error".as_ptr();
    // SAFETY: on success the pointer is to one of the driver's own constant strings.
    let text = unsafe {
        let is_known = sys::cuGetErrorString(status, &mut text) == CUresult::CUDA_SUCCESS;
        if is_known { CStr::from_ptr(text).to_string_lossy() } else { "unknown error".into() }
    };
    Err(DeviceError::new(format!("{text} ({status:?})")).of_kind(kind))
}

/// The release of CUDA that the driver supports, if there is a driver.
pub fn version() -> Option<Version> {
    let mut number = 0;
    // SAFETY: the pointer is valid, and this may be called before `cuInit`.
    let found = unsafe { sys::cuDriverGetVersion(&mut number) } == CUresult::CUDA_SUCCESS;
    found.then_some(Version { major: number as u32 / 1000, minor: number as u32 % 1000 / 10 })
}

/// Starts the driver, and describes each card.
pub fn cards(driver: Version) -> Result<Vec<Card>, DeviceError> {
    let mut count = 0;
    // SAFETY: 0 is the only flag, and the pointer is valid.
    unsafe {
        match sys::cuInit(0) {
            CUresult::CUDA_ERROR_NO_DEVICE => return Ok(Vec::new()),
            status => check(status)?,
        }
        check(sys::cuDeviceGetCount(&mut count))?;
    }
    (0..count).map(|ordinal| describe(ordinal, driver)).collect()
}

fn describe(ordinal: i32, driver: Version) -> Result<Card, DeviceError> {
    let (mut device, mut name, mut memory_bytes) = (0, [0u8; 256], 0);
    // SAFETY: the driver is started, the pointers are valid, and the name's last byte stays NUL.
    unsafe {
        check(sys::cuDeviceGet(&mut device, ordinal))?;
        check(sys::cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        check(sys::cuDeviceTotalMem_v2(&mut memory_bytes, device))?;
    }
    let attribute = |which| {
        let mut value = 0;
        // SAFETY: as above.
        check(unsafe { sys::cuDeviceGetAttribute(&mut value, which, device) }).map(|()| value as u32)
    };
    let architecture = 10 * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let multiprocessor = Multiprocessor {
        warps: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)? / 32,
        blocks: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)?,
        registers: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)?,
        shared_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
        reserved_shared_bytes: attribute(Attribute::CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)?,
        // The driver does not tell these two. They are as in the toolkit's `cuda_occupancy.h`.
        partitions: if architecture == 60 { 2 } else { 4 },
        shared_unit_bytes: if architecture < 80 { 256 } else { 128 },
    };
    let pci_address = format!(
        "{:04x}:{:02x}:{:02x}.0",
        attribute(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)?,
        attribute(Attribute::CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)?,
        attribute(Attribute::CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)?
    );
    Ok(Card {
        ordinal: ordinal as usize,
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        architecture,
        multiprocessor,
        pci_address,
        is_exclusive: [
            sys::CUcomputemode::CU_COMPUTEMODE_PROHIBITED,
            sys::CUcomputemode::CU_COMPUTEMODE_EXCLUSIVE_PROCESS,
        ]
        .map(|mode| mode as u32)
        .contains(&attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)?),
        has_watchdog: attribute(Attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? == 1,
        multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
        memory_bytes,
        driver,
    })
}

/// A handle of the driver's.
#[derive(Clone, Copy)]
struct Handle<T>(T);

// SAFETY: handles are not tied to a thread. The one kind that is not thread-safe, a graph, is used only
// through `&mut`.
unsafe impl<T> Send for Handle<*mut T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<*mut T> {}

/// A card's primary context, which is shared with any other user of CUDA in the process.
pub struct Context {
    ordinal: usize,
    device: sys::CUdevice,
    handle: Handle<sys::CUcontext>,
}

impl Context {
    pub fn new(card: &Card) -> Result<Arc<Self>, DeviceError> {
        let (mut device, mut context) = (0, null_mut());
        // SAFETY: a `Card` comes from a started driver, and the pointers are valid.
        unsafe {
            check(sys::cuDeviceGet(&mut device, card.ordinal as i32))?;
            check(sys::cuDevicePrimaryCtxRetain(&mut context, device))?;
        }
        Ok(Arc::new(Self { ordinal: card.ordinal, device, handle: Handle(context) }))
    }

    /// Makes one call in this context, and leaves the thread's own context as it was.
    fn call(&self, call: impl FnOnce() -> CUresult) -> Result<(), DeviceError> {
        // SAFETY: the context is retained for as long as `self` lives.
        check(unsafe { sys::cuCtxPushCurrent_v2(self.handle.0) })?;
        let status = call();
        // SAFETY: this pops what was pushed above.
        unsafe { sys::cuCtxPopCurrent_v2(&mut null_mut()) };
        check(status)
    }

    pub fn free_bytes(&self) -> Result<usize, DeviceError> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the pointers are valid.
        self.call(|| unsafe { sys::cuMemGetInfo_v2(&mut free, &mut total) })?;
        Ok(free)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: everything made in the context holds it, and so is gone.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

/// A loaded kernel.
pub struct Function {
    context: Arc<Context>,
    module: Handle<sys::CUmodule>,
    handle: Handle<sys::CUfunction>,
    spill_bytes: Option<u32>,
}

impl Function {
    /// `machine_code` comes from NVRTC, or from the cache with its checksum intact.
    pub fn load(
        context: &Arc<Context>,
        machine_code: &MachineCode,
        entry_point: &str,
    ) -> Result<Self, DeviceError> {
        let name = CString::new(entry_point).expect("a kernel's name holds no NUL");
        let mut module = null_mut();
        // SAFETY: the image is a whole cubin, which carries its own length.
        context.call(|| unsafe { sys::cuModuleLoadData(&mut module, machine_code.image.as_ptr().cast()) })?;
        let mut function = Self {
            context: context.clone(),
            module: Handle(module),
            handle: Handle(null_mut()),
            spill_bytes: machine_code.spill_bytes,
        };
        let handle = &mut function.handle.0;
        // SAFETY: the module is loaded, and the name outlives the call.
        context.call(|| unsafe { sys::cuModuleGetFunction(handle, module, name.as_ptr()) })?;
        Ok(function)
    }

    /// What the function needs of a multiprocessor, in blocks of `threads`.
    pub fn report(&self, threads: u32) -> Result<KernelReport, DeviceError> {
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: the function's module is loaded, and the pointer is valid.
            self.context.call(|| unsafe { sys::cuFuncGetAttribute(&mut value, which, self.handle.0) })?;
            Ok(Some(value as u32))
        };
        let mut blocks = 0;
        // SAFETY: as above.
        self.context.call(|| unsafe {
            sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, self.handle.0, threads as i32, 0)
        })?;
        Ok(KernelReport {
            resident_blocks: Some(blocks as u32),
            spill_bytes: self.spill_bytes,
            registers: attribute(FunctionAttribute::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            local_bytes: attribute(FunctionAttribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            shared_bytes: attribute(FunctionAttribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
        })
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        // SAFETY: the device keeps its functions until its queues, which wait for their work, are gone.
        _ = self.context.call(|| unsafe { sys::cuModuleUnload(self.module.0) });
    }
}
