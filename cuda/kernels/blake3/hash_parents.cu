// One `level` of many pieces, a thread to a node. A parent replaces its left child, and a child with no sibling stays.
#include "blake3/piece.cuh"

KERNEL hash_parents(CompletionCounter counter, const u32* items, ChainingValue* nodes, ChainingValue* roots,
                    u32 count, u32 height, u32 item_words, u32 level) {
    if (thread_index() < count) {
        const u32 left = thread_index() << level, right = left + (1 << (level - 1)), item = left >> height;
        const Piece piece = *reinterpret_cast<const Piece*>(items + item * item_words);
        if ((right & ((1 << height) - 1)) < piece.chunks()) {
            const ChainingValue children[] = {nodes[left], nodes[right]};
            u32 block[16];
            UNROLL for (int i = 0; i < 16; i++) block[i] = children[i / 8].words[i % 8];
            ChainingValue parent;
            blake3_compress(parent, block, 0, 0, BLOCK_BYTES, PARENT | piece.root_flag(level));
            nodes[left] = parent;
        }
        if (level == height) roots[item] = nodes[left];
    }
    counter.count_block();
}
