// RFC 6962's digest of a leaf of any length.

// SHA-256 of a zero byte, and then of that item's bytes from `start` to `end`.
fn hash_leaf(item: u32, start: u32, end: u32) -> Node {
    // The message's first word ends with the leaf's third byte.
    let first = (start + 2) / 4;
    let shift = 8 * (3 - (start + 2) % 4);
    let bytes = 1 + end - start;
    let blocks = (bytes + 8) / 64 + 1;
    var digest: Node = SHA256_INITIAL_STATE;
    var before = swap_bytes(load(item, first - 1, end));
    for (var number = 0u; number < blocks; number++) {
        var block: Sha256Block;
#for i in 0..16
        let at = 16 * number + i;
        let next = swap_bytes(load(item, first + at, end));
        let word = (((before << 1) << (31 - shift)) | (next >> shift)) & select(0xffffffffu, 0x00ffffffu, at == 0);
        let last = (word & ~(0xffffffffu >> (8 * (bytes % 4)))) | (0x80000000u >> (8 * (bytes % 4)));
        block[i] = select(select(0u, last, at == bytes / 4), word, at < bytes / 4);
        before = next;
#endfor
        if number + 1 == blocks {
            block[15] = 8 * bytes;
        }
        digest = sha256_compress(digest, block);
    }
    return digest;
}
