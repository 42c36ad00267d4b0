// The chains of algorithm 8, in one layer. A block has SLOTS signatures, and shares out their chains.
//
// A warp takes as long as its longest chain, and half of its steps would be idle. So SORT first orders the
// block's chains by digit, and each warp gets chains of nearly one length.
#include "slh_dsa/wots.cuh"

struct Sorting {
    u32 counts[W];  // the chains with each digit
    u32 placed[W];  // how many of those are in `order` so far
    u32 order[SLOTS * CHAINS];
};

// Every thread of the block calls this. Afterwards `order` lists 0 to count - 1 by ascending digit.
template <class Digit> DEVICE void sort_by_digit(Sorting& sorting, u32 count, Digit digit_of) {
    if (threadIdx.x < W) sorting.counts[threadIdx.x] = sorting.placed[threadIdx.x] = 0;
    __syncthreads();
    ROLLED for (u32 task = threadIdx.x; task < count; task += THREADS) atomicAdd(&sorting.counts[digit_of(task)], 1);
    __syncthreads();
    ROLLED for (u32 task = threadIdx.x; task < count; task += THREADS) {
        const u32 digit = digit_of(task);
        u32 position = atomicAdd(&sorting.placed[digit], 1);
        UNROLL for (u32 lower = 0; lower < W; lower++) position += lower < digit ? sorting.counts[lower] : 0;
        sorting.order[position] = task;
    }
    __syncthreads();
}

KERNEL wots_finish(CompletionCounter counter, const u32* items, const Node* messages, Node* ends, u32 item_count, u32 layer) {
    const u32 first_item = blockIdx.x * SLOTS;
    const u32 tasks = (item_count - first_item < SLOTS ? item_count - first_item : SLOTS) * CHAINS;
    const auto digit_of = [&](u32 task) {
        return wots_digit(TreePlace(first_item + task / CHAINS, layer, 1).message(messages), task % CHAINS);
    };
    if constexpr (SORT) sort_by_digit(block_shared<Sorting>(), tasks, digit_of);

    ROLLED for (u32 task_number = threadIdx.x; task_number < tasks; task_number += THREADS) {
        u32 task = task_number;
        if constexpr (SORT) task = block_shared<Sorting>().order[task_number];
        const Item item(items, first_item + task / CHAINS);
        const Suite suite = item.suite();
        const Suite::Chain chain(suite, item.key(layer).wots_hash(task % CHAINS));
        const Node value = load(item.signature().wots(layer) + task % CHAINS);
        store(ends + first_item * CHAINS + task, walk_chain(chain, value, digit_of(task), CHAIN_END));
    }
    counter.count_block();
}
