//! Goldilocks arithmetic, one element at a time. Every function returns a canonical value: one below [`P`].

/// The modulus.
pub const P: u64 = 0xffff_ffff_0000_0001;
/// 7⁻¹ mod (p − 1), the exponent that undoes [`power7`].
pub const INVERSE_OF_7: u64 = 10_540_996_611_094_048_183;
/// The multiplications that [`root7`] takes.
pub const ROOT7_MULTIPLICATIONS: usize = 72;

/// What 2^64 is congruent to. 2^96 is congruent to −1.
pub(super) const EPSILON: u64 = 0xffff_ffff;

/// Reduces any 128-bit number modulo p.
#[inline(always)]
pub fn reduce(x: u128) -> u64 {
    let (low, middle, top) = (x as u64, (x >> 64) as u64 & EPSILON, (x >> 96) as u64);
    let (less_top, borrowed) = low.overflowing_sub(top);
    let (sum, carried) =
        less_top.wrapping_sub(EPSILON * u64::from(borrowed)).overflowing_add(middle * EPSILON);
    let sum = sum.wrapping_add(EPSILON * u64::from(carried));
    sum.min(sum.wrapping_sub(P))
}

/// The sum of any two 64-bit numbers, modulo p.
#[inline(always)]
pub fn add(a: u64, b: u64) -> u64 {
    reduce(u128::from(a) + u128::from(b))
}

/// The product of any two 64-bit numbers, modulo p.
#[inline(always)]
pub fn multiply(a: u64, b: u64) -> u64 {
    reduce(u128::from(a) * u128::from(b))
}

/// `base` to the power `exponent`.
pub fn power(base: u64, exponent: u64) -> u64 {
    (0..u64::BITS)
        .rev()
        .fold(1, |so_far, bit| multiply(multiply(so_far, so_far), [1, base][(exponent >> bit & 1) as usize]))
}

/// 1 / `x`, which must not be 0.
pub fn inverse(x: u64) -> u64 {
    power(x, P - 2)
}

/// The S-box of all these permutations, in 4 multiplications. 7 is the least exponent that permutes this field.
#[inline(always)]
pub fn power7(x: u64) -> u64 {
    let square = multiply(x, x);
    multiply(multiply(square, square), multiply(square, x))
}

/// Each of `x` to the power [`INVERSE_OF_7`], side by side so that their multiplications overlap.
pub fn root7<const N: usize>(x: [u64; N]) -> [u64; N] {
    root7_by(x, |a, b| std::array::from_fn(|i| multiply(a[i], b[i])))
}

/// `x` to the power [`INVERSE_OF_7`], where `times` multiplies. In octal that exponent is ten 1s, a 0, ten 6s and a 7,
/// so the chain builds runs of 1s: `ones_n` has n of them, times 4.
#[inline(always)]
pub(super) fn root7_by<T: Copy>(x: T, times: impl Fn(T, T) -> T) -> T {
    #[inline(always)]
    fn squared<T: Copy>(mut a: T, count: u32, times: &impl Fn(T, T) -> T) -> T {
        for _ in 0..count {
            a = times(a, a);
        }
        a
    }
    let square = times(x, x);
    let ones_1 = times(square, square);
    let ones_2 = times(squared(ones_1, 3, &times), ones_1);
    let ones_4 = times(squared(ones_2, 6, &times), ones_2);
    let ones_8 = times(squared(ones_4, 12, &times), ones_4);
    let ones_10 = times(squared(ones_8, 6, &times), ones_2);
    let two_runs = times(squared(ones_10, 31, &times), ones_10);
    let all_but_7 = squared(times(times(two_runs, two_runs), ones_10), 2, &times);
    times(all_but_7, times(times(square, ones_1), x))
}

/// `state` times the matrix whose first row is `row`, and whose every other row is the one above, turned right.
#[inline(always)]
pub fn circulant(row: &[u32; 12], state: &[u64; 12]) -> [u64; 12] {
    // The row is small, so the halves of the elements are summed apart, with no carries.
    let mix = |shift: u32| {
        let twice: [u32; 24] = std::array::from_fn(|i| (state[i % 12] >> shift) as u32);
        let mut sums = [0u64; 12];
        for (turn, &entry) in row.iter().enumerate() {
            sums.iter_mut()
                .zip(&twice[turn..])
                .for_each(|(sum, &half)| *sum += u64::from(entry) * u64::from(half));
        }
        sums
    };
    let (low, high) = (mix(0), mix(32));
    std::array::from_fn(|i| reduce(u128::from(low[i]) + (u128::from(high[i]) << 32)))
}

#[cfg(test)]
mod tests {
    use rand_chacha::rand_core::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn arithmetic_equals_that_of_whole_numbers() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(64);
        let edges = [0, 1, EPSILON, 1 << 32, (1 << 32) + 1, 1 << 48, P - 1, P, P + 1, 1 << 63, u64::MAX];
        let values: Vec<_> =
            edges.into_iter().chain(std::iter::repeat_with(|| rng.next_u64()).take(100)).collect();
        for &a in &values {
            for &b in &values {
                let (wide_a, wide_b, p) = (u128::from(a), u128::from(b), u128::from(P));
                let expected =
                    [wide_a + wide_b, wide_a * wide_b, wide_a << 64 | wide_b].map(|x| (x % p) as u64);
                assert_eq!([add(a, b), multiply(a, b), reduce(wide_a << 64 | wide_b)], expected, "{a} {b}");
            }
            assert_eq!([power7(root7([a])[0]), root7([a])[0]], [a % P, power(a, INVERSE_OF_7)]);
        }
    }
}
