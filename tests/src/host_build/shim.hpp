// Just enough of CUDA for the host's C++ compiler to build a kernel and run it.
//
// A block's threads are fibers. Each runs until it must wait, and a warp runs on for as long as it can, so a
// missing barrier shows as a wrong result in one thread order or the other.
#pragma once
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include <utility>

#define __device__
#define __global__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct Index {
    unsigned x;
};
static thread_local Index threadIdx, blockIdx, gridDim;

namespace shim {

constexpr unsigned WARP = 32, MAX_THREADS = 1024, STACK_BYTES = 64 << 10, SHARED_BYTES = 48 << 10;

enum Outcome { FINISHED, WRONG_PARAMETERS, STUCK, UNDECLARED_SHARED_MEMORY };
enum State { READY, AT_SHUFFLE, AT_BARRIER, DONE };

struct Fiber {
    ucontext_t context;
    State state;
    unsigned offered;  // to a shuffle
    alignas(16) char stack[STACK_BYTES];
};

struct Block {
    ucontext_t scheduler;
    void** parameters;
    unsigned shared_bytes_used;
    alignas(16) char shared[SHARED_BYTES];
    Fiber fibers[MAX_THREADS];
};
static thread_local Block* block;

static void wait(State state) {
    Fiber& self = block->fibers[threadIdx.x];
    self.state = state;
    swapcontext(&self.context, &block->scheduler);
}

// Makes threads `first` to `end` ready if all of them are in `state`.
static bool release(unsigned first, unsigned end, State state) {
    for (unsigned i = first; i < end; i++)
        if (block->fibers[i].state != state) return false;
    for (unsigned i = first; i < end; i++) block->fibers[i].state = READY;
    return true;
}

static unsigned in_order(unsigned i, unsigned count, bool descending) { return descending ? count - 1 - i : i; }

static void run_warp(unsigned first, unsigned lanes, bool descending) {
    do {
        for (unsigned i = 0; i < lanes; i++) {
            threadIdx.x = first + in_order(i, lanes, descending);
            Fiber& fiber = block->fibers[threadIdx.x];
            if (fiber.state == READY) swapcontext(&block->scheduler, &fiber.context);
        }
    } while (lanes == WARP && release(first, first + WARP, AT_SHUFFLE));
}

static bool run_block(void (*thread)(), unsigned threads, bool descending) {
    memset(block->shared, descending ? 0x5a : 0xa5, SHARED_BYTES);
    for (unsigned i = 0; i < threads; i++) {
        Fiber& fiber = block->fibers[i];
        fiber.state = READY;
        getcontext(&fiber.context);
        fiber.context.uc_stack.ss_sp = fiber.stack;
        fiber.context.uc_stack.ss_size = STACK_BYTES;
        makecontext(&fiber.context, thread, 0);
    }
    const unsigned warps = (threads + WARP - 1) / WARP;
    do {
        for (unsigned i = 0; i < warps; i++) {
            const unsigned first = WARP * in_order(i, warps, descending);
            run_warp(first, threads - first < WARP ? threads - first : WARP, descending);
        }
    } while (release(0, threads, AT_BARRIER));
    return release(0, threads, DONE);
}

// As host_build/kernel.rs lays it out.
struct Launch {
    void** parameters;
    unsigned addresses, numbers, blocks, threads, shared_bytes, descending;
};

template <class... Parameter, size_t... I> void call(void (*kernel)(Parameter...), std::index_sequence<I...>) {
    kernel(*static_cast<Parameter*>(block->parameters[I])...);
}

template <auto KERNEL_FUNCTION, class... Parameter> Outcome run(void (*)(Parameter...), const Launch& launch) {
    const size_t sizes[] = {sizeof(Parameter)...};
    if (sizeof...(Parameter) != launch.addresses + launch.numbers) return WRONG_PARAMETERS;
    for (unsigned i = 0; i < sizeof...(Parameter); i++)
        if (sizes[i] != (i < launch.addresses ? sizeof(void*) : sizeof(unsigned))) return WRONG_PARAMETERS;

    const auto thread = [] {
        call(KERNEL_FUNCTION, std::index_sequence_for<Parameter...>());
        wait(DONE);
    };
    block = static_cast<Block*>(calloc(1, sizeof(Block)));
    block->parameters = launch.parameters;
    gridDim.x = launch.blocks;
    Outcome outcome = FINISHED;
    for (unsigned i = 0; i < launch.blocks && outcome == FINISHED; i++) {
        blockIdx.x = in_order(i, launch.blocks, launch.descending);
        if (!run_block(thread, launch.threads, launch.descending)) outcome = STUCK;
        if (block->shared_bytes_used != launch.shared_bytes) outcome = UNDECLARED_SHARED_MEMORY;
    }
    free(block);
    return outcome;
}

}  // namespace shim

template <class T> T& block_shared() {
    static_assert(sizeof(T) <= shim::SHARED_BYTES);
    shim::block->shared_bytes_used = sizeof(T);
    return *reinterpret_cast<T*>(shim::block->shared);
}

inline void __syncthreads() { shim::wait(shim::AT_BARRIER); }

inline void __syncwarp() { shim::wait(shim::AT_SHUFFLE); }

inline unsigned __shfl_down_sync(unsigned, unsigned value, unsigned distance) {
    const unsigned self = threadIdx.x;
    shim::block->fibers[self].offered = value;
    shim::wait(shim::AT_SHUFFLE);
    if (self % shim::WARP + distance < shim::WARP) value = shim::block->fibers[self + distance].offered;
    shim::wait(shim::AT_SHUFFLE);  // until every lane has read, before any offers again
    return value;
}

inline int __mulhi(int a, int b) { return static_cast<long long>(a) * b >> 32; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }

// Only one fiber runs at a time.
inline unsigned atomicOr(unsigned* word, unsigned bits) { return std::exchange(*word, *word | bits); }
inline unsigned atomicAdd(unsigned* total, unsigned amount) { return std::exchange(*total, *total + amount); }

#define EXPORT_KERNEL(name) \
    extern "C" shim::Outcome run_kernel(const shim::Launch* launch) { return shim::run<name>(name, *launch); }
