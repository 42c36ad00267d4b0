//! What NVRTC makes and the driver loads.

/// A compiled kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MachineCode {
    /// A cubin.
    pub image: Vec<u8>,
    /// What a thread's code stores to memory for want of registers, which only the assembler tells.
    pub spill_bytes: Option<u32>,
}
