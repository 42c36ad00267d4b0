// Plonky3's Poseidon2 over a field of 31 bits, of WIDTH 16 or 24.
#include "primitive/monty31.wgsl"

// Each is less p, and allows for the excess that halving has left in its element.
fn round_constant(index: u32) -> u32 {
    return constants.wide[POSEIDON2_31_CONSTANTS + FIRST_CONSTANT + index].x;
}

fn s_box(x: u32, constant: u32) -> u32 {
    let sum = raised(x + constant);
    let square = multiply(sum, sum);
    let cube = multiply(square, sum);
    if DEGREE == 3 {
        return cube;
    }
    return multiply(cube, multiply(square, square));
}

fn mix_outer(x: State) -> State {
    var y: State;
    var sums: array<u32, 4>;
    #for i in 0..WIDTH
        // Elements 0 and 1 of a block share their first sum, and so do 2 and 3.
        const pair = i / 2 * 2;
        let all = add(add(x[i / 4 * 4], x[i / 4 * 4 + 1]), add(x[i / 4 * 4 + 2], x[i / 4 * 4 + 3]));
        let rest = select(add(x[pair ^ 2], x[pair ^ 2]), add(x[pair], x[pair + 1]), i == pair);
        y[i] = add(add(all, x[pair + 1]), rest);
        sums[i % 4] = select(add(sums[i % 4], y[i]), y[i], i < 4);
    #endfor
    #for i in 0..WIDTH
        y[i] = add(y[i], sums[i % 4]);
    #endfor
    return y;
}

fn plus_multiple(sum: u32, x: u32, numerator: i32, halvings: u32) -> u32 {
    let twice = add(x, x);
    let terms = vec4u(halved_with_excess(x, halvings), twice, add(twice, x), add(twice, twice));
    let term = terms[abs(numerator) - 1];
    return select(add(sum, term), subtract(sum, term), numerator < 0);
}

fn partial_round(before: State, constant: u32) -> State {
    var x = before;
    x[0] = s_box(x[0], constant);
    var sum = x[WIDTH - 1];
    #for i in 1..WIDTH
        sum = add(sum, x[WIDTH - 1 - i]);
    #endfor
    #for i in 0..WIDTH
        const entry = FIRST_DIAGONAL + i;
        x[i] = plus_multiple(sum, x[i], i32(POSEIDON2_31_NUMERATORS[entry]), POSEIDON2_31_HALVINGS[entry]);
    #endfor
    return x;
}

fn permuted(before: State) -> State {
    var x = mix_outer(before);
    var used = 0u;
    for (var round = 0u; round < 8; round++) {
        if round == 4 {
            for (; used < 4 * WIDTH + PARTIAL_ROUNDS; used++) {
                x = partial_round(x, round_constant(used));
            }
        }
        #for i in 0..WIDTH
            x[i] = s_box(x[i], round_constant(used + i));
        #endfor
        used += WIDTH;
        x = mix_outer(x);
    }
    return x;
}
