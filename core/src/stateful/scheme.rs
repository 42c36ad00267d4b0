//! A key's whole stack of trees, and its name.

use std::fmt;

use super::set::ADDRESS_BYTES;
use super::{Family, SETS, Set};

/// The most levels of HSS.
pub(super) const MAX_LEVELS: usize = 8;

/// A scheme with all its parameters. Its levels are counted from the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scheme {
    /// The standard that the scheme belongs to.
    pub family: Family,
    /// Places in [`SETS`]: for HSS one for each level, and otherwise one.
    sets: [u8; MAX_LEVELS],
    set_count: u8,
}

impl Scheme {
    /// All but those of HSS, which are too many to list.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SETS.len()).map(|place| Self::new(SETS[place].family, &[place]))
    }

    fn new(family: Family, places: &[usize]) -> Self {
        let sets = std::array::from_fn(|level| places.get(level).map_or(0, |&place| place as u8));
        Self { family, sets, set_count: places.len() as u8 }
    }

    /// The one of that name, in its usual spelling.
    pub fn named(name: &str) -> Option<Self> {
        let place_of = |name: &str| SETS.iter().position(|set| set.name == name);
        let parts = Vec::from_iter(name.split('-'));
        let ["hss", hash, n, pairs @ ..] = &parts[..] else {
            return place_of(name).map(|place| Self::new(SETS[place].family, &[place]));
        };
        let places = pairs.chunks(2).map(|pair| place_of(&format!("lms-{hash}-{n}-{}", pair.join("-"))));
        let places = places.collect::<Option<Vec<_>>>()?;
        (1..=MAX_LEVELS).contains(&places.len()).then(|| Self::new(Family::Hss, &places))
    }

    fn sets(&self) -> impl Iterator<Item = &'static Set> {
        self.sets[..self.set_count.into()].iter().map(|&place| &SETS[usize::from(place)])
    }

    /// How many trees a signature goes through.
    pub fn levels(&self) -> usize {
        self.sets().map(|set| set.layers as usize).sum()
    }

    /// The set of the trees at `level`.
    pub fn set(&self, level: usize) -> &'static Set {
        &SETS[usize::from(self.sets[level.min(usize::from(self.set_count) - 1)])]
    }

    /// The parameter set of the trees that sign messages.
    pub fn bottom(&self) -> &'static Set {
        self.set(self.levels() - 1)
    }

    /// The number of the tree at `level` that signature `index` goes through, and its leaf there.
    pub fn place(&self, level: usize, index: u64) -> (u64, u32) {
        let (height, leaf) = (self.set(level).height, index.unbounded_shr(self.height_from(level + 1)));
        (leaf >> height, (leaf % (1 << height)) as u32)
    }

    fn height_from(&self, level: usize) -> u32 {
        (level..self.levels()).map(|level| self.set(level).height).sum()
    }

    /// The signatures that a key can make. Indices have 64 bits, so a taller stack stops at 2^64 − 1.
    pub fn capacity(&self) -> u64 {
        1u64.checked_shl(self.height_from(0)).unwrap_or(u64::MAX)
    }

    /// The bytes of a key's seed: `I` and `SEED`, or SK.seed, SK.prf and PK.seed.
    pub fn seed_bytes(&self) -> usize {
        let top = self.set(0);
        if top.is_lms() { ADDRESS_BYTES + top.n } else { 3 * top.n }
    }

    /// The bytes of a raw public key.
    pub fn public_key_bytes(&self) -> usize {
        self.count_bytes() + self.set(0).public_key_bytes()
    }

    /// The bytes of a signature.
    pub fn signature_bytes(&self) -> usize {
        let lower_keys: usize = self.sets().skip(1).map(Set::public_key_bytes).sum();
        self.count_bytes() + lower_keys + self.sets().map(Set::signature_bytes).sum::<usize>()
    }

    /// HSS starts both with a count of levels.
    fn count_bytes(&self) -> usize {
        if self.family == Family::Hss { 4 } else { 0 }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let top = &self.set(0).name;
        if self.family != Family::Hss {
            return f.pad(top);
        }
        let lower: String =
            self.sets().skip(1).map(|set| format!("-h{}-w{}", set.height, set.digit_bits)).collect();
        f.pad(&(top.replacen("lms", "hss", 1) + &lower))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hss_takes_one_to_eight_whole_pairs() {
        let with = |pairs: usize| format!("hss-shake-m24{}", "-h25-w2".repeat(pairs));
        for name in [with(1), with(8), "hss-sha256-m32-h10-w8-h5-w4".into()] {
            assert_eq!(Scheme::named(&name).unwrap().to_string(), name);
        }
        for name in [with(0), with(9), with(1) + "-h5", with(1) + "-h6-w1", with(1) + "-"] {
            assert_eq!(Scheme::named(&name), None, "{name}");
        }
    }

    #[test]
    fn a_stack_of_over_64_levels_stops_at_the_last_index() {
        let scheme = Scheme::named(&format!("hss-sha256-m32{}", "-h25-w8".repeat(4))).unwrap();
        let places = [0, 1, 2, 3].map(|level| scheme.place(level, u64::MAX - 1));
        let full = (1 << 25) - 1;
        assert_eq!(places, [(0, 0), (0, 16_383), (16_383, full), ((1 << 39) - 1, full - 1)]);
        assert_eq!(scheme.capacity(), u64::MAX);
    }
}
