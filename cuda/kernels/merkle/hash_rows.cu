// Absorbs some columns of many rows, a thread to a row. rows.rs describes the arguments.
//
// A row that takes several launches keeps its sponge's state in `states` between them.
#include "merkle/suite.cuh"

#if COALESCE
// Each thread's next elements. The padding spreads a warp's over all the banks.
struct Blocks {
    Element of[THREADS][RATE + 1];
};

// The RATE elements from column `first` on, with zeros for those outside the launch's. As many neighbouring threads load
// one of their rows at a time.
DEVICE void fetch(const Element* row, u32 row_stride, u32, int first, u32 columns, Element (&block)[RATE]) {
    const int lane = threadIdx.x % RATE;
    // All the loads come before any store, which for all that the compiler knows could change them.
    UNROLL for (int i = 0; i < RATE; i++) block[i] = 0;
    if (u32(first + lane) < columns) {
        const Element* column = row + (first + lane - lane * int(row_stride));
        UNROLL for (int i = 0; i < RATE; i++) block[i] = column[u64(i) * row_stride];
    }
    Element (*own)[RATE + 1] = block_shared<Blocks>().of + threadIdx.x;
    UNROLL for (int i = 0; i < RATE; i++) (own - lane)[i][lane] = block[i];
    __syncwarp();
    UNROLL for (int i = 0; i < RATE; i++) block[i] = (*own)[i];
    __syncwarp();
}
#else
// The same, by each thread alone. In a column-major matrix, neighbouring threads' loads are neighbours.
DEVICE void fetch(const Element* row, u32, u32 column_stride, int first, u32 columns, Element (&block)[RATE]) {
    const Element* next = row + (long long)first * column_stride;
    UNROLL for (int i = 0; i < RATE; i++, next += column_stride) block[i] = u32(first + i) < columns ? *next : 0;
}
#endif

KERNEL hash_rows(CompletionCounter counter, const u32* items, Element* states, Node* digests,
                 u32 count, u32 depth, u32 item_words, u32 tile_at, u32 is_address, u32 row_stride, u32 column_stride,
                 u32 is_montgomery, u32 first_column, u32 columns, u32 absorbed, u32 length, u32 is_hashed,
                 u32 digest_stride, u32 first_digest) {
    // A thread past the last row repeats another, since its warp loads together.
    const u32 number = thread_index() % count, item = number >> depth, index = number & ((1 << depth) - 1);
    const u32* tile = items + item * item_words + tile_at;
    const Element* row = reinterpret_cast<const Element*>(is_address ? *reinterpret_cast<const u32* const*>(tile) : tile);
    row += u64(index) * row_stride + u64(first_column) * column_stride;
    const bool is_last = absorbed + columns == length, is_own = thread_index() < count;

    State state = {};
    Element largest = 0;
    if constexpr (MIDEN_PADDING) state.each[RATE] = length % RATE;
    if (absorbed > 0 && is_own) {
        UNROLL for (int i = 0; i < WIDTH; i++) state.each[i] = states[i * count + number];
        largest = states[WIDTH * count + number];
    }
    ROLLED for (int first = -int(absorbed % RATE); first < int(columns); first += RATE) {
        Element block[RATE];
        fetch(row, row_stride, column_stride, first, columns, block);
        UNROLL for (int i = 0; i < RATE; i++) largest = block[i] > largest ? block[i] : largest;
        if (!is_montgomery) {
            UNROLL for (int i = 0; i < RATE; i++) block[i] = imported(block[i]);
        }
        UNROLL for (int i = 0; i < RATE; i++) {
            if (MIDEN_PADDING ? first + i >= 0 : u32(first + i) < columns) state.each[i] = block[i];
        }
        if (is_hashed && (is_last || first + RATE <= int(columns))) permute(state.each);
    }

    if (is_own && is_last) {
        digests[item * digest_stride + first_digest + index] = select(largest < FIELD_P, to_memory(digest_of(state)), poison());
    } else if (is_own) {
        UNROLL for (int i = 0; i < WIDTH; i++) states[i * count + number] = state.each[i];
        states[WIDTH * count + number] = largest;
    }
    counter.count_block();
}
