// Absorbs some columns of many rows, a thread to a row. rows.rs describes the arguments.
//
// A row that takes several launches keeps its sponge's state in `states` between them. No tile here is an address.
#include "merkle/suite.wgsl"

struct Arguments {
    count: u32,
    depth: u32,
    item_words: u32,
    tile_at: u32,
    is_address: u32,
    row_stride: u32,
    column_stride: u32,
    is_montgomery: u32,
    first_column: u32,
    columns: u32,
    absorbed: u32,
    length: u32,
    is_hashed: u32,
    digest_stride: u32,
    first_digest: u32,
}

@group(1) @binding(1) var<storage, read_write> states: array<Element>;
@group(1) @binding(2) var<storage, read_write> digests: array<Node>;
@group(1) @binding(3) var<uniform> arguments: Arguments;

// A row's elements lie `row` elements past pair `tile` of `rows`.
struct Row {
    tile: u32,
    row: u32,
}

#if COALESCE
// Each thread's next elements. The padding spreads a warp's over all the banks.
var<workgroup> blocks: array<array<Element, RATE + 1>, THREADS>;

// The RATE elements from column `first` on. As many neighbouring threads load one of their rows at a time.
fn fetch(thread: Thread, own: Row, first: u32) -> array<Element, RATE> {
    let lane = thread.in_block % RATE;
    if first + lane < arguments.columns {
        #for i in 0..RATE
            let at = own.row + (i - lane) * arguments.row_stride + first + lane;
            blocks[thread.in_block - lane + i][lane] = read_element(own.tile, at);
        #endfor
    }
    workgroupBarrier();
    var block: array<Element, RATE>;
    #for i in 0..RATE
        block[i] = blocks[thread.in_block][i];
    #endfor
    workgroupBarrier();
    return block;
}
#else
// The same, by each thread alone. In a column-major matrix, neighbouring threads' loads are neighbours.
fn fetch(thread: Thread, own: Row, first: u32) -> array<Element, RATE> {
    var block: array<Element, RATE>;
    #for i in 0..RATE
        if first + i < arguments.columns {
            block[i] = read_element(own.tile, own.row + (first + i) * arguments.column_stride);
        }
    #endfor
    return block;
}
#endif

@compute @workgroup_size(THREADS)
fn hash_rows(thread: Thread, grid: Grid) {
    let count = arguments.count;
    let columns = arguments.columns;
    // A thread past the last row repeats another, since its block loads together.
    let number = thread_index(thread, grid) % count;
    let item = number >> arguments.depth;
    let index = number & ((1u << arguments.depth) - 1);
    let own = Row(
        (item * arguments.item_words + arguments.tile_at) / 2,
        index * arguments.row_stride + arguments.first_column * arguments.column_stride,
    );
    let is_last = arguments.absorbed + columns == arguments.length;
    let is_own = thread_index(thread, grid) < count;

    var state: State;
    var offender: Element;  // an element that is not below p, or else zero
    state[RATE] = element_from(MIDEN_PADDING * (arguments.length % RATE), 0);
    if arguments.absorbed > 0 && is_own {
        #for i in 0..WIDTH
            state[i] = states[i * count + number];
        #endfor
        offender = states[WIDTH * count + number];
    }
    for (var first = -i32(arguments.absorbed % RATE); first < i32(columns); first += i32(RATE)) {
        let block = fetch(thread, own, u32(first));
        #for i in 0..RATE
            if u32(first) + i < columns {
                offender = select(block[i], offender, is_canonical(block[i]));
                state[i] = select(imported(block[i]), block[i], arguments.is_montgomery == 1);
            } else if MIDEN_PADDING == 1 && first + i32(i) >= 0 {
                state[i] = Element();
            }
        #endfor
        if arguments.is_hashed == 1 && (is_last || first + i32(RATE) <= i32(columns)) {
            state = permuted(state);
        }
    }

    if is_own && is_last {
        let digest = select_node(is_canonical(offender), to_memory(digest_of(state)), poison());
        digests[item * arguments.digest_stride + arguments.first_digest + index] = digest;
    } else if is_own {
        #for i in 0..WIDTH
            states[i * count + number] = state[i];
        #endfor
        states[WIDTH * count + number] = offender;
    }
    count_finished_block(thread);
}
