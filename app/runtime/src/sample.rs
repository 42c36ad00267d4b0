//! Which of a GPU's results the CPU computes again.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use hashgrove_core::job::Operation;

/// One result is drawn from each run of this many.
const WINDOW: u64 = 1024;

/// Draws at random, so that no fault that keeps to some threads or some moments is sure to be missed.
pub(crate) struct Sampler {
    seed: u64,
    /// How many items of each scheme and operation have been run.
    counts: Mutex<HashMap<(&'static str, Operation), u64>>,
}

impl Sampler {
    /// A sampler whose `seed` is by default random. The seed 0 draws the first of every run, for tests to rely on.
    pub fn new(seed: Option<u64>) -> Self {
        Self { seed: seed.unwrap_or_else(|| RandomState::new().hash_one(())), counts: Mutex::default() }
    }

    /// The indices to audit in the next batch, of `count` items. A job's first batch has one however small it is.
    pub fn draw(&self, job: (&'static str, Operation), count: usize) -> Vec<usize> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = counts.entry(job).or_default();
        let batch = *seen..*seen + count as u64;
        *seen = batch.end;

        let windows = batch.start / WINDOW..batch.end.div_ceil(WINDOW);
        let drawn = windows.map(|window| self.draw_from(window * WINDOW..(window + 1) * WINDOW));
        let mut drawn = Vec::from_iter(drawn.filter(|item| batch.contains(item)));
        if batch.start == 0 && drawn.is_empty() {
            drawn.push(self.draw_from(batch.clone()));
        }
        drawn.into_iter().map(|item| (item - batch.start) as usize).collect()
    }

    /// Draws one of `items`: always the same one, so that it does not matter how batches cut a window.
    fn draw_from(&self, items: Range<u64>) -> u64 {
        let scrambled = BuildHasherDefault::<DefaultHasher>::default().hash_one(&items) | 1;
        let fraction = u128::from(self.seed.wrapping_mul(scrambled));
        items.start + ((fraction * u128::from(items.end - items.start)) >> 64) as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const JOB: (&str, Operation) = ("", Operation::Sign);
    const COUNT: usize = 256 * 1024;

    #[test]
    fn the_sample_is_one_in_1024_however_the_batches_are_cut() {
        let seed = Some(0x243f_6a88_85a3_08d3);
        let whole = Sampler::new(seed).draw(JOB, COUNT);
        assert!(whole.iter().map(|item| item / 1024).eq(0..256));
        assert_eq!(whole.iter().map(|item| item % 32).collect::<HashSet<_>>().len(), 32);
        for batch in [8, 512, 1024, 8192] {
            let sampler = Sampler::new(seed);
            let in_batch = |first| sampler.draw(JOB, batch).into_iter().map(move |item| first + item);
            let cut = Vec::from_iter((0..COUNT).step_by(batch).flat_map(in_batch));
            assert!(cut.ends_with(&whole) && cut[0] < batch && cut.len() <= whole.len() + 1, "{batch}");
        }
    }

    #[test]
    fn no_two_engines_draw_alike() {
        assert_ne!(Sampler::new(None).draw(JOB, COUNT), Sampler::new(None).draw(JOB, COUNT));
    }
}
