//! Copying what only a device will read.

/// As `copy_from_slice`, but past the caches: a plain store would first fetch from memory the line that it replaces.
pub fn send(from: &[u8], to: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    stream_lines(from, to);
    #[cfg(not(target_arch = "x86_64"))]
    to.copy_from_slice(from);
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "the boundary with SIMD instructions")]
fn stream_lines(from: &[u8], to: &mut [u8]) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch, _mm_sfence, _mm_stream_si128};
    const LINE_BYTES: usize = 64;
    /// A core's own prefetching stops at the end of each small page.
    const AHEAD_BYTES: usize = 3072;

    assert_eq!(from.len(), to.len());
    let skipped = to.as_ptr().align_offset(LINE_BYTES).min(to.len());
    to[..skipped].copy_from_slice(&from[..skipped]);
    let (from_lines, from_rest) = from[skipped..].as_chunks::<LINE_BYTES>();
    let (to_lines, to_rest) = to[skipped..].as_chunks_mut::<LINE_BYTES>();
    to_rest.copy_from_slice(from_rest);
    // SAFETY: every x86-64 has these instructions, and any address may be prefetched. The stores are aligned and
    // within `to`, and the fence comes before any other use of it.
    unsafe {
        for (to, from) in to_lines.iter_mut().zip(from_lines) {
            _mm_prefetch(from.as_ptr().wrapping_add(AHEAD_BYTES).cast(), _MM_HINT_T1);
            for (to, &from) in to.as_chunks_mut::<16>().0.iter_mut().zip(from.as_chunks::<16>().0) {
                _mm_stream_si128(to.as_mut_ptr().cast(), bytemuck::cast(from));
            }
        }
        _mm_sfence();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_length_arrives_at_any_alignment() {
        let bytes = Vec::from_iter(1..=255);
        for (start, length) in (0..64).flat_map(|start| (0..=bytes.len()).map(move |length| (start, length)))
        {
            let (mut sent, mut copied) = ([0; 384], [0; 384]);
            super::send(&bytes[..length], &mut sent[start..][..length]);
            copied[start..][..length].copy_from_slice(&bytes[..length]);
            assert_eq!(sent, copied);
        }
    }
}
