//! Hashing pieces, as a job that any backend runs.

use super::{Blake3, CHUNK_BYTES, Piece, Pieces, gpu};
use crate::cost::HashCalls;
use crate::gpu::{DeviceInfo, Plan, Settings, Source, Tuning};
use crate::job::{Job, Operation};
use crate::primitive::Digest;
use crate::primitive::blake3::{BLOCK_BYTES, COMPRESSION};
use crate::simd::Simd;

impl Job for Pieces {
    type Item<'a> = Piece<'a>;
    /// `None` for a piece on a device that cannot be read.
    type Output = Option<Digest>;

    fn identity(&self) -> (&'static str, Operation) {
        (Blake3::NAME, Operation::Root)
    }

    fn units_per_item(&self) -> usize {
        1 << self.height
    }

    fn is_tunable(&self) -> bool {
        self.height == Self::TALL
    }

    fn home(&self) -> Option<(&'static str, usize)> {
        self.device
    }

    fn on_host(&self) -> Option<Self> {
        Some(Self { device: None, ..*self })
    }

    fn upload_bytes(&self) -> usize {
        CHUNK_BYTES << self.height
    }

    fn on_cpu(&self, piece: &Piece, _: Simd) -> Option<Digest> {
        piece.hash()
    }

    fn reference(&self, piece: &Piece) -> Option<Digest> {
        piece.reference()
    }

    fn is_refusal(&self, _: &Piece, _: &Option<Digest>) -> bool {
        false
    }

    /// Every other piece is a whole input that ends within a word. The rest are full, and their counters need two words.
    fn with_known_inputs<R>(&self, count: usize, test: impl FnOnce(&[&Piece]) -> R) -> R {
        let length = CHUNK_BYTES << self.height;
        let bytes = Vec::from_iter((0..length + count).map(|at| (at % 251) as u8));
        let piece = |index: usize| {
            let (is_root, own) = (index % 2 == 1, &bytes[index..][..length]);
            let (own, first_chunk) = if is_root { (&own[99..], 0) } else { (own, (index as u64 + 1) << 32) };
            Piece { bytes: Source::Host(own), first_chunk, is_root }
        };
        test(&Vec::from_iter(&Vec::from_iter((0..count).map(piece))))
    }

    fn hash_calls(&self) -> HashCalls {
        HashCalls::of(&COMPRESSION, ((CHUNK_BYTES / BLOCK_BYTES + 1) << self.height) - 1)
    }

    fn default_settings(&self, _: usize, device: &DeviceInfo) -> Settings {
        gpu::defaults(self, device)
    }

    fn tuning(&self, defaults: &Settings, _: &DeviceInfo) -> Tuning {
        gpu::tuning(defaults)
    }

    fn plan(&self, count: usize, settings: &Settings) -> Plan {
        gpu::plan(self, count, settings)
    }

    fn write_item(&self, piece: &Piece, row: &mut [u32]) {
        gpu::write_item(piece, row);
    }

    fn read_results(&self, _: &[&Piece], rows: &[u32]) -> Vec<Option<Digest>> {
        bytemuck::cast_slice(rows).iter().copied().map(Some).collect()
    }
}
