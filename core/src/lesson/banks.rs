//! Where a warp's reads of shared memory fall.

/// Shared memory's banks. Word i is in bank i mod 32, and a bank serves one word at a time.
pub const BANKS: usize = 32;

/// The bytes after which a node starts in bank 0 again. HERO-Sign (section III-E) leaves a word empty there.
pub fn padding_period(node_bytes: usize) -> usize {
    (1..)
        .map(|rows| 4 * BANKS * rows)
        .find(|bytes| bytes % node_bytes == 0)
        .expect("the product is a multiple")
}

/// For each bank, the lanes that want it when lane i reads the first word of node i.
pub fn queues(node_bytes: usize, is_padded: bool) -> [Vec<usize>; BANKS] {
    let mut queues = [const { Vec::new() }; BANKS];
    for lane in 0..BANKS {
        let byte = lane * node_bytes;
        let empty_words = if is_padded { byte / padding_period(node_bytes) } else { 0 };
        queues[(byte / 4 + empty_words) % BANKS].push(lane);
    }
    queues
}

/// The turns that such a read takes: its longest queue.
pub fn turns(node_bytes: usize, is_padded: bool) -> usize {
    queues(node_bytes, is_padded).iter().map(Vec::len).fold(0, usize::max)
}
