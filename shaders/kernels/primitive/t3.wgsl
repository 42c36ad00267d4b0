// The width-3 Poseidon and, with RESCUE, Rescue. They are not secure.
#include "primitive/goldilocks.wgsl"

fn permuted(before: State) -> State {
    var state = before;
    for (var round = 0u; round < 64; round++) {
        // The table has Poseidon's constants, and then Rescue's.
        var x = Elements(add(state[0], table_element(T3_ROUND_CONSTANTS, 64 * RESCUE + round)), state[1], state[2]);
        if RESCUE == 1 && round % 2 == 0 {
            x = root7(x);
        } else {
            x = each_power7(x);
        }
        #for i in 0..3
            var row: Elements;
            #for j in 0..3
                row[j] = table_element(T3_MATRIX_ENTRIES, i + j);
            #endfor
            let products = times(x, row);
            state[i] = add(add(products[0], products[1]), products[2]);
        #endfor
    }
    return state;
}
