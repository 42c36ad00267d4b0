// Rescue-Prime Optimized.
#include "primitive/circulant.wgsl"

const CIRCULANT_ROW = RPO_MATRIX_ROW;

fn permuted(before: State) -> State {
    var state = before;
    for (var half = 0u; half < 14; half++) {
        var x: array<Limbs, 12>;
        #for i in 0..12
            x[i] = split(state[i]);
        #endfor
        x = circulant(x);
        #for i in 0..12
            state[i] = joined(x[i], table_element(RPO_ROUND_CONSTANTS, 12 * half + i));
        #endfor

        // Three at a time, which takes few registers. The state turns, so that no index is found at run time.
        for (var turn = 0u; turn < 4; turn++) {
            var three = Elements(state[0], state[1], state[2]);
            if half % 2 == 1 {
                three = root7(three);
            } else {
                three = each_power7(three);
            }
            #for i in 0..9
                state[i] = state[i + 3];
            #endfor
            #for i in 0..3
                state[9 + i] = three[i];
            #endfor
        }
    }
    return state;
}
