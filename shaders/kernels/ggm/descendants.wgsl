// From `count` nodes to those EXPAND_LEVELS below them, which go to `below` from node `first` on.
#include SUITE

struct Arguments {
    count: u32,
    first: u32,
}

@group(1) @binding(0) var<storage> above: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> below: array<vec4u>;
@group(1) @binding(2) var<uniform> arguments: Arguments;

fn take(own: u32, index: u32, group: Group) {
    #for i in 0..GROUP_NODES
        let place = (own << EXPAND_LEVELS) + index * GROUP_NODES + i;
        if GROUP_NODES == 1 || place >> EXPAND_LEVELS < arguments.count {
            #for part in 0..NODE_VECTORS
                below[(arguments.first + place) * NODE_VECTORS + part] = group[i * NODE_VECTORS + part];
            #endfor
        }
    #endfor
}

@compute @workgroup_size(THREADS)
fn descendants(thread: Thread, grid: Grid) {
    let own = thread_index(thread, grid) * GROUP_NODES;
    if own < arguments.count {
        var parents: Group;
        #for i in 0..GROUP_NODES
            #for part in 0..NODE_VECTORS
                parents[i * NODE_VECTORS + part] = above[min(own + i, arguments.count - 1) * NODE_VECTORS + part];
            #endfor
        #endfor
        expand(own, parents);
    }
    count_finished_block(thread);
}
