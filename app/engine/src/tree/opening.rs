//! The openings of a commitment, and checking them.

use hashgrove_core::job::Executor;
use hashgrove_core::merkle::mixed::{Dimensions, Shape};
use hashgrove_core::merkle::{Spec, TreeKind};
use hashgrove_io::{input_error, invalid_error};

use super::verify::digests;
use crate::{Digest, Engine, Error, TreeScheme};

/// Evidence that some rows are in the matrices of a [`Commitment`](crate::Commitment).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// The row of the tallest matrix. That of a matrix half as tall is half of it, and so on.
    pub index: u64,
    /// The canonical elements of that row, for each matrix.
    pub rows: Vec<Vec<u8>>,
    /// The authentication path, from the tallest matrix up to the cap.
    pub path: Vec<Digest>,
}

/// A claim that some rows are in the matrices under a cap.
///
/// Take only `rows` and `path` from the prover. The cap, the dimensions and the index must be ones that you trust.
pub struct OpeningRequest<'a> {
    kind: &'static TreeKind,
    cap: Vec<&'a [u8]>,
    dimensions: &'a [(usize, usize)],
    index: u64,
    rows: Vec<&'a [u8]>,
    path: Vec<&'a [u8]>,
}

impl<'a> OpeningRequest<'a> {
    /// The claim that `rows` are those at `index`, in matrices whose `dimensions` are each a height and a width.
    pub fn new(
        scheme: TreeScheme,
        cap: &'a [impl AsRef<[u8]>],
        dimensions: &'a [(usize, usize)],
        index: u64,
        rows: &'a [impl AsRef<[u8]>],
        path: &'a [impl AsRef<[u8]>],
    ) -> Self {
        fn slices(all: &[impl AsRef<[u8]>]) -> Vec<&[u8]> {
            all.iter().map(AsRef::as_ref).collect()
        }
        Self { kind: scheme.0, cap: slices(cap), dimensions, index, rows: slices(rows), path: slices(path) }
    }

    fn verdict(&self) -> Result<(), Error> {
        if !self.cap.len().is_power_of_two() {
            return Err(input_error(format!("a cap has a power of two of digests, not {}", self.cap.len())));
        }
        let dimensions =
            self.dimensions.iter().map(|&(height, width)| Dimensions { height, width }).collect();
        let shape = Shape::new(self.kind, dimensions, self.cap.len().ilog2()).map_err(input_error)?;
        let spec = Spec::new(self.kind);
        let (place, node) =
            shape.climb(self.index, &self.rows, &digests(spec, &self.path)?).map_err(invalid_error)?;
        let expected = spec
            .digest(self.cap[place])
            .map_err(|cause| input_error(format!("digest {} of the cap: {cause}", place + 1)))?;
        if node == expected {
            Ok(())
        } else {
            Err(invalid_error("the path does not lead from the rows to the cap"))
        }
    }
}

impl Engine {
    /// For each request, in order, `Ok` if its opening is valid. If it is not, the error's kind is
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid). Any other kind means that it could not be checked. This runs on the CPU.
    #[must_use = "an invalid opening is reported only in the results"]
    pub fn verify_openings(&self, requests: &[OpeningRequest]) -> Vec<Result<(), Error>> {
        self.runtime.workers().map_short(requests.len(), 1, |at| requests[at].verdict())
    }
}
