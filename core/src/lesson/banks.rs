//! Where a warp's reads of shared memory fall.

/// Shared memory's banks. Word i is in bank i mod 32, and a bank serves one word at a time.
pub const BANKS: usize = 32;

/// For each bank, the lanes that want it when lane i reads the first word of node i. With `is_padded`, the nodes lie as
/// the fold's `Frontier` keeps them: a word is left empty after every 32.
pub fn queues(node_bytes: usize, is_padded: bool) -> [Vec<usize>; BANKS] {
    let mut queues = [const { Vec::new() }; BANKS];
    for lane in 0..BANKS {
        let word = lane * node_bytes / 4;
        queues[(word + usize::from(is_padded) * (word / BANKS)) % BANKS].push(lane);
    }
    queues
}

/// The turns that such a read takes: its longest queue.
pub fn turns(node_bytes: usize, is_padded: bool) -> usize {
    queues(node_bytes, is_padded).iter().map(Vec::len).fold(0, usize::max)
}
