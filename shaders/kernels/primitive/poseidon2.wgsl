// Plonky3's Poseidon2, of WIDTH 8 or 12. The state stays in limbs.
#include "primitive/goldilocks.wgsl"

// Each table has the entries of width 8, and then those of width 12.
const IS_WIDE = WIDTH / 12;

alias LimbState = array<Limbs, WIDTH>;

// From one unit to 28.
fn mix_outer(x: LimbState) -> LimbState {
    var y: LimbState;
    var sums: array<Limbs, 4>;
    #for i in 0..WIDTH
        const block = i / 4 * 4;
        y[i] = (x[block] + x[block + 1] + x[block + 2] + x[block + 3]) + x[i] + x[block + (i + 1) % 4] * 2;
        sums[i % 4] += y[i];
    #endfor
    #for i in 0..WIDTH
        y[i] += sums[i % 4];
    #endfor
    return y;
}

// The sum is carried, so a round multiplies an element by its entry of the diagonal, at most 4, and adds a unit.
// Two rounds stay under 22 units, and so does an element whose entry is at most 1 through all of them.
fn partial_rounds(before: LimbState) -> LimbState {
    var x = before;
    #for i in 1..WIDTH
        x[i] = carried(x[i]);
    #endfor
    for (var first = 0u; first < 22; first += 2) {
        #for round in 0..2
            x[0] = split(power7(joined(x[0], table_element(POSEIDON2_PARTIAL_CONSTANTS, 22 * IS_WIDE + first + round))));
            var sum = Limbs();
            #for i in 0..WIDTH
                sum += x[WIDTH - 1 - i];
            #endfor
            sum = carried(sum);
            #for i in 0..WIDTH
                const numerator = i32(POSEIDON2_NUMERATORS[8 * IS_WIDE + i]);
                x[i] = sum + halved(x[i], POSEIDON2_HALVINGS[8 * IS_WIDE + i]) * numerator;
                if round == 1 && i > 0 && numerator * numerator > 1 {
                    x[i] = carried(x[i]);
                }
            #endfor
        #endfor
    }
    return x;
}

fn permuted(before: State) -> State {
    var x: LimbState;
    #for i in 0..WIDTH
        x[i] = split(before[i]);
    #endfor
    x = mix_outer(x);
    for (var round = 0u; round < 8; round++) {
        if round == 4 {
            x = partial_rounds(x);
        }
        #for i in 0..WIDTH
            x[i] = split(power7(joined(x[i], table_element(POSEIDON2_FULL_CONSTANTS, 64 * IS_WIDE + WIDTH * round + i))));
        #endfor
        x = mix_outer(x);
    }
    var after: State;
    #for i in 0..WIDTH
        after[i] = joined(x[i], Element());
    #endfor
    return after;
}
