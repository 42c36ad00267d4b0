// CLIMB_LEVELS of each proof's path, from `first_level` on. layout.rs describes the rows.
#include "merkle/suite.wgsl"
#include "shape/climb.wgsl"

struct Arguments {
    count: u32,
    levels: u32,
    first_level: u32,
}

@group(1) @binding(1) var<storage, read_write> results: array<Node>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

const NODE_PAIRS = NODE_WORDS / 2;

// Where its first sibling is in `rows`.
alias Path = u32;

var<private> duplicates: u32;

fn path_sibling(path: Path, level: u32) -> Node { return from_memory(read_node(path + level * NODE_PAIRS)); }

fn path_node(path: Path, level: u32, index: u32, left: Node, right: Node) -> Node {
    var difference = 0u;
    #for i in 0..NODE_WORDS
        difference |= left[i] ^ right[i];
    #endfor
    duplicates |= u32(difference == 0) << (level - 1);
    return suite_node(left, right);
}

@compute @workgroup_size(THREADS)
fn climb_paths(thread: Thread, grid: Grid) {
    let number = thread_index(thread, grid);
    if number < arguments.count {
        let first_level = arguments.first_level;
        let header = number * (HEADER_WORDS / 2 + (1 + arguments.levels) * NODE_PAIRS);
        let leaf = header + HEADER_WORDS / 2;
        let word = first_level / 32;
        let bit = first_level % 32;
        let rest = max(rows[header + 1].x, first_level) - first_level;

        let start = from_memory(select_node(first_level == 0, read_node(leaf), results[2 * number]));
        let path = leaf + (1 + first_level) * NODE_PAIRS;
        results[2 * number] = to_memory(climb(path, start, rows[header][word] >> bit, min(rest, CLIMB_LEVELS)));
        results[2 * number + 1][word] |= duplicates << bit;
    }
    count_finished_block(thread);
}
