// Twelve elements times the circulant matrix whose first row is CIRCULANT_ROW, in 54 products and not 144.
//
// t^12 − 1 is (t^6 − 1)(t^6 + 1), so the sums and the differences of the two halves are each mixed apart; and the
// same again for the sums. Both matrices that use this were chosen so that halving their rows leaves whole numbers.
#include "primitive/goldilocks.wgsl"

// Multiplies the size of the limbs by the sum of the row.
fn circulant(x: array<Limbs, 12>) -> array<Limbs, 12> {
    var y: array<Limbs, 12>;
    #for i in 0..3
        var sums = Limbs();
        var differences = Limbs();
        #for j in 0..3
            const k = (i + j) % 3;
            const even = i32(CIRCULANT_ROW[j] + CIRCULANT_ROW[j + 6]);
            const odd = i32(CIRCULANT_ROW[j + 3] + CIRCULANT_ROW[j + 9]);
            sums += ((x[k] + x[k + 6]) + (x[k + 3] + x[k + 9])) * ((even + odd) / 4);
            differences += ((x[k] + x[k + 6]) - (x[k + 3] + x[k + 9])) * (select(-1, 1, i + j < 3) * (even - odd) / 4);
        #endfor
        y[i] = sums + differences;
        y[i + 3] = sums - differences;
    #endfor
    #for i in 0..6
        var mixed = Limbs();
        #for j in 0..6
            const k = (i + j) % 6;
            mixed += (x[k] - x[k + 6]) * (select(-1, 1, i + j < 6) * (i32(CIRCULANT_ROW[j]) - i32(CIRCULANT_ROW[j + 6])) / 2);
        #endfor
        y[i + 6] = y[i] - mixed;
        y[i] += mixed;
    #endfor
    return y;
}
