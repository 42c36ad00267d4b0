//! Where a strided array's elements lie.

use hashgrove::Error;
use pyo3::PyResult;

use super::zeros;
use crate::errors::InputError;

pub struct Layout {
    pub shape: Vec<usize>,
    /// The length of all its elements together.
    pub bytes: usize,
    /// The bytes from its lowest address to the end of its highest element.
    pub span_bytes: usize,
    /// Where in that span the element is whose indices are all 0.
    pub origin: usize,
    /// The length of each run of neighbouring elements.
    run_bytes: usize,
    /// The length and the stride in bytes of each axis that steps from run to run, outermost first.
    axes: Vec<(usize, isize)>,
}

impl Layout {
    /// `strides` count units of `stride_bytes`. Without them, the array is in C order.
    pub fn new(
        shape: &[i64],
        strides: Option<&[i64]>,
        stride_bytes: usize,
        item_bytes: usize,
    ) -> PyResult<Self> {
        Self::checked(shape, strides, stride_bytes as isize, item_bytes).ok_or_else(|| {
            InputError::new_err(format!("an array of shape {shape:?} is past any address space"))
        })
    }

    fn checked(
        shape: &[i64],
        strides: Option<&[i64]>,
        stride_bytes: isize,
        item_bytes: usize,
    ) -> Option<Self> {
        let shape: Vec<usize> = shape.iter().map(|&length| length.try_into().ok()).collect::<Option<_>>()?;
        let bytes = shape.iter().try_fold(item_bytes, |bytes, &length| bytes.checked_mul(length))?;
        isize::try_from(bytes).ok()?;
        let Some(strides) = strides.filter(|_| bytes > 0) else {
            return Some(Self {
                shape,
                bytes,
                span_bytes: bytes,
                origin: 0,
                run_bytes: bytes,
                axes: Vec::new(),
            });
        };

        let (mut axes, mut origin, mut span_bytes) = (Vec::new(), 0, item_bytes as isize);
        // The stride of an axis of one element may be anything.
        for (&length, &stride) in shape.iter().zip(strides).filter(|(length, _)| **length > 1) {
            let stride = isize::try_from(stride).ok()?.checked_mul(stride_bytes)?;
            let reach = stride.checked_mul(length as isize - 1)?;
            span_bytes = span_bytes.checked_add(reach.checked_abs()?)?;
            origin += reach.min(0).unsigned_abs();
            axes.push((length, stride));
        }
        let mut run_bytes = item_bytes;
        while let Some((length, _)) = axes.pop_if(|(_, stride)| *stride == run_bytes as isize) {
            run_bytes *= length;
        }
        Some(Self { shape, bytes, span_bytes: span_bytes as usize, origin, run_bytes, axes })
    }

    pub fn is_contiguous(&self) -> bool {
        self.axes.is_empty()
    }

    /// The elements in C order, from their `span`.
    pub fn pack(&self, span: &[u8]) -> Result<Vec<u8>, Error> {
        let mut packed = zeros(self.bytes)?;
        gather(span, self.origin, &self.axes, self.run_bytes, &mut packed);
        Ok(packed)
    }
}

fn gather(span: &[u8], first: usize, axes: &[(usize, isize)], run_bytes: usize, into: &mut [u8]) {
    let Some((&(length, stride), inner)) = axes.split_first() else {
        return into.copy_from_slice(&span[first..][..run_bytes]);
    };
    for (index, part) in into.chunks_mut(into.len() / length).enumerate() {
        gather(span, first.wrapping_add_signed(index as isize * stride), inner, run_bytes, part);
    }
}
