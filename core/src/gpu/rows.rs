//! Memory for results that are too large and too many for an allocation each.
//!
//! Signing emits gigabytes a second. The system takes longer to supply that in small pages than the copy itself takes.

use bytes::Bytes;

/// A huge page on x86-64, and the most that results share.
pub const SHARED_BYTES: usize = 2 << 20;

/// Copies `count` rows into memory that they then share. `edit` gets each with its number first.
pub(crate) fn copy_rows(
    rows: &[u32],
    count: usize,
    mut edit: impl FnMut(usize, &mut [u8]),
) -> impl Iterator<Item = Bytes> {
    let rows: &[u8] = bytemuck::cast_slice(rows);
    let row_bytes = rows.len() / count;
    let mut edit_all =
        |copy: &mut [u8]| (0..).zip(copy.chunks_mut(row_bytes)).for_each(|(at, row)| edit(at, row));
    let mut shared = match huge_page_for(rows.len()) {
        Some(mut mapped) => {
            let start = mapped.as_ptr().align_offset(SHARED_BYTES);
            let place = start..start + rows.len();
            mapped[place.clone()].copy_from_slice(rows);
            edit_all(&mut mapped[place.clone()]);
            Bytes::from_owner(mapped).slice(place)
        }
        None => {
            let mut copy = rows.to_vec();
            edit_all(&mut copy);
            copy.into()
        }
    };
    (0..count).map(move |_| shared.split_to(row_bytes))
}

/// Addresses that have a whole huge page among them, if so many `bytes` would nearly fill one. Only Linux can be asked.
fn huge_page_for(bytes: usize) -> Option<memmap2::MmapMut> {
    if !cfg!(target_os = "linux") || !(SHARED_BYTES / 8 * 7..=SHARED_BYTES).contains(&bytes) {
        return None;
    }
    let mapped = memmap2::MmapMut::map_anon(2 * SHARED_BYTES).ok()?;
    #[cfg(target_os = "linux")]
    mapped.advise(memmap2::Advice::HugePage).ok()?;
    Some(mapped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_back_edited_at_any_size() {
        const ROW_WORDS: usize = 4272;
        for count in [1, 2, SHARED_BYTES / 4 / ROW_WORDS, SHARED_BYTES / 4 / ROW_WORDS + 1] {
            let mut rows = Vec::from_iter(0..(count * ROW_WORDS) as u32);
            let copies = Vec::from_iter(copy_rows(&rows, count, |at, row| row[..4].fill(at as u8)));
            (0..count).for_each(|at| rows[at * ROW_WORDS] = u32::from_ne_bytes([at as u8; 4]));
            assert!(
                copies.iter().eq(bytemuck::cast_slice::<_, u8>(&rows).chunks(4 * ROW_WORDS)),
                "{count} rows"
            );
        }
    }
}
