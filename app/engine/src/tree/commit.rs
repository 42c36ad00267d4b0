//! A prover's commitment to several matrices.

use std::fmt;

use hashgrove_core::merkle::TreeKind;
use hashgrove_core::merkle::mixed::{self, CommitError, Shape};
use hashgrove_io::{device_error, input_error};

use crate::{Digest, Engine, Error, Matrix, Opening, TreeScheme};

/// Some matrices to commit to.
#[must_use]
pub struct CommitRequest<'a> {
    kind: &'static TreeKind,
    matrices: &'a [Matrix<'a>],
    cap_height: u32,
    keeps_nodes: bool,
}

impl<'a> CommitRequest<'a> {
    /// Asks for a commitment whose cap is its root. Plonky3's trees take up to 1,024 `matrices`, each as tall as the
    /// tallest when that is halved some times and rounded up. The other trees of rows take one.
    pub fn new(scheme: TreeScheme, matrices: &'a [Matrix<'a>]) -> Self {
        Self { kind: scheme.0, matrices, cap_height: 0, keeps_nodes: true }
    }

    /// Makes the cap the 2^`cap_height` nodes that lie so many levels below the root. Paths end there.
    pub fn cap_height(self, cap_height: u32) -> Self {
        Self { cap_height, ..self }
    }

    /// Keeps no nodes, which saves 64 bytes a row and their way back from a GPU. The commitment then cannot be opened.
    pub fn without_openings(self) -> Self {
        Self { keeps_nodes: false, ..self }
    }
}

/// A commitment to some matrices, with the nodes that open it. See [`Engine::commit`].
pub struct Commitment(mixed::Commitment);

impl Engine {
    /// Commits to matrices of mixed heights and widths, as Plonky3's `MerkleTreeMmcs` does. They go through a GPU in
    /// pieces, so they may be larger than its memory.
    ///
    /// ```
    /// use hashgrove::{CommitRequest, Engine, Matrix, OpeningRequest};
    ///
    /// let (engine, scheme) = (Engine::new()?, "poseidon2-koalabear".parse()?);
    /// let elements = Vec::from_iter((0..96u32).flat_map(u32::to_le_bytes));
    /// let matrices = [Matrix::new(&elements, 3), Matrix::new(&elements, 12)];
    /// let commitment = engine.commit(CommitRequest::new(scheme, &matrices).cap_height(2))?;
    ///
    /// let opening = commitment.open(21, &matrices)?;
    /// let (cap, dimensions) = (commitment.cap(), [(32, 3), (8, 12)]);
    /// let claim = OpeningRequest::new(scheme, &cap, &dimensions, 21, &opening.rows, &opening.path);
    /// assert!(engine.verify_openings(&[claim])[0].is_ok());
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn commit(&self, request: CommitRequest) -> Result<Commitment, Error> {
        let CommitRequest { kind, matrices, cap_height, keeps_nodes } = request;
        let matrices = over_field(kind, matrices)?;
        let dimensions = matrices.iter().map(mixed::Matrix::dimensions).collect();
        let shape = Shape::new(kind, dimensions, cap_height).map_err(input_error)?;
        let mut devices = matrices.iter().filter_map(mixed::Matrix::device);
        if devices.next().is_some_and(|first| devices.any(|other| other != first)) {
            return Err(input_error("the matrices are on more than one GPU"));
        }
        let built =
            mixed::Commitment::build(&*self.runtime, self.runtime.simd(), shape, &matrices, keeps_nodes);
        built.map(Commitment).map_err(|error| match error {
            CommitError::Input(cause) => input_error(cause),
            CommitError::Unreadable(cause) => device_error(cause),
            CommitError::Run(error) => error,
        })
    }
}

fn over_field<'a>(kind: &TreeKind, matrices: &'a [Matrix]) -> Result<Vec<mixed::Matrix<'a>>, Error> {
    Shape::check_count(kind, matrices.len()).map_err(input_error)?;
    let field = kind.suite.field().expect("that was checked");
    let over = |(number, matrix): (usize, &'a Matrix)| {
        matrix.over(field).map_err(|cause| input_error(format!("matrix {number}: {cause}")))
    };
    matrices.iter().enumerate().map(over).collect()
}

impl Commitment {
    /// The digests that a verifier is given.
    pub fn cap(&self) -> Vec<Digest> {
        self.0.cap.iter().map(|&node| Digest::new(self.0.shape.kind, node)).collect()
    }

    /// The root above the cap.
    pub fn root(&self) -> Digest {
        Digest::new(self.0.shape.kind, self.0.root)
    }

    /// The rows of the tallest matrix, which an opening's index counts.
    pub fn size(&self) -> u64 {
        self.0.shape.size as u64
    }

    /// The height and the width of each matrix.
    pub fn dimensions(&self) -> Vec<(usize, usize)> {
        self.0.shape.dimensions.iter().map(|own| (own.height, own.width)).collect()
    }

    /// The authentication path from row `index` of the tallest matrix up to the cap.
    pub fn path(&self, index: u64) -> Result<Vec<Digest>, Error> {
        self.0.shape.check_index(index).map_err(input_error)?;
        let path = self
            .0
            .path(index as usize)
            .ok_or_else(|| input_error("the commitment was made without openings"))?;
        Ok(path.into_iter().map(|node| Digest::new(self.0.shape.kind, node)).collect())
    }

    /// That path, with the row that it passes in each of the `matrices`. Those must be the ones committed to: the
    /// opening is verified before it is returned.
    pub fn open(&self, index: u64, matrices: &[Matrix]) -> Result<Opening, Error> {
        let (shape, path) = (&self.0.shape, self.path(index)?);
        let others = || input_error("these are not the matrices that were committed to");
        let matrices = over_field(shape.kind, matrices)?;
        if !matrices.iter().map(mixed::Matrix::dimensions).eq(shape.dimensions.iter().copied()) {
            return Err(others());
        }
        let mut rows = Vec::new();
        for (number, matrix) in matrices.iter().enumerate() {
            let row = (index >> shape.level_of(number)) as usize;
            let bytes = matrix.read_canonical(shape.sponge().field(), row..row + 1).map_err(device_error)?;
            rows.push(bytes.ok_or_else(others)?);
        }
        let siblings = self.0.path(index as usize).expect("it has been given");
        let (place, node) = shape
            .climb(index, &Vec::from_iter(rows.iter().map(Vec::as_slice)), &siblings)
            .map_err(input_error)?;
        if self.0.cap[place] == node { Ok(Opening { index, rows, path }) } else { Err(others()) }
    }
}

impl fmt::Debug for Commitment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Commitment")
            .field("root", &self.root())
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}
