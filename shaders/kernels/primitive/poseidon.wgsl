// Plonky2's Poseidon. The state stays in limbs, which each round takes from one unit to 264.
#include "primitive/circulant.wgsl"

const CIRCULANT_ROW = POSEIDON_MATRIX_ROW;

fn permuted(before: State) -> State {
    var x: array<Limbs, 12>;
    #for i in 0..12
        x[i] = split(before[i]);
    #endfor
    for (var round = 0u; round < 30; round++) {
        x[0] = split(power7(joined(x[0], table_element(POSEIDON_ROUND_CONSTANTS, 12 * round))));
        if round < 4 || round >= 26 {
            #for i in 1..12
                x[i] = split(power7(joined(x[i], table_element(POSEIDON_ROUND_CONSTANTS, 12 * round + i))));
            #endfor
        } else {
            // A partial round has a constant for element 0 alone.
            #for i in 1..12
                x[i] = carried(x[i]);
            #endfor
        }
        let corner = x[0] * 8;
        x = circulant(x);
        x[0] += corner;
    }
    var after: State;
    #for i in 0..12
        after[i] = joined(x[i], Element());
    #endfor
    return after;
}
