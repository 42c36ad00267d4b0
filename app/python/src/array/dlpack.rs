//! Borrowing an array through DLPack. The structs are those of `dlpack.h`.
//!
//! The capsule is held and never marked as used, so its own destructor gives the tensor back.

use std::ffi::c_void;

use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{Array, Layout};
use crate::errors::{DeviceError, InputError};

#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Tensor,
}

const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;

const CPU: i32 = 1;
const CUDA: i32 = 2;
const CUDA_HOST: i32 = 3;
const CUDA_MANAGED: i32 = 13;

/// The types from code 7 on, whose names have their size.
const SMALL_FLOATS: [&str; 11] = [
    "float8_e3m4",
    "float8_e4m3",
    "float8_e4m3b11fnuz",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e5m2",
    "float8_e5m2fnuz",
    "float8_e8m0fnu",
    "float6_e2m3fn",
    "float6_e3m2fn",
    "float4_e2m1fn",
];

pub fn borrow(capsule: &Bound<PyCapsule>) -> PyResult<Array> {
    let (tensor, flags) = match capsule.pointer_checked(Some(c"dltensor_versioned")) {
        Ok(pointer) => {
            // SAFETY: every version starts with its number.
            let major = unsafe { pointer.cast::<u32>().read() };
            if major != 1 {
                return Err(InputError::new_err(format!(
                    "the array is of DLPack {major}, and only 1 is known"
                )));
            }
            // SAFETY: that is what a capsule of this name and version holds.
            let versioned = unsafe { pointer.cast::<Versioned>().as_ref() };
            (&versioned.tensor, versioned.flags)
        }
        // SAFETY: what a capsule of this name holds starts with the tensor.
        Err(_) => (unsafe { capsule.pointer_checked(Some(c"dltensor"))?.cast::<Tensor>().as_ref() }, 0),
    };
    let device = match tensor.device_type {
        CPU | CUDA_HOST => None,
        CUDA | CUDA_MANAGED => Some(tensor.device_id as usize),
        other => {
            return Err(DeviceError::new_err(format!("the array is on a device of DLPack's type {other}")));
        }
    };
    let numbers = |list: *const i64| {
        // SAFETY: a list that is there has a number for each dimension.
        (!list.is_null() && tensor.ndim > 0)
            .then(|| unsafe { std::slice::from_raw_parts(list, tensor.ndim as usize) })
    };
    let (dtype, item_bytes) = dtype(tensor)?;
    let layout = Layout::new(
        numbers(tensor.shape).unwrap_or_default(),
        numbers(tensor.strides),
        item_bytes,
        item_bytes,
    )?;
    if tensor.data.is_null() && layout.bytes > 0 {
        return Err(InputError::new_err("the tensor has no data of its own"));
    }
    Ok(Array {
        dtype,
        device,
        address: tensor.data.expose_provenance().wrapping_add(tensor.byte_offset as usize),
        layout,
        is_read_only: flags & (READ_ONLY | IS_COPIED) != 0,
        _loan: Box::new(capsule.clone().unbind()),
    })
}

/// The name of its elements' type, and their size in bytes.
fn dtype(&Tensor { code, bits, lanes, .. }: &Tensor) -> PyResult<(String, usize)> {
    let name = match code {
        0 => format!("int{bits}"),
        1 => format!("uint{bits}"),
        2 => format!("float{bits}"),
        4 => format!("bfloat{bits}"),
        5 => format!("complex{bits}"),
        6 => "bool".into(),
        7..=17 => SMALL_FLOATS[usize::from(code) - 7].into(),
        _ => {
            return Err(InputError::new_err(format!("the array's dtype has the unknown DLPack code {code}")));
        }
    };
    let (name, bits) =
        (if lanes == 1 { name } else { format!("{name}_x{lanes}") }, usize::from(bits) * usize::from(lanes));
    if bits == 0 || bits % 8 != 0 {
        return Err(InputError::new_err(format!("an element of dtype {name} is not whole bytes")));
    }
    Ok((name, bits / 8))
}
