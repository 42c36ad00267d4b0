//! Copying what only a device will read.

/// As `copy_from_slice`, but past the caches: a plain store would first fetch from memory the line that it replaces.
pub(crate) fn send(from: &[u8], to: &mut [u8]) {
    #[cfg(target_arch = "x86_64")]
    stream_lines(from, to);
    #[cfg(not(target_arch = "x86_64"))]
    to.copy_from_slice(from);
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "the boundary with SIMD instructions")]
fn stream_lines(from: &[u8], to: &mut [u8]) {
    use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};
    const LINE_BYTES: usize = 64;

    assert_eq!(from.len(), to.len());
    let skipped = to.as_ptr().align_offset(LINE_BYTES).min(to.len());
    let lines = skipped..to.len() - (to.len() - skipped) % LINE_BYTES;
    to[..lines.start].copy_from_slice(&from[..lines.start]);
    to[lines.end..].copy_from_slice(&from[lines.end..]);
    for (to, from) in
        to[lines.clone()].as_chunks_mut::<16>().0.iter_mut().zip(from[lines].as_chunks::<16>().0)
    {
        // SAFETY: every x86-64 has SSE2, and these 16 bytes are aligned. The fence comes before any other use of them.
        unsafe { _mm_stream_si128(to.as_mut_ptr().cast::<__m128i>(), bytemuck::cast(*from)) };
    }
    // SAFETY: every x86-64 has SSE.
    unsafe { _mm_sfence() };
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
