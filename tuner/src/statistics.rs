//! From samples to a figure, and when one figure really beats another.

use serde::{Deserialize, Serialize};

use crate::Reading;

/// A few samples can agree by chance, so no smaller difference is believed.
const LEAST_NOISE: f64 = 0.003;
/// A single sample has no spread of its own, and is taken to have this one: about that of whole jobs on an H100. It
/// only steers a search, since no winner is declared on one sample.
const UNKNOWN_SPREAD: f64 = 0.005;

/// What a search optimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    /// Items a second.
    Speed,
    /// Items a joule.
    Energy,
}

/// A candidate's figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    /// Items a second: the median sample.
    pub per_second: f64,
    /// The samples' mean distance from that, as a share of it.
    pub spread: f64,
    /// How many samples there were. A slow candidate gets only one.
    pub samples: usize,
    /// The energy for an item, where it was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joules_per_item: Option<f64>,
    /// The device's power at about that time, where it has a meter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meter_watts: Option<f64>,
}

impl Measure {
    /// Sums up `reading`.
    pub fn of(reading: &Reading) -> Self {
        let mut rates = reading.rates.clone();
        rates.sort_by(f64::total_cmp);
        let samples = rates.len();
        let per_second = (rates[(samples - 1) / 2] + rates[samples / 2]) / 2.0;
        // One of the distances is the median's own, and says nothing.
        let distance =
            rates.iter().map(|rate| (rate - per_second).abs()).sum::<f64>() / (samples - 1).max(1) as f64;
        let joules_per_item = reading.watts.map(|watts| watts / per_second);
        Self {
            per_second,
            spread: distance / per_second,
            samples,
            joules_per_item,
            meter_watts: reading.meter_watts,
        }
    }

    /// What is to be made large: items a second, or items a joule.
    pub fn merit(&self, objective: Objective) -> f64 {
        match objective {
            Objective::Speed => self.per_second,
            Objective::Energy => self.joules_per_item.map_or(0.0, f64::recip),
        }
    }

    /// The share by which this and `other` can differ by chance.
    pub fn noise_beside(&self, other: &Self) -> f64 {
        let spread = |measure: &Self| if measure.samples > 1 { measure.spread } else { UNKNOWN_SPREAD };
        LEAST_NOISE.max(spread(self) + spread(other))
    }

    /// Whether this is better than `other` by more than the noise.
    pub fn beats(&self, other: &Self, objective: Objective) -> bool {
        self.merit(objective) > other.merit(objective) * (1.0 + self.noise_beside(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measure(rates: &[f64]) -> Measure {
        Measure::of(&Reading { rates: rates.into(), watts: Some(50.0), meter_watts: None })
    }

    #[test]
    fn the_figure_is_the_median() {
        let expected = Measure {
            per_second: 100.0,
            spread: 0.05,
            samples: 3,
            joules_per_item: Some(0.5),
            meter_watts: None,
        };
        assert_eq!(measure(&[102.0, 92.0, 100.0]), expected);
        assert_eq!(measure(&[4.0, 1.0, 2.0, 9.0]).per_second, 3.0);
    }

    #[test]
    fn a_difference_within_the_noise_is_a_tie() {
        let beats = |a: &[f64], b: &[f64]| measure(a).beats(&measure(b), Objective::Speed);
        assert!(beats(&[101.0; 3], &[100.0; 3]));
        assert!(!beats(&[100.2; 3], &[100.0; 3]));
        assert!(!beats(&[100.9], &[100.0]));
        assert!(!beats(&[99.0, 101.0, 103.0], &[100.0; 3]));
    }
}
