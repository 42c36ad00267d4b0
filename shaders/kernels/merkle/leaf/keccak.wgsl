// OpenZeppelin's digest of a leaf of any length.

const RATE_WORDS = 34u;

// Word `at` of that item's bytes from `start` to `end`, with the first byte of their padding.
fn padded(item: u32, start: u32, end: u32, at: u32) -> u32 {
    let bytes = end - start;
    let shift = 8 * (start % 4);
    let word = (load(item, start / 4 + at, end) >> shift) | ((load(item, start / 4 + at + 1, end) << 1) << (31 - shift));
    let last = (word & ~(0xffffffffu << (8 * (bytes % 4)))) | (KECCAK_SUFFIX << (8 * (bytes % 4)));
    return select(select(0u, last, at == bytes / 4), word, at < bytes / 4);
}

// Keccak-256, twice, of those bytes.
fn hash_leaf(item: u32, start: u32, end: u32) -> Node {
    let blocks = (end - start) / (4 * RATE_WORDS) + 1;
    var state = KeccakState();
    for (var number = 0u; number < blocks; number++) {
        #for i in 0..17
            let at = RATE_WORDS * number + 2 * i;
            state[i] ^= join_words(padded(item, start, end, at + 1), padded(item, start, end, at));
        #endfor
        if number + 1 == blocks {
            state[16] ^= join_words(1u << 31, 0);
        }
        state = keccak_permute(state);
    }
    let once = digest_of(state);
    return keccak256(once, once, false);
}
