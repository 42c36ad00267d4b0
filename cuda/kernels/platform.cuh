// What every kernel starts from. The assembler writes constants.cuh: parameters, layout, knobs and tables.
#pragma once
#include "constants.cuh"

// NVRTC has no <stdint.h>.
using u32 = unsigned int;
using u64 = unsigned long long;

#define DEVICE __device__ __forceinline__
#define NOT_INLINED __attribute__((noinline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll(count))
#define UNROLL PRAGMA(unroll)
#define ROLLED UNROLL_BY(1)

// The compiler takes no more registers than leave room for this many blocks on a multiprocessor.
#if defined(RESIDENT_BLOCKS) && RESIDENT_BLOCKS > 0
#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
#else
#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#endif

// Kernels without this knob have one place that hashes, or little work.
#ifndef INLINE
#define INLINE 1
#endif

// A table in constant memory is also known to the compiler, which writes entries straight into unrolled code.
#if defined(CONSTANT_MEMORY) && !CONSTANT_MEMORY
#define TABLE __device__
#else
#define TABLE __constant__ const
#endif

// A zero that the compiler cannot see.
__constant__ u32 HIDDEN_ZERO = 0;

// The block's one piece of shared memory. It starts out holding anything.
#ifdef __CUDACC__
template <class T> DEVICE T& block_shared() {
    __shared__ T storage;
    return storage;
}
#endif

DEVICE u32 thread_index() { return blockIdx.x * THREADS + threadIdx.x; }

// Warps that run the same instructions at the same time share the fetching of them, which counts in a loop that
// outgrows the instruction cache. Nothing depends on this barrier. `all_arrive` must be the same across the block.
DEVICE void keep_in_step(bool all_arrive) {
#ifdef __CUDACC__
    if (all_arrive) __syncthreads();
#endif
}

// Every kernel's first parameter. The host refuses a chunk unless every block has counted itself as finished.
struct CompletionCounter {
    u32* finished_blocks;

    // Every thread calls this, last.
    DEVICE void count_block() const {
        __syncthreads();
        if (threadIdx.x == 0) atomicAdd(finished_blocks, 1);
    }
};
