//! BLAKE3's plain hash, of bytes wherever they lie.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hashgrove_core::blake3::{Incremental, hash_each};
use hashgrove_core::gpu::Source;
use hashgrove_core::job::Executor;
use hashgrove_io::{device_error, read_error};
use hashgrove_runtime::input::{Input, LargeFile};
use hashgrove_runtime::{WINDOW_BYTES, overlap};

use crate::{DeviceBuffer, Engine, Error};

/// Bytes to hash: a slice's, or a [`DeviceBuffer`]'s.
#[derive(Clone, Copy)]
pub struct Data<'a>(Source<'a>);

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Data<'a> {
    fn from(bytes: &'a T) -> Self {
        Self(Source::Host(bytes.as_ref()))
    }
}

impl<'a> From<&'a DeviceBuffer> for Data<'a> {
    fn from(buffer: &'a DeviceBuffer) -> Self {
        Self(Source::Device(buffer.slice()))
    }
}

impl Engine {
    /// The BLAKE3 digest of `data`. What is on a GPU is hashed there, at any alignment.
    ///
    /// ```
    /// let digest = hashgrove::Engine::new()?.blake3("abc")?;
    /// assert_eq!(digest[..4], [0x64, 0x37, 0xb3, 0xac]);
    /// # Ok::<(), hashgrove::Error>(())
    /// ```
    pub fn blake3<'a>(&self, data: impl Into<Data<'a>>) -> Result<[u8; 32], Error> {
        Ok(self.blake3_many([data])?[0])
    }

    /// The digest of each of `inputs`. They go in one batch, whatever their lengths.
    pub fn blake3_many<'a>(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Data<'a>>>,
    ) -> Result<Vec<[u8; 32]>, Error> {
        let inputs = Vec::from_iter(inputs.into_iter().map(|input| input.into().0));
        hash_each(&*self.runtime, &inputs)?.ok_or_else(|| device_error("the GPU's memory cannot be read"))
    }

    /// The digest of a file of any size, as `b3sum` gives it.
    pub fn blake3_file(&self, path: impl AsRef<Path>) -> Result<[u8; 32], Error> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| read_error(path, cause))?;
        self.blake3_input(LargeFile::of(&file).map_or(Input::Stream(file), Input::File), path)
    }

    /// The digest of all that `reader` gives.
    pub fn blake3_reader(&self, reader: impl Read) -> Result<[u8; 32], Error> {
        self.blake3_input(Input::Stream(reader), Path::new("the input"))
    }

    fn blake3_input(&self, mut input: Input<impl Read>, name: &Path) -> Result<[u8; 32], Error> {
        let runtime = &*self.runtime;
        let mut read = || {
            let mut window = runtime.window(WINDOW_BYTES);
            let filled = input.fill(&mut window, 1, runtime.workers(), |_| true);
            window.truncate(filled.map_err(|cause| read_error(name, cause))?.0);
            Ok::<_, Error>(window)
        };
        let first = read()?;
        if first.len() < WINDOW_BYTES {
            return self.blake3(&*first);
        }
        // A short window is the last, even if the file grows.
        let windows = std::iter::successors(Some(Ok(first)), |before| match before {
            Ok(window) if window.len() == WINDOW_BYTES => Some(read()),
            _ => None,
        });
        let mut whole = Incremental::default();
        overlap::stream(
            windows.filter(|window| !window.as_ref().is_ok_and(|own| own.is_empty())).enumerate(),
            |(index, window)| Incremental::hash_window(runtime, &window?, index as u64 * WINDOW_BYTES as u64),
            |values| values.map(|values| whole.push(values)),
        )?;
        Ok(whole.finish())
    }
}
