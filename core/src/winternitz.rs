//! Winternitz digits, which WOTS+ (FIPS 205 section 5, RFC 8391 section 3.1) and LM-OTS (RFC 8554 section 4) share.

/// How a one-time key cuts a digest into digits. It has a hash chain for each digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Winternitz {
    message_digits: usize,
    lg_w: u32,
}

impl Winternitz {
    /// The encoding of `n`-byte digests in digits of `lg_w` bits. That is at most 8, and divides the digest's bits.
    pub const fn new(n: usize, lg_w: u32) -> Self {
        assert!(lg_w <= 8 && (8 * n).is_multiple_of(lg_w as usize));
        Self { message_digits: 8 * n / lg_w as usize, lg_w }
    }

    /// The steps from a chain's start to its end, w − 1, which is also the largest digit.
    pub const fn steps(self) -> u32 {
        (1 << self.lg_w) - 1
    }

    /// The digits of the checksum: `len2` in WOTS+.
    pub const fn checksum_digits(self) -> usize {
        ((self.message_digits * self.steps() as usize).ilog2() / self.lg_w) as usize + 1
    }

    /// The chains of a key: `len` in WOTS+, and `p` in LM-OTS.
    pub const fn chains(self) -> usize {
        self.message_digits + self.checksum_digits()
    }

    /// Fills the first [`chains`](Self::chains) of `digits`: those of `digest`, and then those of its checksum, each with the
    /// most significant first.
    pub fn digits(self, digest: &[u8], digits: &mut [u32]) {
        let (of_digest, of_checksum) = digits[..self.chains()].split_at_mut(self.message_digits);
        base_2b(digest, self.lg_w as usize, of_digest);
        let mut checksum: u32 = of_digest.iter().map(|digit| self.steps() - digit).sum();
        for digit in of_checksum.iter_mut().rev() {
            *digit = checksum & self.steps();
            checksum >>= self.lg_w;
        }
    }

    /// The steps that a verifier takes for an average digest. Every digit is uniform but the checksum's first.
    pub fn average_steps_to_verify(self) -> f64 {
        let (steps, average_checksum) =
            (f64::from(self.steps()), self.message_digits as u32 * self.steps() / 2);
        let first_digit = average_checksum >> ((self.checksum_digits() as u32 - 1) * self.lg_w);
        (self.chains() - 1) as f64 * steps / 2.0 + steps - f64::from(first_digit)
    }
}

/// FIPS 205 algorithm 4: fills `digits` with `b` bits each, at most 25, the most significant first.
pub(crate) fn base_2b(bytes: &[u8], b: usize, digits: &mut [u32]) {
    let (mut next, mut total, mut bits) = (0, 0, 0);
    for digit in digits {
        while bits < b {
            total = total << 8 | u32::from(bytes[next]);
            next += 1;
            bits += 8;
        }
        bits -= b;
        *digit = total >> bits & ((1 << b) - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chains_are_those_of_the_standards_tables() {
        let chains = |n, lg_w| Winternitz::new(n, lg_w).chains();
        assert_eq!(
            [32, 24].map(|n| [1, 2, 4, 8].map(|lg_w| chains(n, lg_w))),
            [[265, 133, 67, 34], [200, 101, 51, 26]]
        );
        assert_eq!([chains(64, 4), chains(16, 4), chains(16, 2), chains(24, 3)], [131, 35, 68, 67]);
    }

    #[test]
    fn digits_may_straddle_bytes() {
        let mut digits = [0; 10];
        Winternitz::new(3, 3).digits(&0o1234_5670u32.to_be_bytes()[1..], &mut digits);
        // The checksum is 8 * 7 - 28, or 34 in octal.
        assert_eq!(digits, [1, 2, 3, 4, 5, 6, 7, 0, 3, 4]);
    }
}
