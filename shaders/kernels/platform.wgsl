// What every kernel starts from. Before it, the assembler writes the parameters, layout, knobs and tables.
//
// Group 0 is the same for every kernel. Group 1 is a kernel's own: its buffers in order, then its arguments.

struct Constants {
    // The uniform tables, an entry's low word in x and its high word in y. A table's name is where it starts.
    wide: array<vec4u, WIDE_ENTRIES>,
    // Numbers that the compiler cannot see.
    ones: vec4u,
    two: u32,
}

@group(0) @binding(0) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(1) var<uniform> constants: Constants;
@group(0) @binding(2) var<uniform> launch_number: u32;

struct Thread {
    @builtin(local_invocation_index) in_block: u32,
}

// A block's place in the grid. It is a struct of its own, because Tint takes a whole struct
// for non-uniform if one member is, and then refuses a barrier in any loop that depends on it.
struct Grid {
    @builtin(workgroup_id) block: vec3u,
    @builtin(num_workgroups) size: vec3u,
}

fn thread_index(thread: Thread, grid: Grid) -> u32 {
    return grid.block.x * THREADS + thread.in_block;
}

// Warps that run the same instructions at the same time share the fetching of them, which counts in a loop that
// outgrows the instruction cache. Nothing depends on this barrier, but every thread of the block must come to it.
fn keep_in_step() {
    workgroupBarrier();
}

// Every thread calls this, last. The host refuses a chunk unless every block has counted itself as finished.
//
// Once a thread has looped 65,535 times, lavapipe leaves every loop after one pass, and says nothing. One more
// loop shows whether that has happened.
fn count_finished_block(thread: Thread) {
    var passes = 0u;
    while passes < constants.two {
        passes++;
    }
    if passes != constants.two {
        atomicOr(&counters[launch_number], CUT_SHORT);
    }
    workgroupBarrier();
    if thread.in_block == 0 {
        atomicAdd(&counters[launch_number], 1u);
    }
}
