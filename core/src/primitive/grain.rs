//! The source of Poseidon2's round constants.

/// Elements below `modulus` from the Grain shift register, as in appendix E of the Poseidon paper (eprint 2019/458).
pub fn grain(
    modulus: u64,
    width: usize,
    full_rounds: usize,
    partial_rounds: usize,
) -> impl Iterator<Item = u64> {
    let element_bits = modulus.ilog2() as usize + 1;
    // A prime field, an S-box that is a power, and then the sizes.
    let fields = [
        (1, 2),
        (0, 4),
        (element_bits, 12),
        (width, 12),
        (full_rounds, 10),
        (partial_rounds, 10),
        ((1 << 30) - 1, 30),
    ];
    let mut register = fields.into_iter().fold(0u128, |so_far, (value, bits)| so_far << bits | value as u128);
    let mut step = move || {
        let bit = [0, 13, 23, 38, 51, 62].into_iter().fold(0, |sum, tap| sum ^ register >> (79 - tap)) & 1;
        register = register << 1 | bit;
        bit as u64
    };
    (0..160).for_each(|_| _ = step());
    let mut bits =
        std::iter::repeat_with(move || (step(), step())).filter(|&(keep, _)| keep == 1).map(|(_, bit)| bit);
    std::iter::repeat_with(move || bits.by_ref().take(element_bits).fold(0, |so_far, bit| so_far << 1 | bit))
        .filter(move |&drawn| drawn < modulus)
}
