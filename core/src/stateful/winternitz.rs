//! A digest as the places in its chains, which LM-OTS and WOTS+ find alike.

/// The chains of a key for digests of `n` bytes, with digits of `bits`.
pub const fn chains(n: usize, bits: u32) -> usize {
    let of_digest = 8 * n / bits as usize;
    of_digest + (of_digest * ((1 << bits) - 1)).ilog2() as usize / bits as usize + 1
}

/// The digest's digits, and then those of its checksum, each with the highest first. `bits` divides 8.
pub fn digits(digest: &[u8], bits: u32) -> Vec<u32> {
    let last = (1 << bits) - 1;
    let of = |number: u32, count: u32| (0..count).rev().map(move |place| number >> (place * bits) & last);
    let mut digits: Vec<_> = digest.iter().flat_map(|&byte| of(byte.into(), 8 / bits)).collect();
    let checksum = digits.iter().map(|digit| last - digit).sum();
    digits.extend(of(checksum, (chains(digest.len(), bits) - digits.len()) as u32));
    digits
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_chains_are_those_of_the_standards_tables() {
        let counts = [32, 24].map(|n| [1, 2, 4, 8].map(|bits| super::chains(n, bits)));
        assert_eq!((counts, super::chains(64, 4)), ([[265, 133, 67, 34], [200, 101, 51, 26]], 131));
    }
}
