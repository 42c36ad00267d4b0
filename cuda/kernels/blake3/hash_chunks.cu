// The chaining value of each chunk of many pieces, a thread to a chunk. Each piece has room for 2^height.
#include "blake3/piece.cuh"

struct alignas(16) Block {
    u32 words[16];
};

// The `length` bytes at any address, and then zeros. No word is read that has none of them.
DEVICE Block load_ragged(u64 address, u32 length) {
    const u32 skipped = address % 4;
    const u32* words = reinterpret_cast<const u32*>(address - skipped);
    const u32 end = length > 0 ? skipped + length : 0;
    u32 loaded[17];
    UNROLL for (u32 i = 0; i < 17; i++) loaded[i] = 4 * i < end ? words[i] : 0;
    Block block;
    UNROLL for (u32 i = 0; i < 16; i++) {
        const u32 mask = 4 * i + 4 <= length ? ~0u : 4 * i < length ? (1u << 8 * (length % 4)) - 1 : 0;
        block.words[i] = funnel_right(loaded[i + 1], loaded[i], 8 * skipped) & mask;
    }
    return block;
}

KERNEL hash_chunks(CompletionCounter counter, const u32* items, ChainingValue* nodes,
                   u32 count, u32 height, u32 item_words, u32 is_address) {
    const u32 number = thread_index() % count, index = number & ((1 << height) - 1);
    const Piece* item = reinterpret_cast<const Piece*>(items + (number >> height) * item_words);
    const Piece piece = *item;
    if (thread_index() < count && index < piece.chunks()) {
        const u64 start = is_address ? *reinterpret_cast<const u64*>(item + 1) : reinterpret_cast<u64>(item + 1);
        const u32 rest = piece.length - index * CHUNK_BYTES, length = rest < CHUNK_BYTES ? rest : CHUNK_BYTES;
        ChainingValue value;
        u32 at = 0;
        ROLLED do {
            const u64 address = start + index * CHUNK_BYTES + at;
            const bool is_last = length - at <= BLOCK_BYTES;
            const u32 own = is_last ? length - at : BLOCK_BYTES;
            Block block;
            if (own == BLOCK_BYTES && address % alignof(Block) == 0) {
                block = *reinterpret_cast<const Block*>(address);
            } else {
                block = load_ragged(address, own);
            }
            const u32 flags = (at == 0 ? CHUNK_START : 0) | (is_last ? CHUNK_END | piece.root_flag(0) : 0);
            // A piece starts at a multiple of its size, so nothing carries.
            blake3_compress(value, block.words, piece.first_chunk_low + index, piece.first_chunk_high, own, flags);
            at += BLOCK_BYTES;
        } while (at < length);
        nodes[number] = value;
    }
    counter.count_block();
}
