//! A card's kernels, each compiled and loaded once.

use std::sync::Arc;

use hashgrove_core::gpu::{Compiled, DeviceError, Kernel};

use crate::driver::{Context, Function};
use crate::{KernelCache, MachineCode};

pub struct Kernels {
    cache: KernelCache,
    code: Compiled<Arc<MachineCode>>,
    functions: Compiled<Arc<Function>>,
    pub context: Arc<Context>,
}

impl Kernels {
    pub fn new(cache: KernelCache, context: Arc<Context>) -> Self {
        Self { cache, code: Compiled::default(), functions: Compiled::default(), context }
    }

    pub fn machine_code(&self, kernel: &Kernel) -> Result<Arc<MachineCode>, DeviceError> {
        self.code.get_or_compile(kernel, || self.cache.machine_code(kernel).map(Arc::new))
    }

    pub fn function(&self, kernel: &Kernel) -> Result<Arc<Function>, DeviceError> {
        let load = || {
            Function::load(&self.context, &*self.machine_code(kernel)?, kernel.entry_point()).map(Arc::new)
        };
        self.functions.get_or_compile(kernel, load)
    }
}
