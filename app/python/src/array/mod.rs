//! Other libraries' arrays, on the host or on a CUDA device.
#![expect(unsafe_code, reason = "the boundary with memory that Python's objects own")]

mod buffer;
mod dlpack;
mod layout;

use std::borrow::Cow;

use hashgrove::{Data, DeviceBuffer, Engine, Error};
use hashgrove_io::input_error;
use pyo3::prelude::*;

use self::layout::Layout;

/// An array whose owner has lent its memory for as long as this lives.
#[pyclass(frozen, module = "hashgrove._native")]
pub struct Array {
    /// NumPy's name for the type of an element, or else the buffer protocol's format.
    #[pyo3(get)]
    pub dtype: String,
    /// The ordinal of its CUDA device, unless it is on the host.
    #[pyo3(get)]
    pub device: Option<usize>,
    /// The address of the element whose indices are all 0.
    address: usize,
    layout: Layout,
    is_read_only: bool,
    _loan: Box<dyn Send + Sync>,
}

/// An array's bytes in C order.
pub enum Packed<'a> {
    Host(Cow<'a, [u8]>),
    Device(DeviceBuffer),
}

/// An array's own memory, to write in.
pub enum Room<'a> {
    Host(&'a mut [u8]),
    Device(DeviceBuffer),
}

#[pymethods]
impl Array {
    #[staticmethod]
    fn from_buffer(owner: &Bound<PyAny>) -> PyResult<Self> {
        buffer::borrow(owner)
    }

    #[staticmethod]
    fn from_dlpack(capsule: &Bound<PyAny>) -> PyResult<Self> {
        dlpack::borrow(capsule.cast()?)
    }

    #[getter]
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    #[getter]
    fn is_contiguous(&self) -> bool {
        self.layout.is_contiguous()
    }
}

impl Array {
    /// The length of its packed bytes.
    pub fn bytes(&self) -> usize {
        self.layout.bytes
    }

    /// The bytes of each of `arrays`, once their devices have finished writing them. Only a strided one is copied.
    pub fn packed_all<'a>(arrays: &[&'a Self], engine: &Engine) -> Result<Vec<Packed<'a>>, Error> {
        if let Some(on_device) = arrays.iter().find(|array| array.device.is_some()) {
            on_device.adopt(engine)?.wait_for_device()?;
        }
        arrays.iter().map(|array| array.packed_now(engine)).collect()
    }

    /// As [`packed_all`](Self::packed_all), for one.
    pub fn packed(&self, engine: &Engine) -> Result<Packed<'_>, Error> {
        Ok(Self::packed_all(&[self], engine)?.swap_remove(0))
    }

    /// A copy of its bytes, which no other thread can change.
    pub fn to_vec(&self, engine: &Engine) -> Result<Vec<u8>, Error> {
        match self.packed(engine)? {
            Packed::Host(bytes) => Ok(bytes.into_owned()),
            Packed::Device(buffer) => read(&buffer),
        }
    }

    /// Its memory, once its device has finished with that.
    pub fn room(&self, engine: &Engine) -> Result<Room<'_>, Error> {
        if self.is_read_only {
            return Err(input_error("out is read-only"));
        } else if !self.is_contiguous() {
            return Err(input_error("out is not contiguous in C order"));
        }
        Ok(match self.device {
            Some(_) => Room::Device(self.adopt(engine).and_then(|own| own.wait_for_device().map(|()| own))?),
            None if self.bytes() == 0 => Room::Host(&mut []),
            None => {
                // SAFETY: its owner has lent these bytes for writing. As with any call that releases the GIL, keeping
                // other threads away from them is for the caller.
                Room::Host(unsafe { std::slice::from_raw_parts_mut(self.start() as *mut u8, self.bytes()) })
            }
        })
    }

    fn packed_now(&self, engine: &Engine) -> Result<Packed<'_>, Error> {
        let span = match self.device {
            _ if self.bytes() == 0 => Cow::Borrowed(&[][..]),
            Some(_) if self.is_contiguous() => return self.adopt(engine).map(Packed::Device),
            Some(_) => read(&self.adopt(engine)?)?.into(),
            // SAFETY: its owner has lent every element, and they lie in one allocation.
            None => unsafe { std::slice::from_raw_parts(self.start() as *const u8, self.layout.span_bytes) }
                .into(),
        };
        Ok(Packed::Host(if self.is_contiguous() { span } else { self.layout.pack(&span)?.into() }))
    }

    /// The lowest address of any element.
    fn start(&self) -> usize {
        self.address.wrapping_sub(self.layout.origin)
    }

    fn adopt(&self, engine: &Engine) -> Result<DeviceBuffer, Error> {
        // SAFETY: its owner has lent that memory, and no buffer outlives the call that has borrowed the array.
        unsafe { engine.adopt_device_memory(self.start() as u64, self.layout.span_bytes) }
    }
}

impl Packed<'_> {
    pub fn data(&self) -> Data<'_> {
        match self {
            Self::Host(bytes) => bytes.into(),
            Self::Device(buffer) => buffer.into(),
        }
    }
}

#[pyfunction]
pub fn wait_for_device(py: Python, engine: &crate::engine::Engine, array: &Array) -> PyResult<()> {
    engine.run(py, |engine| array.adopt(engine)?.wait_for_device())
}

fn read(buffer: &DeviceBuffer) -> Result<Vec<u8>, Error> {
    let mut bytes = zeros(buffer.len())?;
    buffer.read(0, &mut bytes).map(|()| bytes)
}

/// So many zero `bytes`, or an error in place of an abort.
pub fn zeros(bytes: usize) -> Result<Vec<u8>, Error> {
    bytemuck::try_zeroed_vec(bytes).map_err(|()| input_error(format!("there is no memory for {bytes} bytes")))
}
